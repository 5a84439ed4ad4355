"""Who goes on a list, in which tool's columns, and who is held out."""
