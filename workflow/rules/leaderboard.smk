# Every operator against Bellman. The studies are in config/leaderboard.yaml.


rule leaderboard_check:
    output:
        table="results/leaderboard/exact/{operator}.csv",
    log:
        "logs/leaderboard/{operator}.log",
    priority: 1  # so that an operator that cannot run stops the run early
    localrule: True
    params:
        made_from=asking(lambda operator: entries.fingerprints(RUN.plan, operator)),
    run:
        operators = entries.operators(RUN.plan)[wildcards.operator]
        compute("rso.leaderboard.checks:write", log, output, operators=operators)


rule leaderboard_table:
    input:
        of_the_board("verdicts.csv"),
        summaries=of_the_board("summary.csv"),
        searches=asking(lambda: summaries(*entries.searches(RUN.config).values())),
        checks=asking(
            lambda: expand(
                rules.leaderboard_check.output.table, operator=entries.operators(RUN.plan)
            )
        ),
    output:
        table="results/leaderboard.csv",
    log:
        "logs/leaderboard_table.log",
    localrule: True
    resources:
        analysts=1,
    params:
        versus=asking(lambda: entries.versus(RUN.config)),
        names=asking(lambda: RUN.config.names),
    run:
        variations = entries.variations(RUN.plan)
        analyse(
            "rso.leaderboard.board:write", log, input, output, params, variations=variations
        )


rule leaderboard:
    """Tune every operator equally, and judge it against Bellman: in a table, with tiles, in DQN."""
    input:
        of_the_board("scores.csv"),
        of_the_board("table.tex"),
        summaries=of_the_board("summary.csv"),
        searches=asking(lambda: summaries(*entries.searches(RUN.config).values())),
        table="results/leaderboard.csv",
    output:
        **figure("results/leaderboard", "Leaderboard"),
        page="results/leaderboard.html",
        tex="results/leaderboard.tex",
        ranking="results/leaderboard/standings.csv",
        comparisons="results/leaderboard/questions.csv",
        text="results/leaderboard/answer.json",
    log:
        "logs/leaderboard.log",
    localrule: True
    resources:
        analysts=1,
    params:
        background=asking(lambda: entries.background(RUN.plan)),
    run:
        analyse("rso.leaderboard.page:write", log, input, output, params.background)


rule best_agent:
    """The best agents with tiles on MountainCar, within the paper's budget."""
    input:
        "results/studies/best_agent/report.html",
