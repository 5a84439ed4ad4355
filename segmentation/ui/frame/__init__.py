"""What stands around every tab: the rail, the filters, and what the header opens."""
