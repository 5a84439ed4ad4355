"""`segments.xlsx`: `book` lays it out, and `rows` fills its long sheets."""
