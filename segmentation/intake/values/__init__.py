"""From text to dates and numbers."""
