# Every operator against Bellman. The studies are in config/leaderboard.yaml.


rule leaderboard_check:
    output:
        table="results/leaderboard/exact/{operator}.csv",
    log:
        "logs/leaderboard/{operator}.log",
    priority: 1  # so that an operator that cannot run stops the run early
    localrule: True
    params:
        made_from=by_wildcards(lambda operator: entries.fingerprints(RUN.plan, operator)),
    run:
        operators = entries.operators(RUN.plan)[wildcards.operator]
        compute("rso.leaderboard.checks:write", log, output, operators=operators)


rule leaderboard_table:
    input:
        of_the_board("replays.csv"),
        summaries=of_the_board("summary.csv"),
        searches=by_wildcards(lambda: summaries(*entries.searches(RUN.config).values())),
        checks=by_wildcards(
            lambda: expand(
                rules.leaderboard_check.output.table, operator=entries.operators(RUN.plan)
            )
        ),
    output:
        table="results/leaderboard.csv",
        ranking="results/leaderboard/standings.csv",
    log:
        "logs/leaderboard_table.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        versus=by_wildcards(lambda: entries.versus(RUN.config)),
        criteria=by_wildcards(
            lambda: {name: STUDY.criteria(name) for name in entries.searches(RUN.config)}
        ),
        names=by_wildcards(lambda: RUN.config.names),
    run:
        variations = entries.variations(RUN.plan)
        analyse(
            "rso.leaderboard.board:write", log, input, output, params, variations=variations
        )


rule leaderboard:
    """Tune every operator equally, and judge it against Bellman: in a table, with tiles, in DQN."""
    input:
        of_the_board("scores.csv"),
        of_the_board("replays.csv"),
        of_the_board("table.tex"),
        summaries=of_the_board("summary.csv"),
        searches=by_wildcards(lambda: summaries(*entries.searches(RUN.config).values())),
        table="results/leaderboard.csv",
        ranking="results/leaderboard/standings.csv",
    output:
        **figure("results/leaderboard", "Leaderboard"),
        page="results/leaderboard.html",
        tex="results/leaderboard.tex",
        comparisons="results/leaderboard/questions.csv",
        text="results/leaderboard/answer.json",
    log:
        "logs/leaderboard.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        background=by_wildcards(lambda: entries.background(RUN.plan)),
    run:
        analyse("rso.leaderboard.page:write", log, input, output, params.background)


rule best_agent:
    """The best agents with tiles on MountainCar, within the paper's budget."""
    input:
        "results/studies/best_agent/report.html",
