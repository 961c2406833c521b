operators:
  cautious: {target: ops.py:cautious}
studies:
  mine:
    environment: FrozenLake-v1
    environment_kwargs: {is_slippery: false}
    operator: [bellman, cautious]
    keep_table: true
    train_episodes: 30
    test_episodes: 3
    seeds: 4
