"""Training agents on datasets of questions."""
