# The paper's settings, and those behind its remark on α and γ. In `snakemake --cores 8 extended`,
# the claims that 20 seeds leave open get more.
studies:
  open_claims:
    protocol: published
    claims: replication
    max_seeds: 160
    operator: [bellman, rso_stochastic, rso_deterministic]
    variants:
      - operator: [bellman, consistent, rso_stochastic, rso_deterministic]
        epsilon: [0.05, 0.1, 0.3]
        epsilon_decay: [on, off]
      - {operator: [bellman, consistent, rso_stochastic], epsilon: 0.5}
      - {alpha: [0.1, 0.25]}
      - {alpha_decay: 0.9995}
      - {gamma: [0.8, 0.99, 1]}
