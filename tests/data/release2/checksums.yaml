# What release 2.0 gave for seed 3: each setting's folder, the CRC-32 of its rows and of its
# kept table, and its value bias.
# Settings whose last digits changed in 3.0 are in ../release3.
- keys: {operator: rso_stochastic, bins: 12, reward_noise: 0.5, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/rso_stochastic/eps0.1_decay1_alpha0.5_gamma0.9_6c7d50242b03
  rows: 1375784409
  table: 4092310807
  value_bias: -0.271948032660306
- keys: {operator: rso_stochastic, bins: 12, protocol: published, epsilon_decay: 0.99, epsilon_min: 0.02, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/rso_stochastic/eps0.1_decay0.99_alpha0.5_gamma0.9_b97589956eaf
  rows: 3200117400
  table: 3395453337
  value_bias: 7.605232231506075e-07
- keys: {operator: consistent, bins: 12, protocol: printed, train_steps: 50050, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/consistent/eps0.1_decay1_alpha0.5_gamma0.9_0c32362916da
  rows: 184034005
  table: 3903634624
  value_bias: 0.009745043825158149
- keys: {operator: clipped_advantage, bins: 12, params: {lowest: -100}, gamma: 0.99, alpha_schedule: linear, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/clipped_advantage/eps0.1_decay1_alpha0.5_gamma0.99_7b3852d42471
  rows: 3425156040
  table: 997371415
  value_bias: 25.042837583989144
- keys: {operator: clipped_advantage, bins: 12, params: {lowest: -10}, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/clipped_advantage/eps0.1_decay1_alpha0.5_gamma0.9_368175a654e6
  rows: 788436290
  table: 1309850014
  value_bias: 0.01626508125621176
- keys: {operator: expected_sarsa, bins: 12, epsilon: 0.3, epsilon_decay: 0.995, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/expected_sarsa/eps0.3_decay0.995_alpha0.5_gamma0.9_0ff8c1c7512b
  rows: 3699336539
  table: 4057619619
  value_bias: 0.010974052522772577
- keys: {operator: advantage, bins: 12, double: true, initial_q: random, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/advantage/eps0.1_decay1_alpha0.5_gamma0.9_459137e6831a
  rows: 1206376144
  table: 4078704452
  value_bias: -0.1958401761644761
- keys: {operator: sarsa, bins: 12, double: true, alpha_schedule: robbins_monro, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/sarsa/eps0.1_decay1_alpha0.5_gamma0.9_54c255e32279
  rows: 3750337040
  table: 2841512868
  value_bias: 1.2993470497580204
- keys: {operator: rso, bins: 12, lambda: 0.8, beta: {two_point: [0, 1]}, exploration: perturb, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/rso/eps0.1_decay1_alpha0.5_gamma0.9_bf35f2f4ef50
  rows: 377139435
  table: 3443665644
  value_bias: 0.004939018596994091
- keys: {operator: sarsa, environment: FrozenLake-v1, gamma: 0.99, sticky_actions: 0.2, reward_noise: 0.1, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: FrozenLake-v1/sarsa/eps0.1_decay1_alpha0.5_gamma0.99_744360194360
  rows: 2276748882
  table: 2466743836
  value_bias: 0.09423115097787292
- keys: {operator: persistent_advantage, environment: Taxi-v4, terminal: bootstrap, gap_term: inside, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: Taxi-v4/persistent_advantage/eps0.1_decay1_alpha0.5_gamma0.9_5547c23b531b
  rows: 3049330864
  table: 1493501122
  value_bias: 1.5887237564272698
- keys: {operator: bellman, environment: MaximisationBias-v0, double: true, gamma: 1, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MaximisationBias-v0/bellman/eps0.1_decay1_alpha0.5_gamma1_17dc348af424
  rows: 3125736176
  table: 4206274589
  value_bias: 0.0
- keys: {operator: advantage, environment: CartPole-v1, observation_noise: 0.02, sticky_actions: 0.1, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/advantage/eps0.1_decay1_alpha0.5_gamma0.9_a13954689350
  rows: 3871959324
  table: 4240881541
  value_bias: -0.8481549848147454
- keys: {learner: tile_coding, operator: rso_stochastic, gamma: 1, initial_q: -5, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/rso_stochastic/eps0.1_decay1_alpha0.5_gamma1_328b51d4b87f
  rows: 2381055938
  table: 1692236988
  value_bias: 2.799346052874955
- keys: {learner: tile_coding, operator: consistent, tiles: 6x10, reward_noise: 1, alpha_decay: 0.995, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/consistent/eps0.1_decay1_alpha0.5_gamma0.9_a1762d9a0ed7
  rows: 3273365484
  table: 1177784663
  value_bias: 0.5253172532394274
- keys: {learner: tile_coding, operator: sarsa, lambda: 0.9, gamma: 1, epsilon: 0, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/sarsa/eps0_decay1_alpha0.5_gamma1_28eb468886d7
  rows: 2328784899
  table: 3262655713
  value_bias: 1.5485011616558224
- keys: {learner: tile_coding, operator: advantage, double: true, tilings: 4, initial_q: random, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/advantage/eps0.1_decay1_alpha0.5_gamma0.9_d216c8ca6897
  rows: 2835424394
  table: 4209010936
  value_bias: 0.10452471615552253
- keys: {learner: tile_coding, operator: bellman, environment: CartPole-v1, tiles: 4, lambda: 0.5, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/bellman/eps0.1_decay1_alpha0.5_gamma0.9_ef3cc321efc8
  rows: 1825408538
  table: 2486960710
  value_bias: 0.2020114265735929
- keys: {learner: dqn, operator: bellman, environment: CartPole-v1, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/bellman/eps1_alpha0.002_gamma0.99_9e280ebed9d0
  rows: 4010320629
  table: 4021014343
  value_bias: 4.808545631515235
- keys: {learner: dqn, operator: rso_stochastic, environment: CartPole-v1, double: true, gap_term: inside, reward_noise: 0.1, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/rso_stochastic/eps1_alpha0.002_gamma0.99_f69a367162b6
  rows: 2759595763
  table: 1850495974
  value_bias: 0.35726799703719525
- keys: {learner: dqn, operator: expected_sarsa, environment: CartPole-v1, terminal: bootstrap, alpha_schedule: linear, buffer_size: 700, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/expected_sarsa/eps1_alpha0.002_gamma0.99_f2bae9cd1407
  rows: 2410340443
  table: 1502373625
  value_bias: 88.78384516260306
- keys: {learner: dqn, operator: persistent_advantage, environment: CartPole-v1, exploration: perturb, train_episodes: 150, hidden: 20x9, batch_size: 30, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/persistent_advantage/eps1_alpha0.002_gamma0.99_6cb7b3c878f1
  rows: 1261135690
  table: 659790276
  value_bias: -1.3546493994222615
- keys: {learner: dqn, operator: munchausen, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/munchausen/eps1_alpha0.002_gamma0.99_acc3f8bfbb3f
  rows: 680055866
  table: 3209618353
  value_bias: null
- keys: {learner: dqn, operator: advantage, environment: Acrobot-v1, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: Acrobot-v1/advantage/eps1_alpha0.002_gamma0.99_88f919558d68
  rows: 2152455834
  table: 1095361612
  value_bias: 69.45474962523089
- keys: {learner: dqn, operator: consistent, environment: FrozenLake-v1, hidden: 20x9, batch_size: 30, train_steps: 4000, train_every: 4, target_every: 100, alpha: 0.002, test_episodes: 10, keep_table: true}
  folder: FrozenLake-v1/consistent/eps1_alpha0.002_gamma0.99_3058388d6fa3
  rows: 1682518731
  table: 1567891099
  value_bias: 0.1861792966103786
- keys: {learner: reinforce, environment: FrozenLake-v1, alpha: 0.1, alpha_schedule: linear, sticky_actions: 0.2, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: FrozenLake-v1/reinforce/alpha0.1_gamma1_9d1b6588f1c5
  rows: 2153474996
  table: 3192780137
  value_bias: null
