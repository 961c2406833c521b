# The questions that the paper left open. Each is a module of rso.papers.extended.

KNOBS = ["alpha", "schedule", "gamma", "epsilon", "bins", "initial_q", "budget"]
SWITCHES = ["gap_term", "exploration", "cells", "initial_q", "terminal", "textbook"]

# The studies behind each question.
QUESTIONS = {
    "tuning": ["sweep", "tuning", "tuning_shortlist", "tuned"],
    "claims": ["open_claims"],
    "audit": ["audit", *expand("audit_{switch}", switch=SWITCHES)],
    "original": ["original_search", "original_candidates"],
    "epsilon": ["sensitivity_epsilon"],
    "beta": ["beta_mean", "beta_spread"],
    "sensitivity": expand("sensitivity_{knob}", knob=KNOBS),
    "environments": ["environments"],
    "theory": [],
    "planes": ["planes"],
    "reinforce": ["reinforce", "reinforce_confirmed"],
}
OTHER_TABLES = {
    "claims": ["results/claims.csv"],
    "theory": ["results/theory.csv"],
}
EXTENDED = list(dict.fromkeys(study for studies in QUESTIONS.values() for study in studies))


rule question:
    input:
        lambda wildcards: details(*QUESTIONS[wildcards.name]),
        summaries=lambda wildcards: summaries(*QUESTIONS[wildcards.name]),
        published=PUBLISHED,
        yardsticks="results/yardsticks.csv",
        tables=lambda wildcards: OTHER_TABLES.get(wildcards.name, []),
    output:
        **figure("results/extended/{name}", "Extended", caption="question"),
        table="results/extended/{name}.csv",
        text="results/extended/{name}.json",
    log:
        "logs/extended/{name}.log",
    wildcard_constraints:
        name="|".join(QUESTIONS),
    localrule: True
    resources:
        analysis_processes=1,
    params:
        looks=by_wildcards(lambda name: RUN.config.looks("open_claims") if name == "claims" else []),
    run:
        settings = STUDY.settings(*QUESTIONS[wildcards.name])
        function = "rso.papers.extended.answer:write"
        analyse(function, log, input, output, wildcards, params, settings=settings)


rule tuned:
    input:
        summary="results/studies/tuned/summary.csv",
    output:
        table="results/tuned.csv",
    log:
        "logs/tuned.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.extended.tuning:write_winners", log, input, output)


rule extended_report:
    input:
        details(*EXTENDED),
        summaries=summaries(*EXTENDED),
        answers=expand("results/extended/{name}.json", name=QUESTIONS),
        figures=expand("results/extended/{name}.png", name=QUESTIONS),
    output:
        page="results/extended.html",
    log:
        "logs/extended.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.extended.answer:write_report", log, input, output)
