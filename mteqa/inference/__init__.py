"""The probabilistic semantics: how likely each answer is, given a belief about a house."""
