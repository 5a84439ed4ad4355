"""Choose an audience, make its lists, hold some back, and learn what the campaign earned."""
