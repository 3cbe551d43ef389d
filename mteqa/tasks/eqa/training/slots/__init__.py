"""Training a network for each slot, as the MT-EQA paper does."""
