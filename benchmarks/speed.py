"""A measured speed, with proof that something was learned at that speed."""

from typing import NamedTuple


class Speed(NamedTuple):
    steps: int
    seconds: float  # of CPU time
    final_length: float  # of the last training episodes

    @property
    def rate(self) -> float:
        return self.steps / self.seconds
