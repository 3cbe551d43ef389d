description: Nav(RL)+cVQA, trained as long as the full agent. Before RL it is Nav+cVQA.
vision: {from: paper}
models:
  - model: paper
    arguments: {hidden: 128, pooling: true, caution: [1.5, 0.7], controller: false}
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
    # RL changes the LSTMs that SELECT and the query rest on, so these go on learning too.
    losses: {navigate: 0.5, select: 1, query: 0.5, compare: 0.5}
