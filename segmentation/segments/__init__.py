"""From customers to named segments, and the model that holds them."""
