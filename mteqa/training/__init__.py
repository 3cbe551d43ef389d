"""The one training loop, and `ModelKind`, which says what is trained in it."""
