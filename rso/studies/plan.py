"""Each study's trials and searches, worked out only when a target needs that study."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rso.environments.task import Task
from rso.errors import RsoError, suggestion
from rso.learners.setting import Setting, folder_name
from rso.operators.catalog import ALL
from rso.storage.trial import Stored, Trial, code_of
from rso.studies.config import MAX_SEARCHES, Config
from rso.studies.contests import Contest, FollowUp, over_a_grid, over_ranges, pairs
from rso.studies.expansion import Expansion
from rso.studies.points import Point, distinct, drawn, task_of
from rso.tuning.search import Search
from rso.tuning.tuner import MAX_RUNS, scoring_seeds

MAX_SEARCHED = 5_000_000  # the runs of all of one study's searches
# What is raised if trials are asked for while an earlier job's output is missing or outdated.
UNDECIDED = (RsoError, OSError, LookupError, ValueError)

_GOING_ON = 0.5  # the share of a round's settings that usually get the next round's seeds


class Row(NamedTuple):
    """The trials behind one row of a study's summary.

    In a tuned study they are the fresh runs of each search's winner in turn, and `setting` is the
    most typical of those winners.
    """

    setting: Setting
    folder: str  # which names the row in every table
    task: str
    trials: list[Trial]
    contest: Contest | None = None
    searches: Sequence[Search] = ()
    winning_draws: Sequence[int] = ()  # one for each search


class Work(NamedTuple):
    """Trials or searches that a study needs, once the work before them is done."""

    list: Callable[[], Sequence[Stored]]
    most: Mapping[Stored, float]  # examples, each with the number that it can stand for
    chance: float = 1.0  # the share of that to expect


def directory_of(study: str, look: int | str | None = None) -> str:
    """Name the folder of a study's outputs, or of those after one of its rounds."""
    return f"results/studies/{study}" + (f"/looks/{look}" if look else "")


@contextmanager
def _about(study: str) -> Iterator[None]:
    """Name the study in a refusal, unless one that it follows up is named already."""
    try:
        yield
    except RsoError as error:
        prefix = "" if str(error).startswith("studies.") else f"studies.{study}: "
        raise RsoError(f"{prefix}{error}") from None


