# What rules share: the run that they ask, and the names of a study's files.

from functools import cache
from pathlib import Path

from rso.workflow import process

process.prepare()

from rso.leaderboard.entries import Entries
from rso.papers.replication.published import Published
from rso.papers.tutorial.trajectory import read_episodes
from rso.workflow.internals import attach, caller, exit_on_error
from rso.workflow.study_rules import StudyRules

RUN = attach(workflow, config)
STUDY = StudyRules(RUN, workflow.overwrite_configfiles, workflow.config_settings.config)

# `compute` runs a function on the job's thread. `analyse` hands it to a second process, which
# does one thing at a time, so a rule that uses it must ask for `analysis_processes=1`.
compute, analyse = caller(), caller(RUN.analysis_process.do)
workflow.register_resource("analysis_processes", 1)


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


def by_wildcards(function):
    """An input or params function. If it refuses, the run ends with its message alone."""
    return exit_on_error()(lambda wildcards: function(**wildcards))


def data_file(name, read):
    """A file that users edit. It is read now, so that a fault in it stops the run before any job."""

    def checked(**wildcards):
        read(path := RUN.data_file(name))
        return path

    return by_wildcards(checked)


PUBLISHED = data_file("config/published.csv", Published)


@exit_on_error()
def unfinished_trials(wildcards):
    """What a study's trials of a round wait for. Without one in the path, those of its summary."""
    study, look = wildcards.study, int(wildcards.get("look", 0)) or None
    follow_ups = STUDY.choices_behind(study, look)
    RUN.backlog.wanted.add(study)
    decisions = [checkpoints.choose.get(study=each).output.chosen for each in follow_ups]
    if before := (look or STUDY.last_round(study)) - 1:
        decisions.append(checkpoints.look.get(study=study, look=before).output.next_seeds)
    return [*decisions, *RUN.unfinished(study, look)]


@cache
def board(operator=None):
    """The whole board, or the board of one operator."""
    return Entries(RUN.plan, operator)


def of_the_board(function):
    """An input or params function of the board that a rule's wildcards name."""
    return by_wildcards(lambda operator=None: function(board(operator)))


def of_its_studies(name):
    return of_the_board(
        lambda board: expand("results/studies/{study}/{name}", study=board.searches, name=name)
    )
