description: The paper's full agent, Nav(RL)+Ctrl+cVQA. Before RL it is Nav+Ctrl+cVQA.
vision: {rounds: 200, learning_rate: 0.004, attention: true}
models:
  - model: paper
    arguments: {hidden: 128, pooling: true, caution: [1.5, 0.7]}
stages:
  - {method: imitation, rounds: 4, episodes: 256, updates: 70, learning_rate: 0.003}
  - {method: dagger, rounds: 36, episodes: 128, updates: 40, learning_rate: 0.002, expert: 0.2}
  - method: reinforce
    rounds: 18
    episodes: 160
    updates: 8
    learning_rate: 0.0005
    expert_rooms: 0.2
    validate_every: 9
