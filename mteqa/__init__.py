"""A modular neuro-symbolic program executor for embodied question answering."""
