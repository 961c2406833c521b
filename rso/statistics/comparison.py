"""A comparison of two methods, and the evidence that their runs give. docs/method.md explains it.

The main measure is the win chance: the probability that a run of ours beats a run of theirs, with
ties as half. It is also called the probability of improvement. Higher is better throughout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from rso.statistics.estimates import ROUNDING, PublishedMean, Runs, Statistic, weighted_sum

USUAL_MARGIN = 0.02  # of the baseline's score
_UNKNOWN = Statistic(np.nan, np.array([np.nan]), 1)


class Evidence(NamedTuple):
    """What one look at a comparison shows, or at the average of several."""

    seeds: int  # of the side that has fewer
    groups: int  # of independent runs. They are fewer than the seeds where searches are repeated.
    z: float  # how many standard errors ours is ahead
    mean_sign: float  # 1 if our mean is the higher, and −1 if theirs is
    z_equivalence: float = -np.inf  # the lesser z of the two sides, when each gets a head start
    lead: Statistic = _UNKNOWN  # the win chance less a half
    error: float = np.nan  # of the lead, if the true lead were zero
    gain: Statistic = _UNKNOWN  # our mean less theirs
    percent: Statistic = (
        _UNKNOWN  # the gain in percent of the larger mean, where that has a meaning
    )
    standardised_gain: float = np.nan  # in standard deviations of all the runs of both
    margin: float = np.nan
    floor: float = np.nan  # what a diverged run counted as in the means
    diverged: tuple[float, float] = (0, 0)  # the share of our runs, and of theirs
    is_paired: bool = False


@dataclass(frozen=True, eq=False)
class Comparison:
    """The question whether our runs beat theirs.

    Attributes:
        margin: The difference in score that counts as none. By default, 2% of their mean.
        looks: The numbers of groups at which it is judged. By default, once, on all that there are.
    """

    ours: Runs
    theirs: Runs | PublishedMean
    margin: float | None = None
    looks: Sequence[int] = ()

    @property
    def sides(self) -> list[Runs]:
        return [side for side in (self.ours, self.theirs) if isinstance(side, Runs)]

    @property
    def folders(self) -> list[str]:
        """The settings that need more seeds, for there to be another look."""
        return [folder for side in self.sides for folder in side.folders]

    @cached_property
    def history(self) -> list[Evidence]:
        """The evidence at each look that both sides have reached."""
        groups = [side.groups for side in self.sides]
        reached = [seeds for seeds in self.looks if seeds <= min(groups)] or [max(groups)]
        if isinstance(theirs := self.theirs, PublishedMean):
            return [_against_published(self.ours.first(seeds), theirs) for seeds in reached]
        return [_evidence(self.ours.first(n), theirs.first(n), self.margin) for n in reached]


@dataclass(frozen=True, eq=False)
class Overall:
    """The question whether our runs beat theirs on average over several comparisons.

    Each comparison counts equally. No task's zero or unit plays a part in the verdict.
    """

    parts: Sequence[Comparison]

    @cached_property
    def history(self) -> list[Evidence]:
        """The evidence at each look. A comparison that has stopped counts with all its runs."""
        histories = [part.history for part in self.parts]
        return [
            _averaged([history[: look + 1][-1] for history in histories])
            for look in range(max(map(len, histories)))
        ]


def _evidence(ours: Runs, theirs: Runs, margin: float | None) -> Evidence:
    groups, is_paired = min(ours.groups, theirs.groups), ours.shares_seeds and theirs.shares_seeds
    tolerance = max(ROUNDING * max(ours.size, theirs.size), np.finfo(float).tiny)

    def lead_with(head_start: float) -> Statistic:
        # Their errors, from each run's share of wins, add up to Brunner and Munzel's variance.
        wins = ours.average(theirs.share_beaten_by(ours.ranked + head_start, tolerance))
        losses = theirs.average(ours.share_beaten_by(theirs.ranked - head_start, tolerance))
        lead = weighted_sum([1, -1], [wins, losses], is_paired)
        return lead._replace(value=round(float(wins.value) - 0.5, 12))

    floor = np.fmin(ours.floor, theirs.floor)
    scores = ours.filled(floor), theirs.filled(floor)
    means = ours.average(scores[0]), theirs.average(scores[1])
    gain = weighted_sum([1, -1], means, is_paired)
    if abs(gain.value) <= tolerance:
        gain = gain._replace(value=0.0)
    mean_sign = np.sign(gain.value) or np.sign(theirs.diverged - ours.diverged)
    margin = USUAL_MARGIN * abs(means[1].value) if margin is None else margin

    z_equivalence = -np.inf
    if abs(gain.value) <= margin and max(ours.diverged, theirs.diverged) < 1:
        head_start = margin + 2 * tolerance
        z_equivalence = min(_z(lead_with(head_start), groups), -_z(lead_with(-head_start), groups))
        if is_paired and groups > 1 and np.array_equal(ours.ranked, theirs.ranked):
            z_equivalence = groups**0.5  # an exact copy: as strong as any evidence on these seeds

    centre = (means[0].value + means[1].value) / 2
    squares = np.vdot(ours.weights, (scores[0] - centre) ** 2)
    squares += np.vdot(theirs.weights, (scores[1] - centre) ** 2)
    standardised = gain.value / (squares / 2) ** 0.5 if gain.value else mean_sign

    # Without a floor, the worst finished run says little of what a diverged one lost.
    diverged = ours.diverged, theirs.diverged
    lacks_floor = any(diverged) and np.isnan(np.append(ours.floors, theirs.floors)).all()
    lead = lead_with(0)
    return Evidence(
        seeds=min(ours.seeds, theirs.seeds),
        groups=groups,
        z=_z(lead, groups),
        mean_sign=mean_sign,
        z_equivalence=z_equivalence,
        lead=lead,
        error=_error(lead, groups),
        gain=_UNKNOWN if lacks_floor and max(diverged) == 1 else gain,
        percent=_UNKNOWN if lacks_floor else _in_percent(gain, *means),
        standardised_gain=standardised,
        margin=margin,
        floor=floor,
        diverged=diverged,
        is_paired=is_paired,
    )


def _error(lead: Statistic, seeds: float) -> float:
    """Return the standard error of a score test, which takes the variance at a true lead of zero.

    The second term makes a clean sweep on n seeds worth no more than n heads in a row.
    """
    return round((lead.variance + lead.value**2 / seeds) ** 0.5, 12)


def _z(lead: Statistic, seeds: float) -> float:
    return lead.value / _error(lead, seeds) if lead.value else 0.0


def _in_percent(gain: Statistic, ours: Statistic, theirs: Statistic) -> Statistic:
    """Scale a gain, unless the baseline's mean could be zero or ours has the other sign."""
    if ours.value * theirs.value < 0 or not theirs.value**2 > 4 * np.nan_to_num(theirs.variance):
        return _UNKNOWN
    scale = 100 / max(abs(ours.value), abs(theirs.value))
    return gain._replace(value=scale * gain.value, errors=scale * gain.errors)


