"""The one rule that turns scores into verdicts. docs/method.md explains it.

Higher is better throughout. The last axis of an array is the seed, and any axes before it hold
separate comparisons.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from rso.statistics.estimates import CONFIDENCE, Estimate, student

BETTER, WORSE, EQUIVALENT, UNDECIDED = "better", "worse", "equivalent", "undecided"
VERDICTS = (BETTER, WORSE, EQUIVALENT, UNDECIDED)

USUAL_MARGIN = 0.02  # of the baseline's score
FEWEST_SEEDS = 5  # fewer decide nothing
ENOUGH_SEEDS = 60  # fewer could all have missed a common failure
MOST_SEEDS = 100_000  # past this, no number of seeds is suggested
FIRST_LOOK = 0.8  # its share of the risk. The rest is kept for looks that may follow.

Numbers = Any  # one number, or an array with one for each comparison


class Runs(NamedTuple):
    """What a method scores on each seed of a task."""

    scores: np.ndarray  # with 0 for a run that diverged
    diverged: np.ndarray  # the share of each seed's runs that did
    floor: Numbers  # what a failed run scores
    is_sound: Numbers  # whether the method has a setting that never diverged

    @classmethod
    def of(cls, scores: np.ndarray, floor: float = np.nan) -> Self:
        """Take one setting's scores, with NaN where it diverged. None lies below the floor."""
        lost = np.isnan(scores)
        lowest = np.fmin.reduce(scores, axis=-1, initial=floor)
        return cls(np.where(lost, 0, scores), lost.astype(float), lowest, ~lost.any(axis=-1))

    def counting_failures_as(self, floor: Numbers) -> np.ndarray:
        return self.scores + np.nan_to_num(floor)[..., None] * self.diverged


class Gain(NamedTuple):
    """How far one side is ahead of another, seed by seed."""

    by_seed: np.ndarray
    margin: Numbers  # the gain that counts as none
    our_fall: Numbers  # how much it would shrink on a seed where our side failed
    their_fall: Numbers
    size: Numbers  # of the larger side's scores, for a gain in percent
    floor: Numbers = np.nan  # what a failed run was taken to score
    may_win: Numbers = True  # a side that diverges at every setting is never ahead, or level
    may_lose: Numbers = True
    published_trials: float = np.inf  # if a published mean was subtracted: the trials behind it
    seeds: int | None = None  # that all its parts rest on, if `by_seed` is longer


class Judgement(NamedTuple):
    verdict: str
    gain: Estimate
    margin: float
    differs: bool  # from zero, which an equivalent gain can
    seeds_needed: int | None  # roughly, if it is undecided


class Decision(NamedTuple):
    """What one look shows of each comparison in a family."""

    verdicts: np.ndarray
    differs: np.ndarray
    risks: np.ndarray  # of the interval to show


def contrast(*terms: tuple[float, Runs], margin: float | None = None) -> Gain:
    """Add up (weight, runs), on the seeds that all have. Our side has the positive weights."""
    seeds = min(runs.scores.shape[-1] for _, runs in terms)
    floor = np.fmin.reduce([runs.floor for _, runs in terms])

    def side(sign: int) -> tuple[np.ndarray, Numbers, Numbers]:
        total, fall, is_sound = np.zeros(seeds), 0.0, np.True_
        for weight, runs in terms:
            if sign * weight > 0:
                scores = runs.counting_failures_as(floor)[..., :seeds]
                total = total + abs(weight) * scores
                fall = fall + abs(weight) * np.fmax(scores.mean(axis=-1) - floor, 0)
                is_sound = is_sound & runs.is_sound
        return total, fall, is_sound

    ours, our_fall, may_win = side(1)
    theirs, their_fall, may_lose = side(-1)
    our_size, their_size = np.abs(ours.mean(axis=-1)), np.abs(theirs.mean(axis=-1))
    # Scores that lie around zero have a size all the same.
    size = np.max([our_size, their_size, np.median(np.abs(ours - theirs), axis=-1)], axis=0)
    width = USUAL_MARGIN * their_size if margin is None else margin
    return Gain(ours - theirs, width, our_fall, their_fall, size, floor, may_win, may_lose)


