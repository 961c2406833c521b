"""A claim as data: sums of scores, and what each sum should come to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rso.statistics.verdicts import BETTER, EQUIVALENT, WORSE

ABOVE, BELOW, AGREES = (
    WORSE,
    BETTER,
    EQUIVALENT,
)  # for a sum of steps, as fewer are better


class Term(NamedTuple):
    weight: float
    study: str
    operator: str
    measure: str
    changes: Mapping[str, Any]  # to the paper's defaults


@dataclass(frozen=True)
class Contrast:
    """It is taken seed by seed, and set against zero or against a published mean."""

    terms: tuple[Term, ...]
    published: float | None = None

    def __rmul__(self, factor: float) -> "Contrast":
        return Contrast(tuple(term._replace(weight=factor * term.weight) for term in self.terms))

    def __sub__(self, other: "Contrast") -> "Contrast":
        return Contrast(self.terms + (-1 * other).terms)

    def against(self, published: float) -> "Contrast":
        return replace(self, published=published)


def steps(study: str, operator: str, measure: str = "score", **changes: Any) -> Contrast:
    return Contrast((Term(1, study, operator, measure, changes),))


class Claim(NamedTuple):
    key: str
    text: str
    source: str
    contrasts: Mapping[str, Contrast] = {}
    expects: str = ABOVE  # of every contrast
