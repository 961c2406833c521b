# What every study gets. These jobs are cheap, so they are never queued on a cluster.

from rso.reports.outputs import STUDY_OUTPUTS


wildcard_constraints:
    study="[A-Za-z0-9][A-Za-z0-9_.-]*",
    look="[1-9][0-9]?",


rule summarise:
    """A study's scores."""
    input:
        inputs_of(STUDY.summarise),
    output:
        report("results/studies/{study}/summary.csv", "../report/summary.rst", "Studies"),
        "results/studies/{study}/scores.csv",
        "results/studies/{study}/curves.csv",
        "results/studies/{study}/curves_by_steps.csv",
        "results/studies/{study}/comparisons.csv",
    log:
        "logs/studies/{study}/summarise.log",
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    params:
        call=by_wildcards(STUDY.summarise),
    run:
        analyse(params.call.function, log, output, **RUN.arguments_of(params.call))


# The scores after a round of seeds.
use rule summarise as scores_so_far with:
    input:
        inputs_of(STUDY.scores_so_far),
    output:
        "results/studies/{study}/looks/{look}/summary.csv",
        "results/studies/{study}/looks/{look}/scores.csv",
    log:
        "logs/studies/{study}/scores{look}.log",
    params:
        call=by_wildcards(STUDY.scores_so_far),


# How many seeds each setting gets in the next round.
use rule summarise as look with:
    input:
        inputs_of(STUDY.look),
    output:
        next_seeds="results/studies/{study}/looks/{look}/next.csv",
    log:
        "logs/studies/{study}/look{look}.log",
    params:
        call=by_wildcards(STUDY.look),


# The settings that a follow-up takes from its parent, or that a tuned study recommends.
use rule summarise as choose with:
    input:
        inputs_of(STUDY.choose),
    output:
        chosen="results/studies/{study}/chosen.csv",
    log:
        "logs/studies/{study}/choose.log",
    params:
        call=by_wildcards(STUDY.choose),


# Every run of every search.
use rule summarise as searches with:
    input:
        inputs_of(STUDY.searches),
    output:
        searches="results/studies/{study}/searches.csv",
    log:
        "logs/studies/{study}/searches.log",
    params:
        call=by_wildcards(STUDY.searches),


# A rule for each table, figure and page that rso/reports/outputs.py lists.
for name, entry in STUDY_OUTPUTS.items():

    rule:
        name:
            f"study_{name}"
        input:
            inputs_of(partial(STUDY.study_output, entry)),
        output:
            files_in("results/studies/{study}", entry.files, "Studies"),
        log:
            f"logs/studies/{{study}}/{name}.log",
        localrule: True
        resources:
            analysis_processes=1,
        params:
            call=by_wildcards(partial(STUDY.study_output, entry)),
        run:
            analyse(params.call.function, log, **RUN.arguments_of(params.call))
