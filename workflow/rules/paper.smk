# The replication's figures, tables and claims, and the report on them.

# The study behind each figure and table.
FIGURES = {"figure1": "defaults", "figure2": "decay", "figure3": "exploration"}
TABLES = {"table1": "defaults", "table2": "sweep", "table3": "sweep", "table4": "defaults"}
STUDY_OF_TABLE = TABLES | {"selection": "sweep"}
PAPER = ["defaults", "sweep", "decay", "exploration"]  # in running order, with little to draw last


rule figure:
    input:
        lambda wildcards: details(FIGURES[wildcards.name]),
        summary=lambda wildcards: summaries(FIGURES[wildcards.name])[0],
        yardsticks="results/yardsticks.csv",
    output:
        **figure("results/{name}", "Figures", caption="curves"),
    log:
        "logs/{name}.log",
    wildcard_constraints:
        name="|".join(FIGURES),
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.reports.curves:write", log, input, output)


rule table:
    input:
        lambda wildcards: details(STUDY_OF_TABLE[wildcards.name]),
        summary=lambda wildcards: summaries(STUDY_OF_TABLE[wildcards.name])[0],
        published=PUBLISHED,
    output:
        table=report("results/{name}.csv", "../report/table.rst", "Tables"),
    log:
        "logs/{name}.log",
    wildcard_constraints:
        name="|".join(STUDY_OF_TABLE),
    priority: 1
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.replication.tables:write", log, input, output, wildcards)


rule claims:
    input:
        details(*PAPER),
        summaries=summaries(*PAPER),
        published=PUBLISHED,
    output:
        table=report("results/claims.csv", "../report/claims.rst", "Tables"),
    log:
        "logs/claims.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.replication.judging:write", log, input, output)


rule claims_figure:
    input:
        claims="results/claims.csv",
    output:
        **figure("results/claims", "Figures"),
    log:
        "logs/claims_figure.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.replication.answer:write_picture", log, input, output)


rule latex:
    input:
        tables=expand("results/{name}.csv", name=[*STUDY_OF_TABLE, "claims"]),
    output:
        fragments=expand("results/{name}.tex", name=TABLES),
        document="results/tables.tex",
    log:
        "logs/latex.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.replication.latex:write", log, input, output)


rule paper_report:
    input:
        details(*PAPER),
        summaries=summaries(*PAPER),
        figures=expand("results/{name}.png", name=[*FIGURES, "claims"]),
        tables=rules.latex.input.tables,
        worked=rules.orchard.output,
        yardsticks="results/yardsticks.csv",
    output:
        page="results/report.html",
    log:
        "logs/report.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        analyse("rso.papers.replication.report:write", log, input, output)