def gain_over(ours: Runs, theirs: Runs, margin: float | None = None) -> Gain:
    return contrast((1, ours), (-1, theirs), margin=margin)


def gain_over_published(ours: Runs, published: float, trials: int, margin: float = 0.0) -> Gain:
    """Compare with a published mean, whose trials we take to vary as ours do."""
    theirs = Runs.of(np.full(len(ours.scores), float(published)))
    return gain_over(ours, theirs, margin)._replace(published_trials=trials)


def mean_percent(gains: Sequence[Gain]) -> Gain:
    """Average gains on several tasks, each in percent of the larger of its two scores."""
    counts = [len(gain.by_seed) for gain in gains]
    weights = [100 / len(gains) / gain.size if gain.size else 0.0 for gain in gains]
    by_seed = np.zeros(max(counts))
    for gain, weight, count in zip(gains, weights, counts, strict=True):
        # A task with fewer seeds adds as much error to the mean as it has itself.
        mean = gain.by_seed.mean()
        by_seed += weight * mean
        by_seed[:count] += weight * (gain.by_seed - mean) * len(by_seed) / count
    margin, our_fall, their_fall = np.dot(
        weights, [(gain.margin, gain.our_fall, gain.their_fall) for gain in gains]
    )
    may_win = any(gain.may_win for gain in gains)
    may_lose = any(gain.may_lose for gain in gains)
    return Gain(
        by_seed, margin, our_fall, their_fall, 100, np.nan, may_win, may_lose, seeds=min(counts)
    )


class Evidence(NamedTuple):
    """All that the rule needs to know of some gains."""

    seeds: Numbers
    mean: Numbers
    error: Numbers  # the standard error
    skew: Numbers
    margin: Numbers
    our_fall: Numbers
    their_fall: Numbers
    may_win: Numbers
    may_lose: Numbers

    @classmethod
    @np.errstate(invalid="ignore", divide="ignore")  # one seed has no spread, a constant no skew
    def of(cls, gain: Gain) -> Self:
        count, mean = gain.by_seed.shape[-1], gain.by_seed.mean(axis=-1)
        deviations = gain.by_seed - mean[..., None]
        spread = np.sqrt((deviations**2).mean(axis=-1))
        skew = np.nan_to_num(((deviations / spread[..., None]) ** 3).mean(axis=-1))
        error = spread * np.sqrt(np.divide(1 + count / gain.published_trials, count - 1))
        falls, flags = (gain.our_fall, gain.their_fall), (gain.may_win, gain.may_lose)
        parts = (gain.seeds or count, mean, error, skew, gain.margin, *falls, *flags)
        return cls(*np.broadcast_arrays(*parts))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.hstack, zip(*parts, strict=True)))

    def interval(self, risk: Numbers) -> tuple[Numbers, Numbers]:
        """Give Student's interval, moved out for skew and for failures that no seed has met."""
        t = student(self.seeds, risk / 2)
        for_skew = (2 * t**2 + 1) / (6 * np.sqrt(self.seeds))  # after Cornish and Fisher
        below = self.error * (t + for_skew * np.maximum(-self.skew, 0))
        above = self.error * (t + for_skew * np.maximum(self.skew, 0))
        missed = np.where(self.seeds < ENOUGH_SEEDS, 1 - (risk / 2) ** (1 / self.seeds), 0)
        return (
            self.mean - np.maximum(below, missed * self.our_fall),
            self.mean + np.maximum(above, missed * self.their_fall),
        )

    def shows_a_direction(self, risk: Numbers) -> Numbers:
        low, high = self.interval(risk)
        clear = (low > 0) & self.may_win | (high < 0) & self.may_lose
        return clear & (self.seeds >= FEWEST_SEEDS)

    def shows_equivalence(self, risk: Numbers) -> Numbers:
        low, high = self.interval(risk)
        inside = (-self.margin <= low) & (high <= self.margin)
        return inside & self.may_win & self.may_lose & (self.seeds >= FEWEST_SEEDS)


