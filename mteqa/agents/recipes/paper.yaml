description: The paper's full agent, Nav(RL)+Ctrl+cVQA. These are the shipped weights.
vision: {rounds: 150, learning_rate: 0.004, attention: true}
models:
  - model: paper
    arguments: {hidden: 128, pooling: true}
stages:
  - {method: imitation, rounds: 3, episodes: 256, updates: 60, learning_rate: 0.003}
  - {method: dagger, rounds: 3, episodes: 192, updates: 50, learning_rate: 0.002}
  - {method: reinforce, rounds: 2, episodes: 192, updates: 4}
validation: 60
