# The replication, the questions beyond it, and Sutton and Barto's figures.

from rso.papers.outputs import PAPER_OUTPUTS


rule theory:
    """The exact checks of every built-in operator."""
    output:
        table="results/theory.csv",
    log:
        "logs/theory.log",
    localrule: True
    run:
        compute("rso.operators.exact:write", log, output)


# A rule for each table, figure and page that rso/papers/outputs.py lists.
for name, entry in PAPER_OUTPUTS.items():

    rule:
        name:
            name
        input:
            inputs_of(partial(STUDY.paper_output, entry)),
        output:
            files_in("results", entry.files, "Papers"),
        log:
            f"logs/{name}.log",
        priority: 1 if entry.studies else 2  # while the first trials wait for the compiler
        localrule: True
        resources:
            analysis_processes=1,
        params:
            call=by_wildcards(partial(STUDY.paper_output, entry)),
        run:
            analyse(params.call.function, log, **RUN.arguments_of(params.call))
