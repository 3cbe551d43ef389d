"""Training ELBA's networks, and T5 as a planner of subgoals."""
