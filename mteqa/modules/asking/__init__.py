"""Modules for asking: when to, what a guide says, and how a navigator heeds it."""
