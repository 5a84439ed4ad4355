"""Do customers come back, and how is the business doing?"""
