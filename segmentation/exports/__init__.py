"""The files and the console text that a run gives."""
