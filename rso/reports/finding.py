"""A question with its answer, as every page holds one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rso.reports.pages.exhibit import Exhibit


class Finding(NamedTuple):
    question: str
    sentences: list[str]  # the first is the headline
    table: pd.DataFrame  # the numbers behind them
    exhibit: Exhibit  # the same, for reading
    caption: str = ""
    draw: Callable[[], Sequence[Figure]] | None = None

    def in_words(self) -> dict[str, Any]:
        """Give its text, for a page or a JSON file."""
        words = {"question": self.question, "findings": self.sentences, "caption": self.caption}
        return words | {"exhibit": self.exhibit._asdict()}
