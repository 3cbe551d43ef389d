description: seq-VQA, an LSTM over the frames of the oracle's paths, with no SELECT.
vision: {from: paper}
use: {nav_object.select: never}
models:
  - model: paper
    slots: [query, equal_color, compare]
    arguments: {vqa: sequence}
stages:
  - {method: imitation, rounds: 10, episodes: 256, updates: 100, learning_rate: 0.002}
