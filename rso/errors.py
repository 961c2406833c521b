"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches

_CLOSE = 0.75  # the share of letters that two words must have in common, as `aera` and `area` do


class RsoError(Exception):
    """A fault in a config, a user's code or a file. The message says what to do about it."""


class Unsuited(RsoError):
    """A learner cannot run an operator. `operator: all` leaves such an operator out."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """Name the valid word nearest to `word`, or all of them if none is near."""
    valid = list(valid)
    lowered = {name.lower(): name for name in valid}
    nearest = [lowered[name] for name in get_close_matches(word.lower(), lowered, 1, _CLOSE)]
    if nearest:
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(valid)}." if valid else "there are none."
