"""Why this many segments, and how firm are they?"""