def risk_at(look: int) -> float:
    """Give a look's risk. Looks count from 0, and all that could ever follow add up to 5%."""
    share = FIRST_LOOK if look == 0 else (1 - FIRST_LOOK) / 2**look
    return share * (1 - CONFIDENCE)


def decide(evidence: Evidence, risk: float, others: Counter[str]) -> Decision:
    """Judge a family of comparisons at one look.

    `others` counts the verdicts of the family's other comparisons. Directions and equivalences are
    counted apart, or true equivalences would make a false direction easier.
    """
    family = len(evidence.mean) + others.total()

    def step_up(shows: Callable[[float], np.ndarray], known: int) -> tuple[np.ndarray, np.ndarray]:
        # Benjamini and Hochberg: with d findings in a family of m, each has d / m of the risk.
        hoped = known + len(evidence.mean)
        while True:
            found = shows(risk * hoped / family)
            if (count := known + found.sum()) == hoped or not found.any():
                return found, risk * np.where(found, count, count + 1) / family
            hoped = count

    differs, risk_of_side = step_up(evidence.shows_a_direction, others[BETTER] + others[WORSE])
    alike, risk_of_likeness = step_up(evidence.shows_equivalence, others[EQUIVALENT])
    side = np.where(evidence.mean > 0, BETTER, WORSE)
    verdicts = np.select([alike, differs], [EQUIVALENT, side], UNDECIDED)
    # The interval that is shown must not suggest another verdict.
    looks_alike = ~differs & evidence.shows_equivalence(risk_of_side)
    return Decision(
        verdicts, differs, np.where(alike | looks_alike, risk_of_likeness, risk_of_side)
    )


def judge(family: Sequence[Sequence[Gain]]) -> list[Judgement]:
    """Judge comparisons that share one risk. Each has its gain at every look that it has reached.

    A comparison keeps the verdict of the first look that decides it.
    """
    found: dict[int, Judgement] = {}
    for look in range(max(map(len, family), default=0)):
        closed = {
            index: each.verdict
            for index, each in found.items()
            if each.verdict != UNDECIDED or len(family[index]) <= look
        }
        if not (due := [index for index in range(len(family)) if index not in closed]):
            break
        parts = [Evidence.of(family[index][look]) for index in due]
        decision = decide(Evidence.joined(parts), risk_at(look), Counter(closed.values()))
        for index, evidence, verdict, differs, risk in zip(due, parts, *decision, strict=True):
            low, high = map(float, evidence.interval(risk))
            gain = Estimate(float(evidence.mean), low, high, int(evidence.seeds))
            needed = _seeds_needed(evidence, risk) if verdict == UNDECIDED else None
            found[index] = Judgement(str(verdict), gain, float(evidence.margin), differs, needed)
    return list(found.values())


def judge_once(family: Sequence[Gain]) -> list[Judgement]:
    """Judge comparisons that share one risk, and have had one look."""
    return judge([[gain] for gain in family])


def judge_each(methods: Sequence[str], histories: Sequence[Sequence[Gain]]) -> list[Judgement]:
    """Judge each method's comparisons as a family, so that no other method can change them."""
    found: dict[int, Judgement] = {}
    for method in set(methods):
        own = [index for index, name in enumerate(methods) if name == method]
        found |= zip(own, judge([histories[index] for index in own]), strict=True)
    return [found[index] for index in range(len(methods))]


def judge_overall(family: Sequence[Sequence[Gain]]) -> Judgement:
    """Judge the mean gain in percent, at the looks that every comparison has reached."""
    return judge([list(map(mean_percent, zip(*family, strict=False)))])[0]


def _seeds_needed(evidence: Evidence, risk: float) -> int | None:
    """Find how many seeds would decide it, if the mean and the spread stayed as they are."""
    seeds = np.ceil(np.geomspace(evidence.seeds + 1, MOST_SEEDS, 100))
    later = evidence._replace(seeds=seeds, error=evidence.error * np.sqrt(evidence.seeds / seeds))
    enough = seeds[later.shows_a_direction(risk) | later.shows_equivalence(risk)]
    if not len(enough):
        return None
    unit = 10 ** max(0, int(math.log10(enough[0])) - 1)  # two digits are all that this deserves
    return math.ceil(enough[0] / unit) * unit
