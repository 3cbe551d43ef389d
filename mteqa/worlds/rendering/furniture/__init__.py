"""Drawing a house's objects with models from elsewhere, in place of our own shapes."""
