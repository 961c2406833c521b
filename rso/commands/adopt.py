"""`rso adopt`: renew a folder's copies of rso's files, and keep the trials that still hold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from rso.commands.arguments import check_study_folder, plans, possible_files, studies_with_files
from rso.commands.clean import stored_folders
from rso.errors import RsoError
from rso.storage import lock
from rso.storage.adoption import Survey, adopt, replay, samples, survey, trials_of
from rso.storage.trial import Stored, Trial
from rso.studies.plan import Plan
from rso.studies.vetting import Vetter
from rso.workflow import config_files

_MOST_LISTED = 50  # settings. Past that, only the refused are.


def main(configfile: list[str], config: list[str]) -> int:
    check_study_folder()
    lock.acquire(print)
    for line in config_files.renew(Path()):
        print(line)
    given = plans(configfile, config)
    surveys: dict[str, Survey] = {}
    faults, vetter, stored = 0, Vetter(), stored_folders()
    for plan, study in studies_with_files(given):
        try:
            for siblings in _by_folder(plan, study, stored):
                if siblings and siblings[0].folder not in surveys:
                    found = survey(siblings)
                    for setting in siblings[0].settings if found.superseded else ():
                        vetter.vet(setting)
                    surveys[found.folder] = found
        except RsoError as error:
            faults += 1
            print(f"Skipped the study {study}: {error}")
    if not (waiting := [found for found in surveys.values() if found.superseded]):
        print("Nothing is superseded.")
        return 1 if faults else 0

    print(f"Replaying a few seeds of each superseded setting ({len(waiting):,}).", flush=True)
    with ThreadPool() as threads:  # unlike an executor's, its threads do not outlast a Ctrl-C
        threads.starmap(replay, samples(waiting), chunksize=1)
    kept = refused = 0
    for folder, count, refusal in adopt(list(surveys.values())):
        if refusal:
            refused += count
            print(f"Refused {count}, as {refusal}: {folder}")
        else:
            kept += count
            if len(waiting) <= _MOST_LISTED:
                print(f"Kept {count}: {folder}")
    print(f"Kept {kept:,} trials, and refused {refused:,}.")
    return 1 if refused or faults else 0


def _by_folder(plan: Plan, study: str, stored: set[str]) -> Iterator[Sequence[Stored]]:
    """Yield all trials of each of a study's settings, and all searches of each of its tuners."""
    settings = {setting.folder: setting for setting in plan.candidates(study)}
    searches: dict[str, dict[int, Stored]] = defaultdict(dict)
    for each in possible_files(plan, study, stored) if plan.config.studies[study].is_tuned else ():
        if isinstance(each, Trial):
            settings[each.folder] = each.setting
        else:
            searches[each.folder][each.seed] = each
    yield from (list(siblings.values()) for siblings in searches.values())
    yield from (trials_of(each) for folder, each in settings.items() if folder.lower() in stored)
