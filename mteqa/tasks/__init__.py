"""Tasks: their data and metrics, and the runner that evaluates an agent on them."""
