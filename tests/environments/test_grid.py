import numpy as np
import pytest

from rso.compiled import kernel
from rso.environments.grid import cell_of, grid_of, rows_of

cell = kernel(lambda grid, observation: cell_of(grid, observation))


def test_cells_agree_with_numpy():
    bounds, bins = [(-1.2, 0.6), (-0.07, 0.07), (3.0, 4.0)], (40, 7, 1)
    edges = [np.linspace(*ends, count + 1)[1:-1] for ends, count in zip(bounds, bins, strict=True)]
    for point in np.random.default_rng(0).normal([0, 0, 3], [1, 0.06, 2], (2000, 3)):
        expected = np.ravel_multi_index(list(map(np.digitize, point, edges)), bins)
        assert cell(grid_of(bounds, bins), tuple(point)) == expected


@pytest.mark.parametrize("bins", range(2, 200, 2))
def test_rest_is_the_lower_edge_of_the_middle_bin(bins):
    assert cell(grid_of([(-0.07, 0.07)], [bins]), (0.0,)) == bins // 2


def test_aliasing():
    rows = rows_of((40, 40), aliased=True).reshape(40, 40)
    assert rows[1, 11] == rows[11, 1]
    assert rows[0, 12] == rows[1, 2]
    assert len(np.unique(rows)) == 1480
    assert len(np.unique(rows_of((40, 40), aliased=False))) == 1600
