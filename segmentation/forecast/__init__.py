"""Who will order in the coming days, what they will spend, and who is overdue."""
