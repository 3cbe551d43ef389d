"""Which module runs in each slot: what a module declares, its name, and the wiring."""
