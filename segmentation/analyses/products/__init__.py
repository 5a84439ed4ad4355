"""What does each segment buy, where does it come from, and what is left as profit?"""
