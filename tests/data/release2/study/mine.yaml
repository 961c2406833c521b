# Release 2.0 built results/ from this file.
operators: {cautious: "ops.py:cautious"}
studies:
  mine:
    environment: MountainCar-v0
    operator: cautious
    max_steps: 20
    test_episodes: 2
    keep_table: true
    seeds: 2
    variants:
      - {learner: q_learning, bins: 4, train_episodes: 6}
      - {learner: tile_coding, tilings: 4, tiles: 3, train_episodes: 6}
      - {learner: dqn, hidden: 4, train_steps: 120, learning_starts: 20, batch_size: 4, train_every: 2, target_every: 20}
