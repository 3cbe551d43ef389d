"""The map of a recorded walk, whose frames are all known before any question is answered."""
