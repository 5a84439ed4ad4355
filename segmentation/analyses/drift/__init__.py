"""Does the saved model still suit these customers?"""
