"""What one browser tab has on screen, and how it changes. Nothing here draws."""