@dataclass
class Plan:
    expansion: Expansion
    _points: dict[str, list[Point]] = field(default_factory=dict)
    _candidates: dict[str, list[Setting]] = field(default_factory=dict)
    _contests: dict[str, list[Contest]] = field(default_factory=dict)
    _by_folder: dict[str, Setting] = field(default_factory=dict)
    _winners: dict[tuple[int, object], Setting] = field(default_factory=dict)

    @property
    def config(self) -> Config:
        return self.expansion.config

    # Settings

    def points(self, study: str) -> list[Point]:
        """List a study's whole grid, before anything is drawn or chosen from it."""
        if study not in self.config.studies:
            raise RsoError(
                f"there is no study {study!r} in the config (is --configfile missing?); "
                + suggestion(study, self.config.studies)
            )
        if study not in self._points:
            with _about(study):
                self._points[study] = (
                    self.expansion.changed(study, self.offered(study))
                    if self.config.studies[study].parent
                    else self.expansion.points(study)
                )
                self.config.check(study)
        return self._points[study]

    def offered(self, study: str) -> list[Point]:
        """List the points of its parent that a follow-up may choose from."""
        parent = str(self.config.studies[study].parent)
        if self.config.studies[parent].tune:
            raise RsoError(f"{parent} has `tune`, so it has no grid to choose from")
        self.candidates(parent)
        return self.expansion.narrowed(study, self.points(parent))

    def candidates(self, study: str) -> list[Setting]:
        """List a study's settings: all that a follow-up may have, and examples of a range's."""
        if study in self._candidates:
            return self._candidates[study]
        points, own = self.points(study), self.config.studies[study]
        with _about(study):
            settings = distinct(drawn(points, own.search) if own.search else points)
            if own.tune:
                settings = list(
                    {c.example.folder: c.example for c in self.contests(study)}.values()
                )
            elif not own.parent:
                self.expansion.check_size(study, len(settings))
            for setting in settings:
                if code_of(self._by_folder.setdefault(setting.folder, setting)) != code_of(setting):
                    raise RsoError(
                        f"{setting.description} names other files than it does in another study "
                        "of this run. Rename one of the files."
                    )
        return self._candidates.setdefault(study, settings)

    def settings(self, study: str) -> list[Setting]:
        """List the settings of a study that is not tuned. A follow-up must have chosen them."""
        candidates = self.candidates(study)
        if not (choice := self._chosen_behind(study)):
            return candidates
        chosen = {row["folder"] for row in _read(choice)}
        points = (p for p in self.points(study) if p.parent and p.parent.setting.folder in chosen)
        with _about(study):
            self.expansion.check_size(study, len(settings := distinct(points)))
        return settings

    def narrowed_to(self, study: str, operator: str) -> str:
        """Add a copy of a tuned study that has only this operator and its baseline.

        The studies that it goes back to are copied too, so that it needs no other operator's
        trials. Give the copy's name.
        """
        studies, line = self.config.studies, self.tuning_line(study)
        kept = {operator, *(studies[study].versus or ())}
        for parent, name in pairwise(["", *line]):
            changes = {"best_of": f"{parent}.{operator}", "operator": [ALL]} if parent else {}
            studies[f"{name}.{operator}"] = studies[name].model_copy(update=changes)
            self._points[f"{name}.{operator}"] = [
                point for point in self.points(name) if point.setting.keys.get("operator") in kept
            ]
        return f"{study}.{operator}"

    # Tuning

    def tuning_line(self, study: str) -> list[str]:
        """List the studies that `best_of` leads through, from the grid to this one."""
        line = [study]
        while parent := self.config.studies[line[0]].best_of:
            line.insert(0, parent)
        return line

    def contests(self, study: str) -> list[Contest]:
        """List a tuned study's methods on their tasks, each with its tuner."""
        if study in self._contests:
            return self._contests[study]
        points, own = self.points(study), self.config.studies[study]
        budgets, searches = self.config.swept_budgets(study), self.config.searches(study)[-1]
        with _about(study):
            if own.tune:
                contests = over_ranges(own, points, budgets)
            else:
                draws = self.config.studies[self.tuning_line(study)[0]].search
                contests = over_a_grid(self._follow_ups(study), draws, points, budgets)
            runs = [each.tuner.count_runs(each.budget) for each in contests]
            if max(runs) > MAX_RUNS or searches * sum(runs) > MAX_SEARCHED:
                raise RsoError(
                    f"its searches take {searches * sum(runs):,} runs, and {max(runs):,} in one. "
                    f"The limits are {MAX_SEARCHED:,} and {MAX_RUNS:,}. Make each search smaller."
                )
            if searches > MAX_SEARCHES:
                raise RsoError(
                    f"max_seeds makes {searches:,} searches; the limit is {MAX_SEARCHES:,}"
                )
            self.expansion.check_size(study, len(contests))
        if self._chosen_behind(study):  # and that choice may yet change
            return contests
        return self._contests.setdefault(study, contests)

    def _follow_ups(self, study: str) -> list[FollowUp]:
        follow_ups = [
            FollowUp(
                self.config.stage(child), self.offered(child), self.config.swept_budgets(parent)
            )
            for parent, child in pairwise(self.tuning_line(study))
        ]
        if (chosen := self._chosen_behind(study)) and Path(chosen).exists():
            kept = {setting.folder for setting in self.settings(self.tuning_line(study)[0])}
            points = [point for point in follow_ups[0].points if point.setting.folder in kept]
            follow_ups[0] = follow_ups[0]._replace(points=points or follow_ups[0].points)
        return follow_ups

    def _chosen_behind(self, study: str) -> str | None:
        """Name the file with the settings that a study runs or searches, if some job picks them."""
        first = self.tuning_line(study)[0] if self.config.studies[study].is_tuned else study
        return f"{directory_of(first)}/chosen.csv" if self.config.studies[first].parent else None

    # What a study runs

    def check(self, study: str) -> None:
        """Refuse a study whose settings `versus` cannot pair, before any trial runs."""
        settings, own = self.candidates(study), self.config.studies[study]
        tasks = [task_of(each, self.config.swept_budgets(study)) for each in settings]
        if own.is_tuned:
            contests = self.contests(study)
            settings, tasks = [c.example for c in contests], [c.task for c in contests]
        if own.versus and (own.is_tuned or not own.parent):
            rows = zip(settings, tasks, strict=True)
            with _about(study):
                pairs([s.keys | {"folder": s.folder, "task": task} for s, task in rows], own.versus)

    def decisions_behind(self, study: str, look: int) -> list[str]:
        """Name the files that decide which trials a study has in a round, counted from 1."""
        seeds = f"{directory_of(study, look - 1)}/next.csv" if look > 1 else None
        return list(filter(None, [self._chosen_behind(study), seeds]))

    def work(self, study: str, look: int) -> list[Work]:
        """List what a round needs: any searches, and then its trials."""
        config, own, is_short = self.config, self.config.studies[study], self.config.is_short(study)
        earlier, seeds = [0, *config.looks(study)][look - 1 : look + 1]
        chance = _GOING_ON ** (look - 1)

        def trials() -> list[Trial]:
            return [trial for row in self.rows(study, look) for trial in row.trials]

        if not own.is_tuned:
            settings, budgets = self.candidates(study), config.swept_budgets(study)
            rivals = Counter(_contest_of(each, budgets) for each in settings)
            most: dict[Stored, float] = {}
            for each in settings:
                share = min(1, own.keep / rivals[_contest_of(each, budgets)]) if own.parent else 1
                most[Trial.of(each, 0, is_short)] = share * (seeds - earlier)
            return [Work(trials, most, chance)]
        before, searches = [0, *config.searches(study)][look - 1 : look + 1]
        of_searches: dict[Stored, float] = {}
        of_trials: Counter[Stored] = Counter()
        for contest in self.contests(study):
            of_searches[Search.of(contest.tuner, 0, *own.budgets)] = searches - before
            of_trials[Trial.of(contest.example, 0, is_short)] += seeds - earlier
        return [
            Work(partial(self.searches, study, look), of_searches, chance),
            Work(trials, of_trials, chance),
        ]

    def searches(self, study: str, look: int) -> list[Search]:
        by_contest = self._searches(study, look)
        return list(dict.fromkeys(search for each in by_contest for search in each))

    def rows(self, study: str, look: int | None = None) -> list[Row]:
        """List the trials behind each row of the summary, after a round or at the end."""
        config, is_short = self.config, self.config.is_short(study)
        look = look or len(config.looks(study))
        if config.studies[study].is_tuned:
            by_contest = zip(self.contests(study), self._searches(study, look), strict=True)
            return [self._tuned_row(study, contest, searches) for contest, searches in by_contest]
        seeds, counts = config.possible_seeds(study), self._seeds_by_row(study, look)
        budgets, rows = config.swept_budgets(study), []
        for setting in self.settings(study):
            folder, code = setting.folder, code_of(setting)
            own = seeds[: counts.get(folder, config.looks(study)[0])]
            trials = [Trial(setting, folder, code, seed, is_short) for seed in own]
            rows.append(Row(setting, folder, task_of(setting, budgets), trials))
        return rows

    def _seeds_by_row(self, study: str, look: int) -> dict[str, int]:
        decided = _read(self.decisions_behind(study, look)[-1]) if look > 1 else []
        return {row["folder"]: int(row["seeds"]) for row in decided}

    def _first_searches(self, study: str, contest: Contest, count: int) -> list[Search]:
        budgets = self.config.studies[study].budgets
        return [Search.of(contest.tuner, index, *budgets) for index in range(count)]

    def _searches(self, study: str, look: int) -> Iterator[list[Search]]:
        """Yield each contest's searches, up to a round."""
        first, runs = self.config.searches(study)[0], self.config.runs_of_a_winner(study)
        seeds = self._seeds_by_row(study, look)
        for contest in self.contests(study):
            searches = self._first_searches(study, contest, first)
            if seeds and (more := seeds.get(self._tuned_row(study, contest, searches).folder)):
                searches = self._first_searches(study, contest, more // runs)
            yield searches

    def _tuned_row(self, study: str, contest: Contest, searches: Sequence[Search]) -> Row:
        config = self.config
        draws, winners = zip(*(search.winner(contest.budget) for search in searches), strict=True)
        trials = [
            Trial.of(self.setting_of(contest, winner), seed, config.is_short(study))
            for search, winner in zip(searches, winners, strict=True)
            for seed in scoring_seeds(search.seed, config.runs_of_a_winner(study))
        ]
        # Of the first round's winners, so that the row keeps its name in later rounds.
        typical = contest.tuner.most_typical(winners[: config.searches(study)[0]])
        setting = self.setting_of(contest, typical)
        budget = f"@{contest.budget}" if len(config.studies[study].budgets) > 1 else ""
        return Row(setting, setting.folder + budget, contest.task, trials, contest, searches, draws)

    def setting_of(self, contest: Contest, winner: tuple[float, ...]) -> Setting:
        """Make a winner's setting once, since every rule asks for it again."""
        if isinstance(contest.settings, Mapping):
            return contest.settings[winner]
        if (key := (id(contest.settings), winner)) not in self._winners:
            self._winners[key] = contest.settings[winner]
        return self._winners[key]

    # Where its files lie

    def environment_folders(self, study: str) -> set[str]:
        """Say where a study's trials lie, in lower case. Nothing is loaded, so this cannot fail."""
        grids = self.config.studies[self.config.ancestry(study)[-1]].grids
        usual = [Task.declared()["environment"].default]
        return {folder_name(id).lower() for grid in grids for id in grid.get("environment", usual)}

    def trial(self, folder: str, seed: int | str) -> Trial:
        """Return the full trial that a path names."""
        for study in reversed(self.config.studies):  # a user's studies come last
            if folder in self._by_folder:
                break
            try:
                self.candidates(study)
            except RsoError:
                continue  # a study that cannot run here is not the one we are looking for
        if folder not in self._by_folder:
            raise RsoError(f"no study in the config has the setting {folder}")
        return Trial.of(self._by_folder[folder], int(seed))


def _contest_of(setting: Setting, budgets: Sequence[str]) -> tuple[object, ...]:
    return setting.keys.get("operator"), setting.learner.name, task_of(setting, budgets)


def _read(decision: str) -> list[dict[str, str]]:
    """Read what an earlier job decided: a follow-up's settings, or a round's seeds."""
    with Path(decision).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
