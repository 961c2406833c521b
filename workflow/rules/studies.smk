# What every study gets. These jobs are cheap, so they are never queued on a cluster.


wildcard_constraints:
    study="[A-Za-z0-9][A-Za-z0-9_-]*",


rule stamp:
    input:
        if_stamp_differs,
    output:
        stamp=stamp("{name}"),
    log:
        "logs/stamps/{name}.log",
    priority: 1
    localrule: True
    run:
        content = stamp_of(wildcards.name).encode()
        call("rso.storage:write_atomically", log, path=output.stamp, content=content)


rule summarise:
    input:
        stamp("study-{study}"),
        unfinished_trials,
    output:
        summary=report("results/studies/{study}/summary.csv", "../report/summary.rst", "Studies"),
        scores="results/studies/{study}/scores.csv",
        curves="results/studies/{study}/curves.csv",
        comparisons="results/studies/{study}/comparisons.csv",
    log:
        "logs/studies/{study}/summarise.log",
    priority: 1
    localrule: True
    resources:
        analysts=1,
    run:
        call("rso.analysis.summary:write", log, output, trials=PLAN.trials(wildcards.study))


checkpoint choose:
    """The settings that a follow-up takes from its parent."""
    input:
        stamp("study-{study}"),
        stamp("code"),
        summary=parent_summary,
        published=PUBLISHED,
    output:
        chosen="results/studies/{study}/chosen.csv",
    log:
        "logs/studies/{study}/choose.log",
    priority: 1
    localrule: True
    resources:
        analysts=1,
    run:
        follow_up = CONFIG.studies[wildcards.study]
        call("rso.analysis.selection:write_choice", log, input, output, follow_up=follow_up)


rule curves:
    input:
        stamp("code"),
        details("{study}"),
        unpack(yardsticks_if_mountain_car),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/curves", "Studies"),
    log:
        "logs/studies/{study}/curves.log",
    priority: 1
    localrule: True
    resources:
        analysts=1,
    run:
        call("rso.analysis.curves:write", log, input, output)


rule planes:
    input:
        stamp("code"),
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/planes", "Studies"),
    log:
        "logs/studies/{study}/planes.log",
    localrule: True
    resources:
        analysts=1,
    run:
        call("rso.analysis.planes:write", log, input, output)


rule study_report:
    input:
        stamp("code"),
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
        comparisons="results/studies/{study}/comparisons.csv",
        curves="results/studies/{study}/curves.png",
    output:
        page="results/studies/{study}/report.html",
    log:
        "logs/studies/{study}/report.log",
    localrule: True
    resources:
        analysts=1,
    run:
        call("rso.analysis.pages.study_page:write", log, input, output)
