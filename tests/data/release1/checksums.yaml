# What release 1.0 gave for seed 3: each setting's folder, and the CRC-32 of its rows.
# Settings whose last digits changed in 3.0 are in ../release3.
- keys: {train_episodes: 400, test_episodes: 20, operator: rso_stochastic, protocol: published, bins: 12}
  folder: MountainCar-v0/rso_stochastic/eps0.1_decay1_alpha0.5_gamma0.9_e66f09940fc0
  crc32: 3492195474
- keys: {train_episodes: 400, test_episodes: 20, operator: consistent, protocol: printed, bins: 12, epsilon_decay: 'on'}
  folder: MountainCar-v0/consistent/eps0.1_decay0.999_alpha0.5_gamma0.9_1478c259b839
  crc32: 1833190580
- keys: {train_episodes: 400, test_episodes: 20, operator: rso, beta: {beta: [2, 5], scale: 2}, gap_term: inside, bins: 10x14, alpha_schedule: linear, alpha_decay: 0.999}
  folder: MountainCar-v0/rso/eps0.1_decay1_alpha0.5_gamma0.9_78a41f9ac6b0
  crc32: 1831289431
- keys: {train_episodes: 400, test_episodes: 20, operator: persistent_advantage, beta: {two_point: [0, 1], p: 0.3}, initial_q: random, bins: 12, alpha_schedule: robbins_monro}
  folder: MountainCar-v0/persistent_advantage/eps0.1_decay1_alpha0.5_gamma0.9_755c41af0fa2
  crc32: 139290760
- keys: {train_episodes: 400, test_episodes: 20, environment: CartPole-v1, operator: advantage, initial_q: 5, keep_table: true}
  folder: CartPole-v1/advantage/eps0.1_decay1_alpha0.5_gamma0.9_2d8f4cc5297c
  crc32: 754958589
- keys: {train_episodes: 400, test_episodes: 20, environment: FrozenLake-v1, operator: rso_deterministic, environment_kwargs: {map_name: 8x8}}
  folder: FrozenLake-v1/rso_deterministic/eps0.1_decay1_alpha0.5_gamma0.9_b6660fed3a53
  crc32: 4118593563
- keys: {train_episodes: 400, test_episodes: 20, environment: Taxi-v4, operator: bellman, max_steps: 50}
  folder: Taxi-v4/bellman/eps0.1_decay1_alpha0.5_gamma0.9_b9e1a6db5b3d
  crc32: 3281912478
- keys: {train_episodes: 400, test_episodes: 20, environment: Blackjack-v1, operator: bellman}
  folder: Blackjack-v1/bellman/eps0.1_decay1_alpha0.5_gamma0.9_ffbe1d781054
  crc32: 1648228138
- keys: {train_episodes: 20, test_episodes: 20, environment: MountainCar-v0, operator: bellman, environment_kwargs: {goal_velocity: 0.01}}
  folder: MountainCar-v0/bellman/eps0.1_decay1_alpha0.5_gamma0.9_2b896057714d
  crc32: 909830003
- keys: {train_episodes: 400, test_episodes: 20, environment: ShortCorridor-v0, learner: reinforce, features: action}
  folder: ShortCorridor-v0/reinforce/alpha0.0001_gamma1_802a793e2128
  crc32: 1479400426
- keys: {train_episodes: 400, test_episodes: 20, environment: FrozenLake-v1, learner: reinforce, alpha: 0.1}
  folder: FrozenLake-v1/reinforce/alpha0.1_gamma1_93032e56b86a
  crc32: 481206449
