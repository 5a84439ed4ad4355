"""Where is this customer, and why?"""
