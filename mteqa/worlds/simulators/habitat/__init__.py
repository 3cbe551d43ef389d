"""habitat-sim: our houses in it, and its scenes as our houses. Only `stage` imports it."""
