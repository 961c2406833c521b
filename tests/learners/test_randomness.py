"""Random numbers and draws of β against their distributions."""

import numpy as np
import pytest
from scipy import stats

from rso.compiled.kernels import kernel
from rso.compiled.randomness import normal, streams, uniform, uniform_if
from rso.operators.operator import Beta

DRAWN = 50_000


@kernel
def _fill(out, function, arguments, stream):
    for index in range(len(out)):
        out[index] = function(*arguments, stream, 0)


def sample(function, *arguments, seed=0, purpose="test"):
    out = np.zeros(DRAWN)
    _fill(out, function, arguments, streams([seed], purpose))
    return out


def test_streams_are_uniform_and_independent():
    drawn = [sample(uniform, seed=seed) for seed in range(20)] + [sample(uniform, purpose="other")]
    assert stats.kstest(np.concatenate(drawn), "uniform").pvalue > 0.001
    correlations = np.corrcoef([*drawn, np.roll(drawn[0], 1), np.roll(drawn[0], 2)])
    assert np.abs(correlations[np.triu_indices(23, k=1)]).max() < 4.5 / DRAWN**0.5


def test_vectors_of_lanes_draw_the_same_numbers_as_one_lane():
    in_vectors = kernel(lambda is_drawn, stream, lane: uniform_if(is_drawn, stream, lane))
    stream = streams([0, 0], "test")
    in_vectors(False, stream, 1)  # which takes no number
    assert [in_vectors(True, stream, 1) for _ in range(DRAWN)] == sample(uniform).tolist()


def test_normal_numbers_are_normal_in_the_middle_and_in_the_tails():
    drawn = np.concatenate([sample(normal, seed=seed) for seed in range(100)])
    assert stats.kstest(drawn, "norm").pvalue > 0.001
    edges = [-np.inf, -4, -3.7, -3.3, -2, -0.1, 0.1, 2, 3.3, 3.7, 4, np.inf]
    expected = len(drawn) * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(drawn, edges)[0], expected).pvalue > 0.001


@pytest.mark.parametrize(
    ("spec", "distribution"),
    [
        ({"uniform": [0.5, 2]}, stats.uniform(0.5, 1.5)),
        ({"beta": [2, 5], "scale": 2}, stats.beta(2, 5, scale=2)),
        ({"beta": [0.3, 0.5]}, stats.beta(0.3, 0.5)),
    ],
)
def test_beta_follows_its_distribution(spec, distribution):
    beta = Beta(**spec)
    assert stats.kstest(sample(beta.draw, beta.parameters), distribution.cdf).pvalue > 0.001
    assert (beta.mean, beta.sd) == pytest.approx((distribution.mean(), distribution.std()))


def test_a_two_point_beta():
    beta = Beta(two_point=[0.5, 3], p=0.2)
    drawn = sample(beta.draw, beta.parameters)
    assert set(drawn) == {0.5, 3}
    assert (drawn.mean(), drawn.std()) == pytest.approx((beta.mean, beta.sd), abs=0.02)
