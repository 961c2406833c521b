"""Numbers, lists and verdicts, as a sentence or a table's cell holds them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rso.keys import text_of
from rso.reports.pages.model import Row
from rso.statistics.estimates import Estimate
from rso.statistics.verdicts import (
    BETTER,
    EQUIVALENT,
    UNDECIDED,
    VERDICTS,
    WORSE,
    Judgement,
    missed_failure_rate,
)

UNITS = {"steps": " steps", "return": " points", "score": ""}  # by `scored_by`
MEASURES = {
    "score": "the test score",
    "area": "the area under the learning curve",
    "greedy_area": "the mean score of the snapshots",
}
MARKS = {BETTER: "+", WORSE: "−", EQUIVALENT: "=", UNDECIDED: "?"}
WIN_CHANCE = (
    "The win chance is how often a run of the method beats a run of the baseline, "
    "with ties as half."
)

# Verdicts


def verdict_in_words(
    found: Judgement, ours: str, theirs: str, unit: str = "%", failure: str = "diverged"
) -> str:
    """Say what a verdict means, as in `A usually beats B. It wins 79% of pairs of runs ...`.

    Args:
        ours: The subject of the first sentence, with any words before it.
        theirs: The baseline.
        unit: Of the mean gain. With `%`, it is given in percent, as for several tasks.
        failure: What befell the runs that have no score.
    """
    gain, wins = found.percent if unit == "%" else found.gain, found.chance
    if np.isnan(wins.low):
        standing = f"cannot be judged against {theirs} on so few seeds"
    else:
        standing = {
            BETTER: f"usually beats {theirs}",
            WORSE: f"usually loses to {theirs}",
            EQUIVALENT: f"is equivalent to {theirs}",
            UNDECIDED: f"is not shown to differ from {theirs}",
        }[found.verdict]
    record = f"It wins {chance(wins, ' of pairs of runs')}{_on_average(gain, wins, unit)}."
    more = [sentence(f"{each}.") for each in remarks(found, failure)]
    return " ".join([sentence(f"{ours} {standing}."), record, *more])


def _on_average(gain: Estimate, wins: Estimate, unit: str) -> str:
    if np.isnan(gain.mean):
        return ""
    if not gain.mean:
        return ", and has the same mean"
    joint = "but" if gain.mean * (wins.mean - 0.5) < 0 else "and"
    size, side = gain.times(np.sign(gain.mean)), "ahead" if gain.mean > 0 else "behind"
    words = f", {joint} is {number(size.mean)}{unit} {side} on average"
    if size.low <= 0:
        return f"{words}, though that interval includes zero ({_span(size)})"
    return words


def remarks(found: Judgement, failure: str = "diverged") -> Iterator[str]:
    """Say what a verdict's numbers would hide."""
    if found.mean_disagrees and found.verdict == UNDECIDED:
        yield "the win chance and the mean disagree, so neither side is called better"
    for whose, share in zip(("its", "the baseline's"), found.evidence.diverged, strict=True):
        if share:
            yield f"{number(100 * share).removesuffix('.0')}% of {whose} runs {failure}"


def unseen_failures(count: int, are_searches: bool = False) -> str:
    units = f"{count:,} searches" if are_searches else counted(count, "seed")
    return (
        f"With {units}, a failure that strikes up to {missed_failure_rate(count):.0%} of "
        f"{'them' if are_searches else 'runs'} could have gone unseen."
    )


# Numbers


def number(value: float) -> str:
    if not np.isfinite(value):
        return "unknown" if np.isnan(value) else "unbounded"
    is_plain = value == 0 or 1 <= abs(value) < 1e7
    digits = ",.0f" if abs(value) >= 1e4 else ".1f"
    return format(value + 0.0, digits if is_plain else ".2g").replace("-", "−")


def interval(found: Estimate, unit: str = "") -> str:
    """Word an estimate, as in `5.2 steps (3.0 to 7.4)`. An unknown one gives nothing."""
    return "" if np.isnan(found.mean) else f"{number(found.mean)}{unit} ({_span(found)})"


def _span(found: Estimate) -> str:
    is_known = not np.isnan(found.low)
    return f"{number(found.low)} to {number(found.high)}" if is_known else "interval unknown"


def chance(found: Estimate, of: str = "") -> str:
    """Word a win chance, as in `79% (60 to 91)`."""
    span = "" if np.isnan(found.low) else f" ({100 * found.low:.0f} to {100 * found.high:.0f})"
    return "" if np.isnan(found.mean) else f"{found.mean:.0%}{of}{span}"


def interval_in(row: Row, name: str = "score", prefix: str = "", unit: str = "") -> str:
    """Word a row's column `name` with its `ci_low` and `ci_high`."""
    return interval(Estimate(row[name], row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]), unit)


def chance_in(row: Row) -> str:
    return chance(Estimate(row["win_chance"], row["win_low"], row["win_high"]))


def plain(value: Any) -> str:
    """Write a key's value in full. A missing one gives nothing."""
    if pd.isna(value):
        return ""
    return text_of(value).replace("-", "−") if isinstance(value, float) else str(value)


def known(value: float) -> str:
    return "" if pd.isna(value) else number(value)


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"


# Counts and lists


def in_a_word(verdict: str) -> str:
    """Answer the question whether something is better."""
    return {BETTER: "Yes", WORSE: "No", EQUIVALENT: "No"}.get(verdict, "Not shown")


def tally(verdicts: Iterable[str], noun: str, order: Sequence[str] = VERDICTS) -> str:
    """Count verdicts, as in `Of the 7 claims, 5 are supported and 2 are open.`"""
    counts = Counter(verdicts)
    if len(counts) == 1:
        (verdict, total), *_ = counts.items()
        return sentence(f"{some_of(total, total, noun)} {is_or_are(total)} {verdict}.")
    parts = [f"{counts[each]} {is_or_are(counts[each])} {each}" for each in order if counts[each]]
    return f"Of the {counted(counts.total(), noun)}, {listing(parts)}."


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def listing(words: Iterable[str], none: str = "none") -> str:
    """Join words as in `a, b and c`."""
    words = list(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or none


def first_few(words: Iterable[str], most: int = 3) -> str:
    """Join words as in `a, b, c and 4 more`, each once. Semicolons part those with commas."""
    words = list(dict.fromkeys(words))
    shown = words if len(words) <= most else [*words[:most], f"{len(words) - most:,} more"]
    if len(shown) > 1 and any(", " in each for each in shown):
        return f"{'; '.join(shown[:-1])}; and {shown[-1]}"
    return listing(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some_of(count: int, total: int, noun: str) -> str:
    """Word a share, as in `all 7 scores`, `2 of the 7 scores` or `none of the 7 scores`."""
    if count == total:
        return {1: f"the one {noun}", 2: f"both {noun}s"}.get(total, f"all {total:,} {noun}s")
    if total == 1:
        return f"no {noun}"
    return f"{count or 'none'} of the {counted(total, noun)}"


def range_of(values: Iterable[int]) -> str:
    values = list(values)
    low, high = min(values), max(values)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def seeds_in_words(seeds: Iterable[int]) -> str:
    every = sorted(set(seeds))
    is_unbroken = len(every) > 2 and every[-1] - every[0] + 1 == len(every)
    return f"{every[0]} to {every[-1]}" if is_unbroken else ", ".join(map(str, every))


def sentence(text: str) -> str:
    """Begin with a capital, unless the first letter is a symbol such as β."""
    return text[0].upper() + text[1:] if text[0].isascii() else text
