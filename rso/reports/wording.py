"""Numbers and lists, as a sentence holds them."""

from collections.abc import Iterable

import numpy as np

from rso.statistics.estimates import Estimate


def number(value: float) -> str:
    if not np.isfinite(value):
        return "unknown" if np.isnan(value) else "unbounded"
    plain = value == 0 or 1 <= abs(value) < 1e5
    return format(value + 0.0, ".1f" if plain else ".2g").replace("-", "−")


def span(low: float, high: float) -> str:
    return "interval unknown" if np.isnan(low) else f"{number(low)} to {number(high)}"


def with_interval(found: Estimate) -> str:
    return f"{number(found.mean)} ({span(found.low, found.high)})"


def listing(words: Iterable[str], none: str = "none") -> str:
    """a, b and c."""
    words = list(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or none


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def some_of(count: int, total: int, noun: str) -> str:
    """all 7 scores, 2 of the 7 scores, none of the 7 scores."""
    if count == total:
        return {1: f"the one {noun}", 2: f"both {noun}s"}.get(total, f"all {total:,} {noun}s")
    if total == 1:
        return f"no {noun}"
    return f"{count or 'none'} of the {counted(total, noun)}"


def range_of(values: Iterable[int]) -> str:
    low, *_, high = sorted([*values] * 2)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:] if text[0].isascii() else text
