"""One folder a question, with its figures and words beside its arithmetic."""
