"""What to expect of today's customers, and how far to trust it."""
