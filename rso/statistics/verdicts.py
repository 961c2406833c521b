"""`judge`, the one rule that turns comparisons into verdicts. docs/method.md explains it."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from rso.statistics.comparison import Comparison, Evidence, Overall
from rso.statistics.estimates import CONFIDENCE, Estimate

BETTER, WORSE, EQUIVALENT, UNDECIDED = "better", "worse", "equivalent", "undecided"
VERDICTS = (BETTER, WORSE, EQUIVALENT, UNDECIDED)

FIRST_LOOK = 0.8  # its share of the risk. The rest is kept for looks that may follow.
MOST_SEEDS = 100_000  # past this, no number of seeds is suggested


class Judgement(NamedTuple):
    """A verdict, with all that a sentence or a table says beside it. Gains are ours less theirs."""

    verdict: str
    evidence: Evidence  # of the look that gave the verdict
    risk: float  # the significance level that its direction was tested at
    seeds_needed: int | None = None  # roughly, if it is undecided

    @property
    def chance(self) -> Estimate:
        """The win chance with Wilson's interval, which excludes a half when the test does."""
        lead, error = self.evidence.lead.value, self.evidence.error
        width = (2 * ndtri(self.risk / 2) * error) ** 2
        half = np.sqrt(width * max(0.25 - lead**2, 0) + width**2 / 4)
        if error == 0:  # every run ties, which leaves only the runs that no seed has met
            half = missed_failure_rate(self.evidence.groups, self.risk / 2) / 2
        ends = np.clip(0.5 + np.array([lead - half, lead + half]) / (1 + width), 0, 1)
        return Estimate(*np.round([0.5 + lead, *ends], 10).tolist())

    @property
    def gain(self) -> Estimate:
        """The difference of the means. Against a published mean, the verdict rests on it."""
        if np.isnan(self.evidence.lead.value):
            return self.evidence.gain.estimate(self.risk)
        return self.evidence.gain.estimate()

    @property
    def percent(self) -> Estimate:
        return self.evidence.percent.estimate()

    @property
    def mean_disagrees(self) -> bool:
        """Whether one side clearly wins more pairs or has the higher mean, and not the other."""
        evidence, gain = self.evidence, self.gain
        if not evidence.z or np.sign(evidence.z) == evidence.mean_sign:
            return False
        return bool(abs(evidence.z) >= -ndtri(self.risk / 2) or gain.low > 0 or gain.high < 0)


def significance_level(look: int) -> float:
    """Spend the 5% over the looks, which count from 0. All that could ever follow add up to it."""
    share = FIRST_LOOK if look == 0 else (1 - FIRST_LOOK) / 2**look
    return share * (1 - CONFIDENCE)


def missed_failure_rate(seeds: int, risk: float = 1 - CONFIDENCE) -> float:
    """Return the largest rate of failure that so many runs could all miss, but for this risk."""
    return 1 - risk ** (1 / seeds)


def judge(
    comparisons: Sequence[Comparison | Overall],
    families: Sequence[Hashable] | None = None,
    sizes: Mapping[Hashable, int] | None = None,
) -> list[Judgement]:
    """Give a verdict on each comparison. It keeps that of the first look that decides it.

    Args:
        comparisons: What to judge.
        families: A name for each. Those of one name share one false discovery rate, and no other
            can change their verdicts. By default, all are one family.
        sizes: How many comparisons a family could have had, if these were picked by their scores.
    """
    members = defaultdict(list)
    for index, family in enumerate(families or [None] * len(comparisons)):
        members[family].append(index)
    found: dict[int, Judgement] = {}
    for family, indices in members.items():
        histories = [comparisons[index].history for index in indices]
        unlisted = sizes[family] - len(indices) if sizes else 0
        found |= zip(indices, _judge_family(histories, unlisted), strict=True)
    return [found[index] for index in range(len(comparisons))]


def judge_overall(comparisons: Sequence[Comparison], each: Sequence[Judgement]) -> Judgement:
    """Judge the average of comparisons, whose own verdicts are `each`.

    It is `equivalent` if it has no direction, and each of them is.
    """
    (found,) = judge([Overall(comparisons)])
    if found.verdict == UNDECIDED and all(one.verdict == EQUIVALENT for one in each):
        return found._replace(verdict=EQUIVALENT, seeds_needed=None)
    return found


def _judge_family(histories: Sequence[Sequence[Evidence]], unlisted: int) -> list[Judgement]:
    found: dict[int, Judgement] = {}
    for look in range(max(map(len, histories))):
        closed = {
            index: each.verdict
            for index, each in found.items()
            if each.verdict != UNDECIDED or len(histories[index]) <= look
        }
        if due := [index for index in range(len(histories)) if index not in closed]:
            evidence = [histories[index][look] for index in due]
            others = Counter(closed.values()) + Counter({UNDECIDED: unlisted})
            found |= zip(due, _decide(evidence, significance_level(look), others), strict=True)
    return list(found.values())


def _decide(evidence: Sequence[Evidence], level: float, others: Counter[str]) -> list[Judgement]:
    """Judge a family at one look. `others` counts the verdicts of its other comparisons.

    Directions and equivalences are counted apart, or true equivalences would make a false
    direction easier.
    """
    size = len(evidence) + others.total()
    # The mean can veto a direction.
    z = np.array([abs(each.z) if each.z * each.mean_sign > 0 else 0 for each in evidence])
    z_equivalence = np.nan_to_num([each.z_equivalence for each in evidence], nan=-np.inf)
    differs, risks = _discoveries(2 * ndtr(-z), level, size, others[BETTER] + others[WORSE])
    # Two one-sided tests must both pass, so neither needs to halve the level.
    alike, risks_alike = _discoveries(ndtr(-z_equivalence), level, size, others[EQUIVALENT])
    shortfalls = np.fmax(z / -ndtri(risks / 2), z_equivalence / -ndtri(risks_alike))
    found = []
    for index, each in enumerate(evidence):
        if alike[index]:
            found.append(Judgement(EQUIVALENT, each, risks[index]))
        elif differs[index]:
            found.append(Judgement(BETTER if each.z > 0 else WORSE, each, risks[index]))
        else:
            needed = _seeds_needed(each.seeds, shortfalls[index])
            found.append(Judgement(UNDECIDED, each, risks[index], needed))
    return found


def _discoveries(
    p_values: np.ndarray, level: float, size: int, known: int
) -> tuple[np.ndarray, np.ndarray]:
    """Apply Benjamini and Hochberg's procedure, in a family that has `known` discoveries already.

    Returns which tests pass, and the level that each passed or would have had to pass.
    """
    ranks = known + np.arange(1, len(p_values) + 1)
    count = ranks[np.sort(p_values) <= level * ranks / size].max(initial=known)
    passed = p_values <= level * count / size
    return passed, level * np.where(passed, count, count + 1) / size


def _seeds_needed(seeds: int, share_of_critical_z: float) -> int | None:
    """Estimate how many seeds would decide a comparison, as z grows with their square root."""
    if share_of_critical_z**2 * MOST_SEEDS <= seeds:
        return None
    needed = max(seeds + 1, seeds / share_of_critical_z**2)
    unit = 10 ** max(0, int(math.log10(needed)) - 1)  # two digits are all that this deserves
    return math.ceil(needed / unit) * unit
