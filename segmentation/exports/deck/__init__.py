"""`slides.pptx`: the story as a 16:9 deck, on real layouts, with charts that can be edited."""
