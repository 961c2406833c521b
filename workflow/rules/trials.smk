# Training. A `run:` block on a thread costs next to nothing; a new process costs 20 trials.

from rso.planning import cost
from rso.planning.backlog import read_pack


rule trial:
    """One (operator, hyperparameters, seed)."""
    input:
        if_unfinished,
    output:
        "results/trials/{folder}/seed{seed,[0-9]+}.csv",
    log:
        "logs/trials/{folder}/seed{seed}.log",
    priority: earlier_studies_first
    resources:
        runtime=lambda wildcards, attempt: cost.minutes([PLAN.trial(**wildcards)], attempt),
        mem_mb=lambda wildcards, attempt: cost.megabytes([PLAN.trial(**wildcards)], attempt),
    run:
        call("rso.jobs:run_trial", log, trial=PLAN.trial(**wildcards))


rule pack:
    """Many trials in one process. They are not its outputs, so they outlive a cancelled job."""
    input:
        pack=".snakemake/rso/{run}/{number}.pack",
    output:
        done=".snakemake/rso/{run}/{number}.done",
    log:
        "logs/packs/{run}-{number}.log",
    resources:
        runtime=lambda wildcards, input, attempt: cost.minutes(read_pack(input.pack), attempt),
        mem_mb=lambda wildcards, input, attempt: cost.megabytes(read_pack(input.pack), attempt),
    run:
        call("rso.jobs:run_pack", log, input, output)
