# Where does a wider gap help? `snakemake --cores 8 ladders` writes results/studies/ladders/report.html.
# The grids were chosen on seeds 1000 to 1003, which no study here uses.
studies:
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
      # More and more noise on the reward.
      - {environment: MountainCar-v0, epsilon: [0.1, 0.3, 0.6], reward_noise: [0.1, 0.3, 1, 3, 10]}
      # A shorter and shorter time step. An episode lasts as long, and the future counts as much.
      - {environment: Acrobot-v1, train_episodes: 1500}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.1}, max_steps: 1000, gamma: 0.995}
      - {environment: Acrobot-v1, train_episodes: 1500, physics: {dt: 0.05}, max_steps: 2000, gamma: 0.9975}
  ladders: {best_of: ladders_search, versus: bellman}
