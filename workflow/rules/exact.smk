# Results that need no trials.


rule yardsticks:
    output:
        table="results/yardsticks.csv",
    log:
        "logs/yardsticks.log",
    priority: 2  # while the first trials wait for the compiler
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.yardsticks:write", log, output)


rule theory:
    output:
        table="results/theory.csv",
    log:
        "logs/theory.log",
    localrule: True
    run:
        compute("rso.operators.exact:write", log, output)


rule orchard:
    """The tutorial's worked example, once for each choice of features."""
    input:
        trajectories=data_file("config/orchard.csv", read_episodes),
    output:
        action="results/reinforce/orchard.csv",
        state="results/reinforce/orchard_state.csv",
        state_action="results/reinforce/orchard_state_action.csv",
    log:
        "logs/orchard.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        alpha=by_wildcards(lambda: RUN.config.orchard.alpha),
        gamma=by_wildcards(lambda: RUN.config.orchard.gamma),
    run:
        analyse("rso.papers.tutorial.orchard:write", log, input, output, params)
