"""Training an explorer by PPO, and fitting the score HES to ratings."""
