description: Attention VQA over the CNN's features of the selected frames.
vision: {from: paper}
models:
  - model: paper
    slots: [query, equal_color, compare]
    arguments: {vqa: attention}
stages:
  - {method: imitation, rounds: 10, episodes: 256, updates: 100, learning_rate: 0.002}
