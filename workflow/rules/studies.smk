# What every study gets. These jobs are cheap, so they are never queued on a cluster.


wildcard_constraints:
    study="[A-Za-z0-9][A-Za-z0-9_.-]*",
    look="[1-9][0-9]?",


rule summarise:
    input:
        unfinished_trials,
        unpack(by_wildcards(STUDY.replays)),
    output:
        summary=report("results/studies/{study}/summary.csv", "../report/summary.rst", "Studies"),
        scores="results/studies/{study}/scores.csv",
        episode="results/studies/{study}/curves.csv",
        steps="results/studies/{study}/curves_by_steps.csv",
        comparisons="results/studies/{study}/comparisons.csv",
    log:
        "logs/studies/{study}/summarise.log",
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    params:
        trials_of="{study}",
        shown=by_wildcards(STUDY.presentation),
    run:
        trials = RUN.finished(wildcards.study)
        analyse(
            "rso.reports.summary:write", log, input, output, trials=trials, shown=params.shown
        )


checkpoint choose:
    """The settings that a follow-up takes from its parent, or recommends after replaying it."""
    input:
        unpack(by_wildcards(STUDY.inputs_of_choice)),
    output:
        chosen="results/studies/{study}/chosen.csv",
    log:
        "logs/studies/{study}/choose.log",
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    params:
        chooser=by_wildcards(STUDY.chooser),
    run:
        function, arguments = params.chooser
        analyse(function, log, input, output, **arguments)


rule curves:
    input:
        details("{study}"),
        unpack(by_wildcards(STUDY.yardsticks)),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/curves", "Studies"),
    log:
        "logs/studies/{study}/curves.log",
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.curves:write", log, input, output)


rule curves_by_steps:
    input:
        details("{study}"),
        unpack(by_wildcards(STUDY.yardsticks)),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/curves_by_steps", "Studies", caption="curves"),
    log:
        "logs/studies/{study}/curves_by_steps.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.curves:write", log, input, output, against="steps")


rule snapshots:
    input:
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/snapshots", "Studies"),
        table="results/studies/{study}/snapshots.csv",
    log:
        "logs/studies/{study}/snapshots.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        trials = RUN.finished(wildcards.study)
        analyse("rso.reports.snapshots:write", log, input, output, trials=trials)


rule planes:
    input:
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/planes", "Studies"),
    log:
        "logs/studies/{study}/planes.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse(
            "rso.reports.planes:write",
            log,
            input,
            output,
            settings=STUDY.settings(wildcards.study),
        )
