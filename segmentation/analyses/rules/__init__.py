"""Which rule selects each segment in a CRM?"""
