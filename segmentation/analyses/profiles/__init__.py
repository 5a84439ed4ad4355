"""How do the segments differ?"""
