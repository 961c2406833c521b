# Results that need no trials.


rule yardsticks:
    output:
        table="results/yardsticks.csv",
    log:
        "logs/yardsticks.log",
    localrule: True
    run:
        call("rso.papers.yardsticks:write", log, output)


rule theory:
    output:
        table="results/theory.csv",
    log:
        "logs/theory.log",
    localrule: True
    run:
        call("rso.operators.exact:write", log, output)


rule orchard:
    """The tutorial's worked example, once for each choice of features."""
    input:
        trajectories=asking(RUN.orchard_file),
    output:
        action="results/reinforce/orchard.csv",
        state="results/reinforce/orchard_state.csv",
        state_action="results/reinforce/orchard_state_action.csv",
    log:
        "logs/orchard.log",
    localrule: True
    params:
        alpha=asking(lambda: RUN.config.orchard.alpha),
        gamma=asking(lambda: RUN.config.orchard.gamma),
    run:
        call("rso.papers.tutorial.orchard:write", log, input, output, params)
