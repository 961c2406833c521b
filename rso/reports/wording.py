"""Numbers, lists and verdicts, as a sentence holds them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rso.statistics.verdicts import BETTER, EQUIVALENT, VERDICTS, WORSE

Row = Mapping[Any, Any]

UNITS = {"steps": " steps", "return": " in return", "score": ""}  # by `scored_by`


def number(value: float) -> str:
    if not np.isfinite(value):
        return "unknown" if np.isnan(value) else "unbounded"
    is_plain = value == 0 or 1 <= abs(value) < 1e5
    digits = ",.0f" if abs(value) >= 1e4 else ".1f"
    return format(value + 0.0, digits if is_plain else ".2g").replace("-", "−")


def interval(row: Row, name: str = "score", prefix: str = "", unit: str = "") -> str:
    """Word a row's value with its interval, as in `5.2 steps (3.0 to 7.4)`. None gives nothing."""
    if np.isnan(row[name]):
        return ""
    low, high = row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]
    span = "interval unknown" if np.isnan(low) else f"{number(low)} to {number(high)}"
    return f"{number(row[name])}{unit} ({span})"


def unsigned(row: Row, name: str) -> Row:
    """Turn a negative value and its interval around, for a sentence whose words give the sign."""
    if row[name] >= 0:
        return row
    return {name: -row[name], "ci_low": -row["ci_high"], "ci_high": -row["ci_low"]}


def standing(row: Row, baseline: str, unit: str, name: str = "gain") -> str:
    """Word a gain and its verdict, as the rest of a sentence about whoever gained."""
    low, high = row["ci_low"], row["ci_high"]
    if row["verdict"] == BETTER:
        return f"beats {baseline} by {interval(row, name, unit=unit)}"
    if row["verdict"] == WORSE:
        return f"trails {baseline} by {interval(unsigned(row, name), name, unit=unit)}"
    if row["verdict"] == EQUIVALENT:
        return f"is equivalent to {baseline}, with a gain of {interval(row, name, unit=unit)}"
    if low < 0 < high:
        return (
            f"is not shown to differ from {baseline}: it may gain up to {number(high)}{unit}, "
            f"or lose up to {number(-low)}{unit}"
        )
    return f"cannot be judged against {baseline} from these trials"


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
