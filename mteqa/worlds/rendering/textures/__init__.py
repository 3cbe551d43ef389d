"""The pictures that are laid on surfaces: our own patterns, and a user's photographs."""
