# What rules share: the run that they ask, and the names of a study's files.

from pathlib import Path

from rso.workflow import process

process.prepare()

from rso.leaderboard import entries
from rso.workflow.internals import attach, caller, refusing

RUN = attach(workflow, config)
PUBLISHED = RUN.data_file("config/published.csv")

# `compute` runs a function on the job's thread. `analyse` hands it to a second process, which
# does one thing at a time, so a rule that uses it must ask for `analysts=1`.
compute, analyse = caller(), caller(RUN.analyst.do)
workflow.register_resource("analysts", 1)


def summaries(*studies):
    return expand("results/studies/{study}/summary.csv", study=studies)


def details(*studies):
    """The files that analysis finds beside a summary."""
    names = ["scores", "curves", "curves_by_steps"]
    return expand("results/studies/{study}/{name}.csv", study=studies, name=names)


def figure(stem, category, caption=None):
    """A figure's outputs: a PNG, which `snakemake --report` shows with its caption, and a PDF."""
    caption = f"../report/{caption or Path(stem).name}.rst"
    return {"png": report(f"{stem}.png", caption, category), "pdf": f"{stem}.pdf"}


def asking(question):
    """A function of a rule's wildcards. It may refuse, and then the run ends with its message."""
    return refusing()(lambda wildcards: question(**wildcards))


def of_the_board(name):
    """A file of each study on the leaderboard."""
    return asking(
        lambda: [f"results/studies/{study}/{name}" for study in entries.searches(RUN.config)]
    )


@refusing()
def unfinished_trials(wildcards):
    """What a study's trials wait for at a look. Without one in the path, it is the last."""
    study = wildcards.study
    decisions = list(checkpoints.choose.get(study=study).output) if RUN.parent(study) else []
    look = int(wildcards.get("look", RUN.last_look(study)))
    if look > 1:
        decisions.append(checkpoints.look.get(study=study, look=look - 1).output.next_seeds)
    return [*decisions, *RUN.unfinished(study, look)]
