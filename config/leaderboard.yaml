# The studies behind the targets `leaderboard` and `best_agent`. docs/leaderboard.md explains them.
# Every tuned study whose name starts with `leaderboard_`, and that has `versus`, is on the board.
studies:
  leaderboard_table:
    <<: &everywhere
      operator: [all, placebo]
      versus: bellman
      reward_noise: [0, 3]
      gamma: 0.99
      alpha_schedule: linear
    tune: 64
    test_episodes: 200
    variants:
      - {environment: MountainCar-v0, train_episodes: 10000}
      - {environment: Acrobot-v1, train_episodes: 3000}
      - {environment: CartPole-v1, train_episodes: 3000}
      - {environment: FrozenLake-v1, train_episodes: 2000, test_episodes: 1000, reward_noise: 0}
      - {environment: Taxi-v4, train_episodes: 2000, test_episodes: 1000, reward_noise: 0}

  leaderboard_tiles:
    <<: *everywhere
    learner: tile_coding
    tune: 64
    train_episodes: 1500
    test_episodes: 100
    variants:
      - {environment: MountainCar-v0, tiles: 8}
      - {environment: Acrobot-v1, tiles: 4}
      - {environment: CartPole-v1, tiles: 4}

  leaderboard_dqn:
    <<: *everywhere
    learner: dqn
    environment: [Acrobot-v1, CartPole-v1]
    tune: 24  # since a run costs five times as much
    hidden: 64x64
    batch_size: 32
    train_every: 8
    train_steps: 80000
    test_episodes: 20

  # How few steps can tiles reach on MountainCar, within the paper's 10,000 episodes?
  best_agent:
    learner: tile_coding
    operator: all
    tilings: 16
    tiles: 16
    gamma: 1
    alpha_decay: 0.9997
    tune: 64
    searches: 4
    seeds: 40
