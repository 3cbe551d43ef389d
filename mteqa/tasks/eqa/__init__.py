"""Multi-target embodied question answering."""
