description: cVQA on the CNN's features of the selected frames, with no controller.
vision: {from: paper}
models:
  - model: paper
    slots: [query, equal_color, compare]
    arguments: {vqa: cnn}
stages:
  - {method: imitation, rounds: 10, episodes: 256, updates: 100, learning_rate: 0.002}
