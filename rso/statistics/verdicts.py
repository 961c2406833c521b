"""The rule that turns scores into a verdict, and says when more seeds are needed.

A verdict depends only on the first seeds of each look, never on how many more happen to exist.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rso.statistics.estimates import CONFIDENCE, Estimate, estimate, student

BETTER, WORSE, EQUIVALENT, UNDECIDED = "better", "worse", "equivalent", "undecided"
VERDICTS = (BETTER, WORSE, EQUIVALENT, UNDECIDED)
USUAL_MARGIN = 0.02  # of the baseline's score
AGREEMENT = 0.1  # of a published score
MOST_SEEDS = 100_000  # past this, no number of seeds is suggested
ENOUGH_SEEDS = 20  # fewer can easily miss a second hump
_LEAST_SKEW = 2  # an exponential's. The samples that mislead are those that hide their tail.

K = TypeVar("K")


class Design(NamedTuple):
    """What is fixed before any score is seen."""

    looks: Sequence[int]  # the numbers of seeds at which a verdict is tried
    comparisons: int

    @property
    def risk(self) -> float:
        """Each end of each interval gets an equal share of the 5%, at each look."""
        return (1 - CONFIDENCE) / (2 * max(1, self.comparisons) * len(self.looks))

    @property
    def fewest_seeds(self) -> int:
        """Any fewer could all fall on one side by chance, more often than `risk`."""
        return math.ceil(-math.log2(self.risk))


class Judgement(NamedTuple):
    verdict: str
    gain: Estimate
    margin: float = 0.0
    next_look: int | None = None  # the seeds to run next, if the design has more to give
    seeds_needed: int | None = None  # roughly, if it is undecided


def judge(
    scores: ArrayLike, baseline: ArrayLike, design: Design, margin: float | None = None
) -> Judgement:
    """Both are by seed, higher is better, and NaN marks a seed that diverged."""
    ours, theirs = np.asarray(scores, dtype=float), np.asarray(baseline, dtype=float)
    found = Judgement(UNDECIDED, estimate([]))
    for look in design.looks:
        if look > min(len(ours), len(theirs)):
            return found._replace(next_look=look)
        gains = ours[:look] - theirs[:look]
        if np.isnan(gains).any():
            verdict = _by_divergence(np.isnan(ours[:look]), np.isnan(theirs[:look]), design)
            return Judgement(verdict, estimate([])._replace(seeds=look), np.nan)
        width = USUAL_MARGIN * abs(theirs[:look].mean()) if margin is None else margin
        gain = wary_estimate(gains, design)
        if (verdict := _verdict(gain, width, design)) != UNDECIDED:
            return Judgement(verdict, gain, width)
        found = Judgement(verdict, gain, width)
    return found._replace(seeds_needed=_seeds_needed(gains, width, design))


def judge_together(
    pairs: Mapping[K, tuple[ArrayLike, ArrayLike]], margin: float | None = None
) -> dict[K, Judgement]:
    """(scores, baseline) for each comparison, at one look."""
    return {
        key: judge(*pair, Design([min(map(np.size, pair)) or 1], len(pairs)), margin)
        for key, pair in pairs.items()
    }


def judge_against_published(
    scores: ArrayLike, published: float, trials: int, design: Design
) -> Judgement:
    """`equivalent` if we agree with a published mean. Otherwise `better` only means above it.

    Agreement is judged by the plain 95% interval, which other comparisons cannot widen: it must
    hold zero, and lie within `AGREEMENT` of the published score.
    """
    differences, width = np.asarray(scores, dtype=float) - published, AGREEMENT * abs(published)
    found = Judgement(UNDECIDED, estimate([]), width)
    for look in design.looks:
        if look > len(differences):
            return found._replace(next_look=look)
        plain = estimate(differences[:look], against_trials=trials)
        wary = wary_estimate(differences[:look], design, trials)
        if wary.sign and look >= design.fewest_seeds:
            return Judgement(BETTER if wary.sign > 0 else WORSE, wary, width)
        if -width <= plain.low <= 0 <= plain.high <= width and look >= trials:
            return Judgement(EQUIVALENT, plain, width)
        found = Judgement(UNDECIDED, plain, width)
    return found


def wary_estimate(sample: np.ndarray, design: Design, against_trials: float = np.inf) -> Estimate:
    """Student's interval at the design's risk, with each end moved out for a skewed sample."""
    seeds, mean = len(sample), float(sample.mean())
    if seeds < 2:
        return Estimate(mean, np.nan, np.nan, seeds)
    error = float(sample.std(ddof=1)) * math.sqrt(1 / seeds + 1 / against_trials)
    skew = _skew(sample)
    below, above = (_reach(seeds, design.risk, side * skew) for side in (-1, 1))
    return Estimate(mean, mean - below * error, mean + above * error, seeds)


def _skew(sample: np.ndarray) -> float:
    spread = sample.std()
    return float((((sample - sample.mean()) / spread) ** 3).mean()) if spread else 0.0


def _reach(seeds: int, risk: float, skew: float) -> float:
    """In standard errors. The second term is the first of Cornish and Fisher's expansion."""
    t = student(seeds, risk)
    return t + max(skew, _LEAST_SKEW) * (2 * t**2 + 1) / (6 * math.sqrt(seeds))


def _verdict(gain: Estimate, margin: float, design: Design) -> str:
    if gain.seeds < design.fewest_seeds:
        return UNDECIDED
    if -margin <= gain.low and gain.high <= margin:
        return EQUIVALENT
    return {1: BETTER, -1: WORSE, 0: UNDECIDED}[gain.sign]


def _by_divergence(ours: np.ndarray, theirs: np.ndarray, design: Design) -> str:
    """There is no mean to compare. A sign test asks whether one side diverges more often."""
    if not theirs.any() and ours.sum() >= design.fewest_seeds:
        return WORSE
    return BETTER if not ours.any() and theirs.sum() >= design.fewest_seeds else UNDECIDED


def _seeds_needed(gains: np.ndarray, margin: float, design: Design) -> int | None:
    """If the mean and the spread stayed as they are. Two digits are all that this deserves."""
    if len(gains) < 2:
        return None
    size, spread = abs(gains.mean()), gains.std(ddof=1)
    seeds = max(len(gains) + 1, design.fewest_seeds)
    while _reach(seeds, design.risk, 0) * spread / math.sqrt(seeds) > max(size, margin - size):
        if (seeds := math.ceil(1.2 * seeds)) > MOST_SEEDS:
            return None
    unit = 10 ** max(0, len(str(seeds)) - 2)
    return math.ceil(seeds / unit) * unit
