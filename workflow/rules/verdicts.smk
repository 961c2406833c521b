# From a study's scores to its verdicts, and to the figures, table and page that show them.


rule scores_so_far:
    """The scores after a round of seeds."""
    input:
        unfinished_trials,
    output:
        summary="results/studies/{study}/looks/{look}/summary.csv",
        scores="results/studies/{study}/looks/{look}/scores.csv",
    log:
        "logs/studies/{study}/scores{look}.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        trials_of="{study}",
        shown=by_wildcards(STUDY.presentation),
    run:
        trials = RUN.finished(wildcards.study, int(wildcards.look))
        analyse(
            "rso.reports.summary:write_scores", log, output, trials=trials, shown=params.shown
        )


checkpoint look:
    """How many seeds each setting gets in the next round."""
    input:
        rules.scores_so_far.output.scores,
        unpack(by_wildcards(STUDY.inputs_of_look)),
        summary=rules.scores_so_far.output.summary,
    output:
        next_seeds="results/studies/{study}/looks/{look}/next.csv",
    log:
        "logs/studies/{study}/look{look}.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        look=by_wildcards(STUDY.look),
    run:
        arguments = {name: params.look[name] for name in ("criteria", "seeds")}
        arguments |= STUDY.compared(wildcards.study)
        analyse(params.look["function"], log, input, output, **arguments)


rule replay:
    """Each method's tuned score, from many replays of the search on the follow-up's seeds."""
    input:
        by_wildcards(
            lambda study: STUDY.tried(study)["summary"].replace("summary.csv", "scores.csv")
        ),
        unpack(by_wildcards(STUDY.tried)),
    output:
        replays="results/studies/{study}/replays.csv",
    log:
        "logs/studies/{study}/replay.log",
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    params:
        tuning=by_wildcards(STUDY.tuning),
        looks=by_wildcards(lambda study: RUN.config.looks(study)),
    run:
        search = RUN.plan.search(wildcards.study)
        analyse(
            "rso.reports.replays:write", log, input, output, search=search, looks=params.looks
        )


rule verdicts:
    input:
        by_wildcards(lambda study: list(STUDY.replays(study).values())),
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        verdicts=report("results/studies/{study}/verdicts.csv", "../report/verdicts.rst", "Studies"),
        overall="results/studies/{study}/overall.csv",
    log:
        "logs/studies/{study}/verdicts.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        versus=by_wildcards(STUDY.versus),
        criteria=by_wildcards(STUDY.criteria),
    run:
        pairs = RUN.plan.pairs(wildcards.study)
        analyse(
            "rso.reports.verdicts:write",
            log,
            input,
            output,
            pairs=pairs,
            criteria=params.criteria,
        )


rule effects:
    input:
        unpack(by_wildcards(STUDY.verdicts)),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/effects", "Studies"),
    log:
        "logs/studies/{study}/effects.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.effects:write", log, input, output)


rule study_table:
    input:
        unpack(by_wildcards(STUDY.verdicts)),
        summary="results/studies/{study}/summary.csv",
        comparisons="results/studies/{study}/comparisons.csv",
    output:
        table="results/studies/{study}/table.tex",
    log:
        "logs/studies/{study}/study_table.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.table:write", log, input, output)


rule supplement:
    input:
        details("{study}"),
        by_wildcards(lambda study: STUDY.search(study).replace("summary.csv", "scores.csv")),
        summary="results/studies/{study}/summary.csv",
        search=by_wildcards(STUDY.search),
    output:
        supplement="results/studies/{study}/supplement.tex",
    log:
        "logs/studies/{study}/supplement.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        origin=by_wildcards(STUDY.origin),
    run:
        analyse("rso.reports.supplement:write", log, input, output, params)


rule gains:
    """Each method's gain against each key of the task that is swept."""
    input:
        summary="results/studies/{study}/summary.csv",
        verdicts="results/studies/{study}/verdicts.csv",
    output:
        **figure("results/studies/{study}/gains", "Studies"),
        gains="results/studies/{study}/gains.csv",
    log:
        "logs/studies/{study}/gains.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.gains:write", log, input, output)


rule aggregate:
    input:
        details("{study}"),
        by_wildcards(lambda study: STUDY.search(study).replace("summary.csv", "scores.csv")),
        search=by_wildcards(STUDY.search),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/aggregate", "Studies"),
        aggregate="results/studies/{study}/aggregate.csv",
    log:
        "logs/studies/{study}/aggregate.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        references=by_wildcards(lambda study: RUN.config.reference_scores),
    run:
        analyse("rso.reports.aggregate:write", log, input, output, params)


rule sensitivity:
    """A follow-up shows that of its search."""
    input:
        search=by_wildcards(STUDY.search),
    output:
        **figure("results/studies/{study}/sensitivity", "Studies"),
        sensitivity="results/studies/{study}/sensitivity.csv",
    log:
        "logs/studies/{study}/sensitivity.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.sensitivity:write", log, input, output)


rule tuning:
    input:
        search=by_wildcards(STUDY.search),
    output:
        tuning="results/studies/{study}/tuning.csv",
    log:
        "logs/studies/{study}/tuning.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.tuning:write", log, input, output)


rule study_report:
    input:
        details("{study}"),
        rules.study_table.output,
        rules.supplement.output,
        rules.tuning.output,
        unpack(by_wildcards(STUDY.inputs_of_page)),
        summary="results/studies/{study}/summary.csv",
        search=by_wildcards(STUDY.search),
        comparisons="results/studies/{study}/comparisons.csv",
        aggregate=rules.aggregate.output.aggregate,
        effects=rules.effects.output.png,
        profile=rules.aggregate.output.png,
        sensitivity=rules.sensitivity.output.png,
    output:
        page="results/studies/{study}/report.html",
    log:
        "logs/studies/{study}/report.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        tuning=by_wildcards(STUDY.tuning),
        origin=by_wildcards(STUDY.origin),
    run:
        function = "rso.reports.pages.study_page:write"
        analyse(function, log, input, output, params.tuning, origin=params.origin)
