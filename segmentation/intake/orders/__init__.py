"""From the rows of an order file to the orders that count, and the checks on them."""
