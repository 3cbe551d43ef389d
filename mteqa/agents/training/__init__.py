"""Training: recipes, the one loop, and what its stages learn from."""
