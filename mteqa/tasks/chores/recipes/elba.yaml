description: ELBA's actioner, planner and QA evaluator, for household tasks.
elba: {rounds: 10, episodes: 450, updates: 1500, learning_rate: 0.0015}
