"""Embodied environment description: explore a house, pick pictures, and describe it."""
