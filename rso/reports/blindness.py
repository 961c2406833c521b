"""Name the dimensions of an observation that a learner could not tell apart."""

from collections.abc import Iterator, Sequence

import pandas as pd

from rso.reports.wording import listing


def dimensions_in_words(dimensions: Sequence[int]) -> str | None:
    noun = "dimension" if len(dimensions) == 1 else "dimensions"
    return f"{noun} {listing(map(str, dimensions))}" if dimensions else None


def blind_spots(summary: pd.DataFrame) -> Iterator[str]:
    """Give a sentence for each task on which some trial was partly blind."""
    rows = summary.reindex(columns=["environment_name", "learner", "blind"]).dropna()
    for environment, learner, dimensions in rows.drop_duplicates().itertuples(index=False):
        yield (
            f"On {environment}, all values in {dimensions} looked alike to {learner}. "
            "If they matter, give bounds that fit them."
        )