def _against_published(ours: Runs, theirs: PublishedMean) -> Evidence:
    """Use Student's test of the means, and take the published runs to vary as ours do."""
    mean = ours.average(ours.filled(ours.floor))
    errors = mean.errors * (1 + ours.groups / theirs.trials) ** 0.5
    gain = Statistic(mean.value - theirs.mean, errors, mean.degrees_of_freedom)
    with np.errstate(divide="ignore", invalid="ignore"):  # runs can all score the same
        t = np.divide(abs(gain.value), gain.variance**0.5)
    sign = np.sign(gain.value)
    z = -sign * ndtri(stdtr(gain.degrees_of_freedom, -t))
    return Evidence(ours.seeds, ours.groups, z, sign, gain=gain, diverged=(ours.diverged, 0))


def _averaged(parts: Sequence[Evidence]) -> Evidence:
    weights, is_paired = [1 / len(parts)] * len(parts), all(part.is_paired for part in parts)
    leads = [part.lead for part in parts]
    lead = weighted_sum(weights, leads, paired=False)
    lead = lead._replace(value=round(lead.value, 12))
    error = _error(lead, seeds=len(parts) ** 2 / sum(1 / part.groups for part in parts))
    if is_paired and lead.variance > ROUNDING**2:
        # Tasks that share seeds can share luck. Kish's design effect widens the error by as much.
        error *= max(1, weighted_sum(weights, leads, paired=True).variance / lead.variance) ** 0.5
    standardised = np.nan_to_num([part.standardised_gain for part in parts]).mean()
    ours, theirs = np.mean([part.diverged for part in parts], axis=0)
    return Evidence(
        seeds=min(part.seeds for part in parts),
        groups=min(part.groups for part in parts),
        z=lead.value / error if lead.value else 0.0,
        mean_sign=np.sign(standardised),
        lead=lead,
        error=error,
        percent=weighted_sum(weights, [part.percent for part in parts], is_paired),
        standardised_gain=standardised,
        diverged=(ours, theirs),
        is_paired=is_paired,
    )
