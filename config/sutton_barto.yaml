# Three figures of Sutton and Barto: `snakemake --cores 8 sutton_barto`.
studies:
  book_cliff: &cliff
    environment: CliffWalking-v1
    operator: [bellman, sarsa, expected_sarsa]
    alpha: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    gamma: 1
    max_steps: 10000
    train_episodes: 100
    test_episodes: 1
    seeds: 40
    variants: [{}, {operator: bellman, alpha: 0.5, double: true}]
  book_cliff_long: {<<: *cliff, variants: [], train_episodes: 20000, seeds: 4}
  book_bias:
    environment: MaximisationBias-v0
    operator: bellman
    double: [false, true]
    alpha: 0.1
    gamma: 1
    train_episodes: 300
    test_episodes: 1
    seeds: 1000
  book_tiles: &tiles
    physics: {max_position: 0.5}  # the end of the book's track
    learner: tile_coding
    operator: sarsa
    lambda: [0, 0.95]
    alpha: [0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75]
    epsilon: 0
    gamma: 1
    max_steps: 5000
    train_episodes: 50
    test_episodes: 1
    seeds: 40
  book_tiles_our_track: {<<: *tiles, physics: {}, lambda: 0, alpha: [0.5, 1, 1.5]}
