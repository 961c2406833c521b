# Results that need no trials.


rule yardsticks:
    input:
        stamp("code"),
    output:
        table="results/yardsticks.csv",
    log:
        "logs/yardsticks.log",
    localrule: True
    run:
        call("rso.exact.yardsticks:write", log, output)


rule theory:
    input:
        stamp("code"),
    output:
        table="results/theory.csv",
    log:
        "logs/theory.log",
    localrule: True
    run:
        call("rso.exact.theory:write", log, output)


rule orchard:
    """The tutorial's worked example, once for each choice of features."""
    input:
        stamp("code"),
        stamp("orchard"),
        trajectories=ORCHARD,
    output:
        action="results/reinforce/orchard.csv",
        state="results/reinforce/orchard_state.csv",
        state_action="results/reinforce/orchard_state_action.csv",
    log:
        "logs/orchard.log",
    localrule: True
    run:
        call("rso.exact.orchard:write", log, input, output, dict(CONFIG.orchard))
