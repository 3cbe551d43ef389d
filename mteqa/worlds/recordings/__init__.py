"""Recorded walks: folders of colour, depth and poses, from any camera."""
