"""What are the segments?"""
