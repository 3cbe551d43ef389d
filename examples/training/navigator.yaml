description: Trains navigator.py to go from room to room. Oracles fill the other slots.
models:
  - model: navigator.py:Navigator
    slots: [nav_room.navigate]
    arguments: {width: 64}
stages:
  - {method: imitation, rounds: 4, episodes: 256, updates: 60, learning_rate: 0.003, spawn: random}
  - {method: dagger, rounds: 10, episodes: 128, updates: 40, learning_rate: 0.002}
  - {method: reinforce, rounds: 10, episodes: 128, learning_rate: 0.0005, curriculum: no}
validation: 150
