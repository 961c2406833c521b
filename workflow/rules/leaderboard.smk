# Every operator against Bellman, or one alone. The studies are in config/leaderboard.yaml.


wildcard_constraints:
    operator=r"(?!(standings|questions)\.)[A-Za-z0-9][A-Za-z0-9_-]*",


BESIDE_SUMMARIES = [of_its_studies(name) for name in ("scores.csv", "replays.csv", "table.tex")]
BOARD_STUDIES = {
    "summaries": of_its_studies("summary.csv"),
    "searches": of_the_board(lambda board: summaries(*board.searches.values())),
}


rule leaderboard_check:
    output:
        table="results/leaderboard/exact/{operator}.csv",
    log:
        "logs/leaderboard/exact/{operator}.log",
    priority: 1  # so that an operator that cannot run stops the run early
    localrule: True
    params:
        made_from=by_wildcards(lambda operator: board().fingerprints(operator)),
    run:
        operators = board().operators[wildcards.operator]
        compute("rso.leaderboard.checks:write", log, output, operators=operators)


rule leaderboard_table:
    input:
        of_its_studies("replays.csv"),
        **BOARD_STUDIES,
        checks=of_the_board(
            lambda board: expand(rules.leaderboard_check.output.table, operator=board.operators)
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
        versus=of_the_board(lambda board: board.versus),
        criteria=of_the_board(lambda board: {name: STUDY.criteria(name) for name in board.searches}),
        names=of_the_board(lambda board: RUN.config.names),
    run:
        variations = board(**wildcards).variations
        analyse(
            "rso.leaderboard.board:write", log, input, output, params, variations=variations
        )


rule leaderboard:
    """Tune every operator equally, and judge it against Bellman: in a table, with tiles, in DQN."""
    input:
        BESIDE_SUMMARIES,
        **BOARD_STUDIES,
        **rules.leaderboard_table.output,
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
        background=of_the_board(lambda board: board.background),
    run:
        analyse("rso.leaderboard.page:write", log, input, output, params.background)


use rule leaderboard_table as operator_table with:
    output:
        table="results/leaderboard/{operator}.csv",
        ranking="results/leaderboard/{operator}/standings.csv",
    log:
        "logs/leaderboard/{operator}/table.log",


use rule leaderboard as operator_page with:
    input:
        BESIDE_SUMMARIES,
        **BOARD_STUDIES,
        **rules.operator_table.output,
    output:
        **figure("results/leaderboard/{operator}/board", "Leaderboard", "leaderboard"),
        page="results/leaderboard/{operator}.html",
        tex="results/leaderboard/{operator}/board.tex",
        comparisons="results/leaderboard/{operator}/questions.csv",
        text="results/leaderboard/{operator}/answer.json",
    log:
        "logs/leaderboard/{operator}/page.log",


rule best_agent:
    """The best agents with tiles on MountainCar, within the paper's budget."""
    input:
        "results/studies/best_agent/report.html",
