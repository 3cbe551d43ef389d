"""Training the mapper's perceiver, priors and confidences."""
