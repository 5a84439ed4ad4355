"""Projects on disk: the project file, kept shops, and the choices remembered for other files."""
