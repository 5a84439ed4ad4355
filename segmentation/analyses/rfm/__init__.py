"""How do the segments compare with the standard RFM groups, or with the analyst's own rules?"""
