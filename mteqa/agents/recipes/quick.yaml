description: The paper's agent in about five minutes, on the shipped CNN.
vision: {from: paper}
models:
  - model: paper
    arguments: {pooling: true, caution: [1.5, 0.7]}
stages:
  - {method: imitation, rounds: 4, episodes: 256, updates: 60, learning_rate: 0.003}
  - {method: dagger, rounds: 4, episodes: 128, updates: 50, learning_rate: 0.002}
validation: 150
