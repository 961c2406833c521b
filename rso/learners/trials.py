"""Run the trials of one setting to their end, in batches. Nothing here changes a result."""

from collections.abc import Callable, Sequence

from rso.learners.batch import Batch, Result
from rso.learners.setting import Setting

Report = Callable[[float], None]  # is told now and then what share of training is done

_SECONDS_PER_CALL = 0.2  # Python can report progress, or take a Ctrl-C, only between calls


def run(setting: Setting, seeds: Sequence[int], report: Report | None = None) -> list[Result]:
    """Run a trial for each seed. An error is always one that a trial meets alone, too."""
    results: list[Result] = []
    for span in setting.batches(len(seeds)):
        try:
            results += finish(Batch(setting, seeds[span]), report)
        except Exception:
            if len(seeds[span]) == 1:
                raise
            # A lane that had finished may have met it, in an episode that is no part of its trial.
            results += [finish(Batch(setting, [seed]), report)[0] for seed in seeds[span]]
    return results


def finish(batch: Batch, report: Report | None = None) -> list[Result]:
    """Advance a batch until all its trials are over."""
    steps = max(1, int(_SECONDS_PER_CALL / batch.setting.seconds_per_step / len(batch.log)))
    try:
        while not batch.is_finished:
            batch.advance(steps)
            if report:
                report(batch.lanes["first_progress"].min())
    finally:
        results = batch.close()
    return results


def compile_for(setting: Setting) -> None:
    Batch(setting, [0]).close()
