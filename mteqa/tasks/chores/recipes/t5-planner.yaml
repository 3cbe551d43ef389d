description: T5, fine-tuned to write the subgoals that remain. Its rate is ten times ELBA's, for a short run.
planner: {model: google-t5/t5-small, rounds: 6, updates: 250, batch: 6, learning_rate: 0.0003}
