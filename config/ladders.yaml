# Where does a wider gap help? `snakemake --cores 8 ladders` writes results/studies/ladders/report.html.
studies:
  ladders:
    operator: [bellman, advantage, rso_stochastic, rso_deterministic]
    versus: bellman
    tune: true
    alpha_schedule: linear
    gamma: 0.99
    test_episodes: 100
    variants:
      # More and more noise on the reward.
      - {environment: MountainCar-v0, reward_noise: [0.1, 0.3, 1, 3, 10]}
      # A shorter and shorter time step. An episode lasts as long, and the future counts as much.
      - {environment: Acrobot-v1, train_episodes: 1500}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.1}, max_steps: 1000, gamma: 0.995}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.05}, max_steps: 2000, gamma: 0.9975}
