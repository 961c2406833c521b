"""What is fixed before any score is seen: the looks, and the search that tunes each method."""

from collections.abc import Sequence
from typing import NamedTuple

USUAL_SEEDS = 80  # of a study with `versus`
SCREENING_SEEDS = 20  # a setting that wins no replayed search on these seeds gets no more


class Stage(NamedTuple):
    """One step of a search: run the settings on so many seeds, and keep the best by a measure."""

    seeds: int
    keep: int = 1
    by: str = "score"


class Candidate(NamedTuple):
    """A setting that a search may pick. Settings go by their `folder`."""

    scored: str  # what runs if it is picked, which a follow-up may have changed
    ranked: tuple[tuple[str, ...], ...]  # what each stage sees of it: one setting, or one per task

    @property
    def folders(self) -> list[str]:
        return [self.scored, *(folder for stage in self.ranked for folder in stage)]


Entry = tuple[Candidate, ...]  # one method on one task


class Search(NamedTuple):
    stages: Sequence[Stage]
    entries: Sequence[Entry]


def looks(seeds: int, max_seeds: int | None) -> list[int]:
    """List the numbers of seeds at which a verdict is tried.

    They only double, so that raising `max_seeds` adds looks and never moves one.
    """
    counts = [seeds]
    while 2 * counts[-1] <= (max_seeds or 0):
        counts.append(2 * counts[-1])
    return counts


def with_screening(looks: Sequence[int]) -> list[int]:
    """List the numbers of seeds after each round of a replayed search."""
    return sorted({*looks, min(SCREENING_SEEDS, looks[-1])})
