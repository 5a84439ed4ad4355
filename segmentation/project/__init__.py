"""What the analyst decided, how it is worked out, and how it is kept."""
