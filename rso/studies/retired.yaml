# The searches over grids that rso 3.0 shipped, with their follow-ups.
# A config that names one of these searches gets it back.
studies:
  leaderboard_table_search:
    <<: &everywhere
      operator: all
      operators:
        <<: &soft
          munchausen: {target: munchausen, params: {tau: [0.003, 0.03, 0.3]}}
          mellowmax: {target: mellowmax, params: {omega: [3, 30, 300]}}
        advantage: {target: advantage, beta: &betas [0.3, 0.7, 0.95, 0.999]}
        persistent_advantage: {target: persistent_advantage, beta: *betas}
        clipped_advantage: {target: clipped_advantage, beta: *betas}
      reward_noise: [0, 3]
      gamma: 0.99
      alpha_schedule: linear
      keep_episodes: false
    alpha: [0.1, 0.3, 1]
    epsilon: &epsilons [0.04, 0.12, 0.3, 0.6]
    search: 12
    seeds: 4
    test_episodes: 200
    variants:
      - {environment: MountainCar-v0, train_episodes: 10000}
      - {environment: Acrobot-v1, train_episodes: 3000, epsilon: &high [0.3, 0.55, 0.8, 0.95]}
      - {environment: CartPole-v1, train_episodes: 3000}
      - {environment: FrozenLake-v1, train_episodes: 2000, test_episodes: 1000, reward_noise: 0}
      - {environment: Taxi-v4, train_episodes: 2000, test_episodes: 1000, reward_noise: 0, epsilon: *high}
  leaderboard_table: {best_of: leaderboard_table_search, versus: bellman}

  leaderboard_tiles_search:
    <<: *everywhere
    learner: tile_coding
    alpha: [0.1, 0.3, 1, 1.7]
    epsilon: *epsilons
    search: 12
    seeds: 4
    train_episodes: 1500
    test_episodes: 100
    variants:
      - {environment: MountainCar-v0, tiles: 8}
      - {environment: Acrobot-v1, tiles: 4, alpha: [0.03, 0.1, 0.3, 1], epsilon: *high}
      - {environment: CartPole-v1, tiles: 4}
  leaderboard_tiles: {best_of: leaderboard_tiles_search, versus: bellman}

  leaderboard_dqn_search:
    <<: *everywhere
    learner: dqn
    target_every: [15, 60, 250, 1000]
    search: 9
    seeds: 3
    hidden: 64x64
    batch_size: 32
    train_every: 8
    train_steps: 80000
    test_episodes: 20
    variants:
      - {environment: Acrobot-v1, alpha: [0.0005, 0.0015, 0.005, 0.015]}
      - {environment: CartPole-v1, alpha: [0.0015, 0.005, 0.015, 0.05]}
  leaderboard_dqn: {best_of: leaderboard_dqn_search, versus: bellman, seeds: 60}

  best_agent_search:
    learner: tile_coding
    operator: all
    operators: *soft
    tilings: 16
    tiles: 16
    gamma: 1
    alpha: [0.25, 0.5, 1]
    epsilon: [0.1, 0.3, 0.5]
    variants: [{alpha_decay: 0.9997}, {alpha_schedule: linear}]
    search: 18
    keep_episodes: false
    seeds: 4
  best_agent: {best_of: best_agent_search, seeds: 40}

  ladders_search:
    operator: [bellman, advantage, rso_stochastic, rso_deterministic]
    operators:
      advantage: {target: advantage, beta: [0.5, 0.9, 0.99]}
    alpha: [0.1, 0.3, 1]
    epsilon: [0.3, 0.6, 0.9]
    alpha_schedule: linear
    gamma: 0.99
    test_episodes: 100
    search: 9
    keep_episodes: false
    seeds: 4
    variants:
      - {environment: MountainCar-v0, epsilon: [0.1, 0.3, 0.6], reward_noise: [0.1, 0.3, 1, 3, 10]}
      - {environment: Acrobot-v1, train_episodes: 1500}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.1}, max_steps: 1000, gamma: 0.995}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.05}, max_steps: 2000, gamma: 0.9975}
  ladders: {best_of: ladders_search, versus: bellman}
