"""Which candidates a search tries: points of the unit cube, or settings of a grid.

In the cube, the first round is a Sobol sequence. A Gaussian process then smooths the ranks of all
scores so far, so that no single lucky run counts for much. Each later round is drawn around the
points that it rates best, and the very best is the winner.

In a grid, each key's values are covered evenly.
"""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

ROUND = 16  # points
MAX_DIMENSIONS = 10

# A setting's values, as text: those of the study's keys, and those of its method's own.
Labels = tuple[Mapping[str, str], Mapping[str, str]]


def first_round(dimensions: int, random: np.random.Generator) -> np.ndarray:
    """Spread points evenly. With fewer dimensions, the first ones get the same values."""
    from scipy.stats import qmc  # which is slow to import

    return qmc.Sobol(MAX_DIMENSIONS, rng=random).random(ROUND)[:, :dimensions]


def next_round(tried: np.ndarray, ratings: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draw points around the best of those `tried`, which are (point, dimension)."""
    best = tried[np.argsort(ratings, kind="stable")[-max(4, len(tried) // 8) :]]
    centres = best[random.integers(len(best), size=ROUND)]
    noise = random.standard_normal((MAX_DIMENSIONS, ROUND)).T[:, : tried.shape[1]]
    return np.clip(centres + (0.7 * best.std(axis=0) + 0.06) * noise, 0, 1)


def ratings_of(tried: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Rate each point by its own rank and those of its neighbours. Higher is better."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern, WhiteKernel

    if not (tried.size and ranks.std()):
        return np.zeros(len(ranks))
    kernel = Matern([0.3] * tried.shape[1], (0.1, 1), nu=2.5) + WhiteKernel(0.3, (0.05, 1))
    # A length scale at its bound is fine. Searches run on threads, so this cannot be undone after.
    warnings.filterwarnings(
        "ignore", category=ConvergenceWarning, module="sklearn.gaussian_process"
    )
    smoother = GaussianProcessRegressor(kernel, normalize_y=True).fit(tried, ranks)
    return smoother.predict(tried).round(9)


def draw(grid: Sequence[Labels], size: int, random: np.random.Generator) -> list[int]:
    """Draw the places of so many settings. A larger draw begins with a smaller one.

    Each time it takes, at random, one of those whose values have been drawn least. The study's
    keys come first, so that all methods get the same values of them. The method's own are drawn
    independently, and told apart by their order alone, so that their names play no part.
    """
    of_study, of_method = zip(*grid, strict=True)
    parts = list(map(_Keys, (of_study, of_method), random.spawn(2), (True, False)))
    is_taken, places = np.zeros(len(grid), bool), []
    for _ in range(size):
        costs = [is_taken, *(cost for part in parts for cost in part.costs())]
        places.append(place := np.lexsort(costs[::-1])[0].item())
        is_taken[place] = True
        for part in parts:
            part.count(place)
    return places


class _Keys:
    """Some keys of a grid, and how often each setting's values of them have been drawn."""

    def __init__(
        self, rows: Sequence[Mapping[str, str]], random: np.random.Generator, by_name: bool
    ) -> None:
        keys = list(dict.fromkeys(key for row in rows for key in row))
        texts = [[row.get(key, "") for row in rows] for key in (sorted(keys) if by_name else keys)]
        numbered = [np.unique(text, return_inverse=True)[1] for text in texts]
        self._values = np.reshape(numbered, (len(keys), len(rows))).T  # (setting, key)
        self._combinations = np.unique(self._values, axis=0, return_inverse=True)[1].ravel()
        self._uses_together, self._uses_apart = np.zeros((2, len(rows)), int)
        self._random = random

    def costs(self) -> list[np.ndarray]:
        tie_breaks = self._random.random(self._combinations.max() + 1)[self._combinations]
        return [self._uses_together, self._uses_apart, tie_breaks]

    def count(self, place: int) -> None:
        self._uses_together += self._combinations == self._combinations[place]
        self._uses_apart += (self._values == self._values[place]).sum(axis=1)
