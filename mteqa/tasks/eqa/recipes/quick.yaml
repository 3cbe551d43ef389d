description: A short run of the paper's agent, from scratch.
vision: {rounds: 12, attention: true}
models:
  - model: paper
    arguments: {pooling: true, caution: [1.5, 0.7]}
stages:
  - {method: imitation, rounds: 3, episodes: 256, updates: 60, learning_rate: 0.003}
  - {method: dagger, rounds: 2, episodes: 128, updates: 50, learning_rate: 0.002}
validation: 150
