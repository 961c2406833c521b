# The replication's figures, tables and claims, and the report on them.

# The study behind each figure and table.
FIGURES = {"figure1": "defaults", "figure2": "decay", "figure3": "exploration"}
TABLES = {"table1": "defaults", "table2": "sweep", "table3": "sweep", "table4": "defaults"}
PAPER = study_files(["defaults", "decay", "exploration", "sweep"], "summary.csv")


rule figure:
    input:
        stamp("code"),
        summary=lambda wildcards: f"results/studies/{FIGURES[wildcards.name]}/summary.csv",
        yardsticks="results/yardsticks.csv",
    output:
        **figure("results/{name}", "Figures", caption="curves"),
    log:
        "logs/{name}.log",
    wildcard_constraints:
        name="|".join(FIGURES),
    priority: 1
    localrule: True
    run:
        call("rso.analysis.curves:write", log, input, output)


rule table:
    input:
        stamp("code"),
        summary=lambda wildcards: f"results/studies/{TABLES.get(wildcards.name, 'sweep')}/summary.csv",
        published=PUBLISHED,
    output:
        table=report("results/{name}.csv", "../report/table.rst", "Tables"),
    log:
        "logs/{name}.log",
    wildcard_constraints:
        name="|".join([*TABLES, "selection"]),
    priority: 1
    localrule: True
    run:
        call("rso.analysis.paper.tables:write", log, input, output, wildcards)


rule claims:
    input:
        stamp("code"),
        summaries=PAPER,
        published=PUBLISHED,
    output:
        table=report("results/claims.csv", "../report/claims.rst", "Tables"),
    log:
        "logs/claims.log",
    localrule: True
    run:
        call("rso.analysis.paper.claims:write", log, input, output)


rule latex:
    input:
        stamp("code"),
        tables=expand("results/{name}.csv", name=[*TABLES, "selection", "claims"]),
    output:
        fragments=expand("results/{name}.tex", name=TABLES),
        document="results/tables.tex",
    log:
        "logs/latex.log",
    localrule: True
    run:
        call("rso.analysis.paper.latex:write", log, input, output)


rule paper_report:
    input:
        stamp("code"),
        summaries=PAPER,
        figures=expand("results/{name}.png", name=FIGURES),
        tables=rules.latex.input.tables,
        worked=rules.orchard.output,
        yardsticks="results/yardsticks.csv",
    output:
        page="results/report.html",
    log:
        "logs/report.log",
    localrule: True
    run:
        call("rso.analysis.paper.report:write", log, input, output)
