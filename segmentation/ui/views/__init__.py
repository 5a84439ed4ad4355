"""One file or folder a tab. Each has `TAB`, `TITLE`, `layout()` and `register(page)`."""
