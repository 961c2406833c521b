"""Whole studies on made-up scores. `python -m tests.statistics.simulation` prints their errors."""

import numpy as np

from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE, Design, judge
from rso.studies.rounds import looks

MEAN, MARGIN = 150, 3  # the usual margin is 2%


def two_humps(share):
    return lambda random, size: (
        50 * ((random.random(size) < share) - share) + random.normal(0, 3, size)
    )


# Each has a mean of zero.
SHAPES = {
    "normal": lambda random, size: random.normal(0, 10, size),
    "skewed": lambda random, size: random.exponential(10, size) - 10,
    "capped": lambda random, size: (
        np.minimum(random.normal(0, 15, size), 0) + 15 / np.sqrt(2 * np.pi)
    ),
    "two-humped": two_humps(0.5),
}
STEADY = {"steady": lambda random, size: random.normal(0, 2, size)}
RARE = {f"a hump of {share:.0%}": two_humps(share) for share in (0.3, 0.1)}


def is_false(verdict, gain):
    truths = {BETTER: gain > 0, WORSE: gain < 0, EQUIVALENT: abs(gain) < MARGIN, UNDECIDED: True}
    return not truths[verdict]


def study(random, shape, baseline_shape, gains, design):
    """Seeds are added only when a comparison asks for them, as in the workflow."""
    baseline, verdicts = MEAN + baseline_shape(random, design.looks[-1]), []
    for gain in gains:
        scores, seeds = MEAN + gain + shape(random, design.looks[-1]), design.looks[0]
        while seeds:
            found = judge(scores[:seeds], baseline, design)
            seeds = found.next_look
        verdicts.append(found.verdict)
    return verdicts


def share_with_a_false_verdict(shape, baseline_shape, seeds, max_seeds, comparisons, runs):
    """No gain at all, and a gain of just the margin, are the easiest to get wrong."""
    gains, random = [0] * (comparisons - 2) + [MARGIN, -MARGIN], np.random.default_rng(seeds)
    design = Design(looks(seeds, max_seeds), len(gains))
    studies = (study(random, shape, baseline_shape, gains, design) for _ in range(runs))
    return np.mean([any(map(is_false, verdicts, gains)) for verdicts in studies])


if __name__ == "__main__":
    for name, shape in (SHAPES | RARE).items():
        for against, other in ({"its like": shape} | STEADY).items():
            sizes = [(5, 40, 6), (10, 10, 6), (20, 20, 6), (20, 160, 6), (20, 20, 24)]
            shares = (share_with_a_false_verdict(shape, other, *size, 2000) for size in sizes)
            print(f"{name} against {against}:", *(f"{share:.1%}" for share in shares))
