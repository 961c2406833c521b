"""Work out the inputs of jobs that wait on checkpoints, in place of Snakemake's own method.

Snakemake looks again only at the jobs that were waiting when a checkpoint ended. A job that joins
later, as in a resumed run, then never learns its inputs. It also trusts a checkpoint's old output
before it knows whether that checkpoint must run again.
"""

from collections.abc import Iterable
from typing import Any


def awaited_by(job: Any) -> set[str]:
    """Give the outputs of checkpoints that stand in for a job's inputs until those are known."""
    return {file for file in job.input if file.flags.get("checkpoint_target")}


async def resolve(dag: Any, finished: Iterable[Any] | None) -> bool:
    """Update jobs until none waits on a checkpoint that is done. Tell whether any was updated.

    `finished` are the jobs that have just ended, or None while the DAG is first built.
    """
    ended = [job for job in finished or () if job.is_checkpoint]
    if finished is not None and not ended:
        return False
    created = dag.workflow.checkpoints.created_output
    due = [job for checkpoint in ended for job in dag.depending[checkpoint]]
    updated = False
    while True:
        created.update(dag._evicted_checkpoint_outputs, await _final_outputs(dag))
        due += [job for job in dag.jobs if not created.isdisjoint(awaited_by(job))]
        if not due:
            return updated
        for job in dict.fromkeys(due):
            await dag.replace_job(job, await job.updated(), recursive=False)
        dag.set_until_jobs()
        dag.delete_omitfrom_jobs()
        await dag.postprocess_after_update()
        due, updated = [], True


async def _final_outputs(dag: Any) -> set[str]:
    """The outputs of the checkpoints that are done, and that no waiting job can outdate."""
    done = [job for job in dag.jobs if job.is_checkpoint and await _is_done(dag, job)]
    outputs = {file for job in done for file in job.output}
    waiting = [job for job in dag.jobs if not outputs.isdisjoint(awaited_by(job))]
    in_doubt = set(dag.bfs(dag.depending, *waiting))
    return {file for job in done if job not in in_doubt for file in job.output}


async def _is_done(dag: Any, job: Any) -> bool:
    if dag.finished(job):
        return True
    return not dag.needrun(job) and all([await file.exists() for file in job.output])
