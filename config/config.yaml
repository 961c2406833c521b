# Every key is explained in README.md, beside this file. A list is swept.
seeds: 20  # of a study without `versus`. One with it gets 80.

operators: {}
#  cautious: {target: my_operators.py:cautious}

studies:
  # The paper: `snakemake --cores 8 all`. These four studies share 540 trials.
  defaults: &paper
    protocol: published
    operator: [bellman, consistent, rso_stochastic]
  decay: {<<: *paper, epsilon_decay: [off, on]}
  exploration: {<<: *paper, epsilon: [0.05, 0.1, 0.3, 0.5]}
  sweep:
    protocol: published
    operator: &four [bellman, consistent, rso_stochastic, rso_deterministic]
    epsilon: [0.05, 0.1, 0.3]
    epsilon_decay: [on, off]

  # Beyond the paper: `snakemake --cores 8 extended`.

  # The seven published settings, with each switch flipped.
  audit: &audit
    protocol: published
    variants:
      - {operator: [bellman, consistent, rso_stochastic]}
      - {operator: bellman, epsilon_decay: on}
      - {operator: consistent, epsilon: 0.05, epsilon_decay: on}
      - {operator: [rso_stochastic, rso_deterministic], epsilon: 0.3}
  audit_gap_term: {<<: *audit, gap_term: inside}
  audit_exploration: {<<: *audit, exploration: uniform}
  audit_cells: {<<: *audit, cells: distinct}
  audit_initial_q: {<<: *audit, initial_q: 0}
  audit_terminal: {<<: *audit, terminal: zero}
  audit_textbook: {<<: *audit, protocol: textbook}

  # One search for every operator. Each follow-up runs on seeds that no earlier round saw.
  tuning:
    <<: &wide_grid
      protocol: published
      operator: *four
      epsilon: [0.1, 0.3, 0.5, 0.7]
      epsilon_decay: [1, 0.9995]
      alpha: [0.2, 0.5, 1]
      alpha_decay: [1, 0.9997, 0.9995]
      gamma: [0.9, 0.99, 1]
      seeds: 4
      keep_episodes: false
    search: 36
  tuning_shortlist: {best_of: tuning, keep: 6}
  tuned: {best_of: tuning_shortlist, versus: bellman}
  original_search: *wide_grid
  original_candidates: {closest_of: original_search, keep: 6}

  beta_mean:
    protocol: published
    operator: rso
    variants:
      - beta: [0, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5]
      - beta:
          - {uniform: [0, 0.5]}
          - {uniform: [0, 1]}
          - {uniform: [0, 1.5]}
          - {uniform: [0, 2]}
          - {uniform: [0, 2.5]}
          - {uniform: [0, 3]}
  beta_spread:
    protocol: published
    operator: rso
    beta:
      - 1
      - {uniform: [0.75, 1.25]}
      - {uniform: [0.5, 1.5]}
      - {uniform: [0, 2]}
      - {two_point: [0.5, 1.5]}
      - {two_point: [0, 2]}
      - {beta: [2, 2], scale: 2}
      - {beta: [0.5, 0.5], scale: 2}

  sensitivity_alpha:
    <<: &sensitivity {protocol: published, operator: [bellman, rso_stochastic, rso_deterministic]}
    alpha: [0.02, 0.1, 0.25, 0.5, 1]
  sensitivity_schedule:
    <<: *sensitivity
    variants:
      - {alpha_schedule: constant}
      - {alpha_decay: 0.9995}
      - {alpha_schedule: [robbins_monro, linear]}
  sensitivity_gamma: {<<: *sensitivity, gamma: [0.8, 0.9, 0.99, 1]}
  sensitivity_epsilon: {<<: *paper, epsilon: [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]}
  sensitivity_bins: {<<: *sensitivity, cells: distinct, bins: [10, 14, 20, 28, 40, 80]}
  sensitivity_initial_q: {<<: *sensitivity, terminal: zero, initial_q: [-20, 0, 10, random]}
  sensitivity_budget: {<<: *sensitivity, train_episodes: [2500, 5000, 10000, 20000]}

  environments:
    environment: [Acrobot-v1, CartPole-v1]
    operator: *four
    versus: bellman
    alpha: 0.1
    gamma: 0.99

  planes: {protocol: published, operator: *four, keep_table: true}

  reinforce:
    learner: reinforce
    alpha: [0.000001, 0.00001, 0.0001, 0.001, 0.01, 0.1]
    baseline: [false, true]
    train_episodes: 5000
    variants:
      - {environment: ShortCorridor-v0, features: action, keep_table: true}
      - {environment: CartPole-v1, gamma: 0.99}
      - {environment: MountainCar-v0}
  reinforce_confirmed: {best_of: reinforce}

  # On request, with the box2d extra: results/studies/lunar_lander/report.html
  lunar_lander:
    environment: LunarLander-v3
    operator: [bellman, rso_stochastic, rso_deterministic]
    alpha: 0.1
    gamma: 0.99
    train_episodes: 2000
    test_episodes: 100
    seeds: 5
