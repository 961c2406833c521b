"""`rso adopt`: keep superseded trials that today's code reproduces."""

from multiprocessing.pool import ThreadPool

from rso.commands.arguments import plans, studies_with_files
from rso.errors import RsoError
from rso.store import lock
from rso.store.adoption import adopt, superseded_trials
from rso.store.trial import Trial


def main(configfile: list[str], config: list[str]) -> int:
    given = plans(configfile, config)
    lock.take_turn(print)
    waiting: dict[str, list[Trial]] = {}
    faults = 0
    for plan, study in studies_with_files(given):
        try:
            for setting in plan.candidates(study):
                if setting.folder not in waiting:
                    waiting[setting.folder] = []
                    if trials := superseded_trials(setting):
                        plan.vet(setting)
                        waiting[setting.folder] = trials
        except RsoError as error:
            faults += 1
            print(f"Skipped the study {study}: {error}")
    kept = refused = 0
    with ThreadPool() as threads:  # unlike an executor's, its threads do not outlast a Ctrl-C
        for outcomes in threads.imap(
            lambda each: list(adopt(each)), filter(None, waiting.values())
        ):
            for setting, count, refusal in outcomes:
                kept, refused = (kept, refused + count) if refusal else (kept + count, refused)
                verdict = f"Refused {count}, as {refusal}" if refusal else f"Kept {count}"
                print(f"{verdict}: {setting.folder}", flush=True)
    print(
        f"Kept {kept:,} trials, and refused {refused:,}."
        if kept or refused
        else "Nothing is superseded."
    )
    return 1 if refused or faults else 0
