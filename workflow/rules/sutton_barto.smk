# Three figures of Sutton and Barto's book, beside values that others have found.

BOOK = ["book_cliff", "book_cliff_long", "book_bias", "book_tiles", "book_tiles_our_track"]
BOOK_FIGURES = ["cliff", "maximisation_bias", "mountain_car"]


rule sutton_barto:
    """Cliff walking, maximisation bias, and MountainCar with tiles."""
    input:
        details(*BOOK),
        summaries=summaries(*BOOK),
        outside=RUN.data_file("config/sutton_barto.csv"),
    output:
        pngs=expand("results/sutton_barto/{name}.png", name=BOOK_FIGURES),
        pdfs=expand("results/sutton_barto/{name}.pdf", name=BOOK_FIGURES),
        table="results/sutton_barto/values.csv",
        page="results/sutton_barto.html",
    log:
        "logs/sutton_barto.log",
    localrule: True
    resources:
        analysis_processes=1,
    run:
        trials = {study: RUN.plan.trials(study) for study in BOOK}
        analyse("rso.papers.sutton_barto.report:write", log, input, output, trials=trials)
