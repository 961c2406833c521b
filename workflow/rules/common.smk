# What rules share: the run that they ask, and how they name their files.

from functools import partial

from rso.workflow import process

process.prepare()

from rso.reports.outputs import with_pdfs
from rso.workflow.internals import attach, caller, exit_on_error
from rso.workflow.study_rules import StudyRules

RUN = attach(workflow, config)
STUDY = StudyRules(RUN, workflow.overwrite_configfiles, workflow.config_settings.config)

# `compute` runs a function on the job's thread. `analyse` hands it to a second process, which
# does one thing at a time, so a rule that uses it must ask for `analysis_processes=1`.
compute, analyse = caller(), caller(RUN.analysis_process.do)
workflow.register_resource("analysis_processes", 1)


def by_wildcards(function):
    """An input or params function. If it refuses, the run ends with its message alone."""
    return exit_on_error()(lambda wildcards: function(**wildcards))


def inputs_of(method):
    """An input function, from a method of STUDY."""
    return by_wildcards(lambda **wildcards: method(**wildcards).inputs)


def files_in(folder, files, category):
    """An output's files. `snakemake --report` shows its figures, and tables that stand alone."""
    shown = [file for file in files if file.endswith(".png")]
    shown = shown or [file for file in files[:1] if file.endswith(".csv")]
    paths = {file: f"{folder}/{file}" for file in with_pdfs(files)}
    paths |= {file: report(paths[file], "../report/result.rst", category) for file in shown}
    return list(paths.values())
