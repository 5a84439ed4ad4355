"""Who moved between segments?"""
