description: An explorer for description, trained by PPO.
explorer: {reward: smooth-coverage}
