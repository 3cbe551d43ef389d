"""Houses, where they come from, and the simulator that a body walks them in."""
