import numpy as np
import pytest

from rso.compiled.kernels import kernel
from rso.compiled.lanes import Field, lanes_of
from rso.learners.grid import aliased_rows, bins_at, cell_of, grid_of

_cell = kernel(lambda grid, lanes: cell_of(grid, lanes, 0))


def cell(grid, observation):
    seen = np.array(observation)[:, None]
    return _cell(grid, lanes_of(1, {"observation": Field("", float, seen.shape[:1], seen)}))


def test_cells_agree_with_numpy():
    bounds, bins = [(-1.2, 0.6), (-0.07, 0.07), (3.0, 4.0)], (40, 7, 1)
    edges = [np.linspace(*ends, count + 1)[1:-1] for ends, count in zip(bounds, bins, strict=True)]
    for point in np.random.default_rng(0).normal([0, 0, 3], [1, 0.06, 2], (2000, 3)):
        expected = np.ravel_multi_index(list(map(np.digitize, point, edges)), bins)
        assert cell(grid_of(bounds, bins), tuple(point)) == expected
        assert np.ravel_multi_index(bins_at(grid_of(bounds, bins), point[None]), bins) == expected


@pytest.mark.parametrize("bins", range(2, 200, 2))
def test_rest_is_the_lower_edge_of_the_middle_bin(bins):
    assert cell(grid_of([(-0.07, 0.07)], [bins]), (0.0,)) == bins // 2


def test_aliasing():
    rows = aliased_rows((40, 40)).reshape(40, 40)
    assert rows[1, 11] == rows[11, 1]
    assert rows[0, 12] == rows[1, 2]
    assert len(np.unique(rows)) == 1480
