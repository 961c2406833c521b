# What release 3.0 gave for seed 3: each setting's folder, and the CRC-32 of its rows and its table.
- keys: {environment: Acrobot-v1, operator: munchausen, bins: 3, train_episodes: 100, test_episodes: 10}
  folder: Acrobot-v1/munchausen/eps0.1_decay1_alpha0.5_gamma0.9_813c0e48968b
  rows: 2201864625
  table: 41135389
- keys: {environment: CartPole-v1, operator: mellowmax, exploration: softmax, temperature: 0.5, train_episodes: 300, test_episodes: 10}
  folder: CartPole-v1/mellowmax/alpha0.5_gamma0.9_c78e52cf9536
  rows: 3735939194
  table: 3330040675
- keys: {environment: Acrobot-v1, learner: tile_coding, operator: mellowmax, tiles: 3, train_episodes: 50, test_episodes: 10}
  folder: Acrobot-v1/mellowmax/eps0.1_decay1_alpha0.5_gamma0.9_9adcc62e41b4
  rows: 4097916312
  table: 3463612844
# Releases 1.0 and 2.0 had these folders too, but other last digits, from the C library.
- keys: {train_episodes: 100, test_episodes: 20, environment: Acrobot-v1, operator: bellman, bins: 3}
  folder: Acrobot-v1/bellman/eps0.1_decay1_alpha0.5_gamma0.9_8123f9f18211
  rows: 3437291556
  table: 1023784278
- keys: {train_episodes: 400, test_episodes: 20, environment: CartPole-v1, learner: reinforce, baseline: true, gamma: 0.99, alpha: 0.001}
  folder: CartPole-v1/reinforce/alpha0.001_gamma0.99_93e9aee8ed24
  rows: 1183434982
  table: 1041836437
- keys: {operator: munchausen, bins: 12, params: {tau: 0.3}, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/munchausen/eps0.1_decay1_alpha0.5_gamma0.9_f7e680d2fe44
  rows: 4123369295
  table: 3712645224
- keys: {operator: mellowmax, bins: 12, params: {omega: 30}, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: MountainCar-v0/mellowmax/eps0.1_decay1_alpha0.5_gamma0.9_5f0cfaf49807
  rows: 4066309593
  table: 1592498313
- keys: {learner: reinforce, environment: CartPole-v1, baseline: true, alpha: 0.001, gamma: 0.99, reward_noise: 0.1, train_episodes: 300, test_episodes: 10, keep_table: true}
  folder: CartPole-v1/reinforce/alpha0.001_gamma0.99_fb12c091777a
  rows: 1485662432
  table: 3775153170
