operators:
  cautious: {target: my_operators.py:cautious, params: {pull: [0.25, 0.5, 0.9]}}
names: {cautious: Cautious (ours)}
studies:
  search:
    environment: [MountainCar-v0, CartPole-v1, Acrobot-v1]
    operator: [bellman, rso_stochastic, cautious]
    alpha: [0.1, 0.3, 0.5]
    epsilon: [0.1, 0.3]
    gamma: 0.99
    train_episodes: 3000
    test_episodes: 100
    search: 6
    seeds: 4
  mine: {best_of: search, versus: bellman}
