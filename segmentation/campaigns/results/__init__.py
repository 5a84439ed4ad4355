"""What a campaign earned: those who were listed against those who were held out."""
