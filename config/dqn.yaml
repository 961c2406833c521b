# The studies of docs/learners.md#dqn. For one of them:
#   snakemake --cores 8 results/studies/dqn_classic/report.html --configfile config/dqn.yaml
studies:
  # CleanRL's setting.
  dqn_classic:
    learner: dqn
    environment: [CartPole-v1, Acrobot-v1, MountainCar-v0]
    operator: bellman
    seeds: 10

  # A cheap setting that still learns.
  dqn_quick:
    learner: dqn
    environment: [CartPole-v1, Acrobot-v1]
    operator: [bellman, rso_stochastic]
    hidden: 64x64
    batch_size: 32
    train_every: 4
    target_every: 250
    alpha: 0.001
    train_steps: 80000
    test_episodes: 20
    seeds: 10

  # Needs the box2d extra.
  dqn_lunar_lander:
    learner: dqn
    environment: LunarLander-v3
    operator: [bellman, rso_stochastic]
    seeds: 5
