# Every operator against Bellman, or one alone. The studies are in config/leaderboard.yaml.

from rso.leaderboard.roster import Roster, output_of


wildcard_constraints:
    operator=r"(?!(standings|questions)\.)[A-Za-z0-9][A-Za-z0-9_-]*",


rule leaderboard_check:
    output:
        table="results/leaderboard/exact/{operator}.csv",
    log:
        "logs/leaderboard/exact/{operator}.log",
    priority: 1  # so that an operator that cannot run stops the run early
    localrule: True
    params:
        forms=by_wildcards(lambda operator: list(Roster(RUN.plan).forms_of(operator))),
    run:
        operators = Roster(RUN.plan).forms_of(wildcards.operator).values()
        compute("rso.leaderboard.board:write_checks", log, output, operators=operators)


rule leaderboard:
    """Tune every operator equally, and judge it against Bellman: in a table, with tiles, in DQN."""
    input:
        inputs_of(STUDY.leaderboard),
    output:
        files_in("results", output_of().files, "Leaderboard"),
    log:
        "logs/leaderboard.log",
    localrule: True
    resources:
        analysis_processes=1,
    params:
        call=by_wildcards(STUDY.leaderboard),
    run:
        analyse(params.call.function, log, **RUN.arguments_of(params.call))


use rule leaderboard as operator_page with:
    output:
        files_in("results", output_of("{operator}").files, "Leaderboard"),
    log:
        "logs/leaderboard/{operator}.log",
