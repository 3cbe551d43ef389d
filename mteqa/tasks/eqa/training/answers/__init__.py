"""Teaching a perceiver to name things, from questions and their answers alone."""
