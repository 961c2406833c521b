"""The config, with the keys that only the papers' studies need."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from rso.keys import Name, Rate, Section, Share, Word
from rso.studies import config
from rso.studies.config import Step

_PUBLISHED = {"published": "config/published.csv"}


class Study(config.Study):
    """A grid of settings with its seeds, or a follow-up of another study on fresh seeds."""

    closest_of: Name | None = None
    """Like `best_of`, but it takes the settings that are closest to the original paper's scores."""
    claims: Word[Literal["replication"]] | None = None
    """`replication` spends `max_seeds` on the paper's open claims, and needs no `versus`."""

    needs: ClassVar = config.Study.needs | {
        "keep": ("best_of", "closest_of"),
        "max_seeds": ("versus", "claims"),
    }

    @property
    def parent(self) -> str | None:
        return self.best_of or self.closest_of

    @property
    def chooser(self) -> Step:
        if self.closest_of:
            return Step("rso.papers.replication.published:write_closest", _PUBLISHED)
        return super().chooser

    @property
    def chosen_by(self) -> str:
        return "closeness" if self.closest_of else super().chosen_by

    @property
    def next_round(self) -> Step:
        if self.claims:
            return Step("rso.papers.replication.claims:write_next_round", _PUBLISHED)
        return super().next_round

    def most_seeds(self, scale: float) -> int | None:
        # The claims are about full-size trials, so a quick look spends no seeds on them.
        return None if self.claims and scale < 1 else self.max_seeds

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for first, second in (("best_of", "closest_of"), ("versus", "claims")):
            if getattr(self, first) and getattr(self, second):
                raise ValueError(f"give {first} or {second}, not both")
        return self


class Orchard(Section):
    """REINFORCE's worked example, on the trajectories in config/orchard.csv."""

    alpha: Rate = 1e-4
    """The step size."""
    gamma: Share = 1.0
    """The discount."""


class Config(config.Config):
    """The config of an rso study folder."""

    studies: dict[Name, Study] = {}
    """The studies, by name."""
    orchard: Orchard = Orchard()
    """The worked example's step size and discount."""
