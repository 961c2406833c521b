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
        analysts=1,
    params:
        trials_of="{study}",
        scale=asking(lambda study, look: RUN.config.scale),
    run:
        trials = RUN.finished(wildcards.study, int(wildcards.look))
        function = "rso.reports.summary:write_scores"
        analyse(function, log, output, trials=trials, scale=params.scale, names={})


checkpoint look:
    """How many seeds each setting gets in the next round."""
    input:
        rules.scores_so_far.output.scores,
        unpack(asking(lambda study, look: RUN.inputs_of_referee(study))),
        summary=rules.scores_so_far.output.summary,
    output:
        next_seeds="results/studies/{study}/looks/{look}/next.csv",
    log:
        "logs/studies/{study}/look{look}.log",
    localrule: True
    resources:
        analysts=1,
    params:
        referee=asking(lambda study, look: RUN.referee(study)),
    run:
        function, arguments = params.referee
        analyse(function, log, input, output, **arguments, **RUN.pairs(wildcards.study))


rule verdicts:
    input:
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        verdicts=report("results/studies/{study}/verdicts.csv", "../report/verdicts.rst", "Studies"),
    log:
        "logs/studies/{study}/verdicts.log",
    localrule: True
    resources:
        analysts=1,
    params:
        terms=asking(RUN.terms),
    run:
        pairs = RUN.pairs(wildcards.study)
        analyse("rso.reports.verdicts:write", log, input, output, params.terms, pairs)


rule effects:
    input:
        unpack(asking(RUN.verdicts)),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/effects", "Studies"),
    log:
        "logs/studies/{study}/effects.log",
    localrule: True
    resources:
        analysts=1,
    run:
        analyse("rso.reports.effects:write", log, input, output)


rule study_table:
    input:
        unpack(asking(RUN.verdicts)),
        summary="results/studies/{study}/summary.csv",
    output:
        table="results/studies/{study}/table.tex",
    log:
        "logs/studies/{study}/study_table.log",
    localrule: True
    resources:
        analysts=1,
    run:
        analyse("rso.reports.latex:write", log, input, output)


rule aggregate:
    input:
        details("{study}"),
        summary="results/studies/{study}/summary.csv",
    output:
        **figure("results/studies/{study}/aggregate", "Studies"),
        aggregate="results/studies/{study}/aggregate.csv",
    log:
        "logs/studies/{study}/aggregate.log",
    localrule: True
    resources:
        analysts=1,
    params:
        references=asking(lambda study: RUN.config.reference_scores),
    run:
        analyse("rso.reports.aggregate:write", log, input, output, params)


rule sensitivity:
    """A follow-up shows that of its search."""
    input:
        search=asking(RUN.search),
    output:
        **figure("results/studies/{study}/sensitivity", "Studies"),
        sensitivity="results/studies/{study}/sensitivity.csv",
    log:
        "logs/studies/{study}/sensitivity.log",
    localrule: True
    resources:
        analysts=1,
    run:
        analyse("rso.reports.sensitivity:write", log, input, output)


rule tuning:
    input:
        search=asking(RUN.search),
    output:
        tuning="results/studies/{study}/tuning.csv",
    log:
        "logs/studies/{study}/tuning.log",
    localrule: True
    resources:
        analysts=1,
    run:
        analyse("rso.reports.tuning:write", log, input, output)


rule study_report:
    input:
        details("{study}"),
        rules.study_table.output,
        unpack(asking(RUN.verdicts)),
        summary="results/studies/{study}/summary.csv",
        search=asking(RUN.search),
        comparisons="results/studies/{study}/comparisons.csv",
        aggregate=rules.aggregate.output.aggregate,
        tuning=rules.tuning.output.tuning,
        effects=rules.effects.output.png,
        curves=asking(RUN.fairest_curves),
        profile=rules.aggregate.output.png,
        sensitivity=rules.sensitivity.output.png,
    output:
        page="results/studies/{study}/report.html",
    log:
        "logs/studies/{study}/report.log",
    localrule: True
    resources:
        analysts=1,
    params:
        history=asking(RUN.history),
    run:
        analyse("rso.reports.pages.study_page:write", log, input, output, params.history)
