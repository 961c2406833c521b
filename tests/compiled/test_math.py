"""`rso.math` against the C library, and compiled against plain Python."""

import numpy as np
import pytest
from numba import njit

import rso.math
from rso.compiled.plain import compiled

RANDOM = np.random.default_rng(0)
EDGES = np.array([0, 5e-324, 1e-310, 1e-300, 1, 708, 709.78, 709.79, 746, 1e300, np.inf, np.nan])
SIZES = np.concatenate(
    [EDGES, RANDOM.uniform(0, 3, 2000), 10 ** RANDOM.uniform(-20, 6, 2000), 10.0 ** np.r_[-320:309]]
)
NUMBERS = np.concatenate([SIZES, -SIZES, np.arange(500) * np.pi / 2])


def in_python(name, numbers):
    return np.array([getattr(rso.math, name)(x) for x in numbers.tolist()])


@pytest.mark.parametrize("name", rso.math.__all__)
def test_it_agrees_with_the_c_library(name):
    numbers = NUMBERS[~(np.abs(NUMBERS) > 1e6)] if name in ("sin", "cos") else NUMBERS
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(numbers.astype(np.longdouble)).astype(float)
    if name == "exp":
        expected[numbers < -708] = 0
    np.testing.assert_allclose(in_python(name, numbers), expected, rtol=4.5e-16, atol=1e-323)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_a_huge_angle_is_as_exact_as_its_own_digits_or_nan(name):
    angles = 10 ** np.random.default_rng(1).uniform(6, 15, 2000)
    found = in_python(name, angles)
    assert (np.abs(found - getattr(np, name)(angles)) <= np.spacing(angles)).all()
    assert np.abs(found).max() <= 1
    assert np.isnan(in_python(name, np.array([1.1e15, -1e300, np.inf]))).all()


@pytest.mark.parametrize("name", rso.math.__all__)
def test_vectors_give_pythons_bytes_even_for_a_caller_with_fastmath(name):
    function = compiled(getattr(rso.math, name))

    @njit(fastmath={"reassoc", "contract"})
    def over(numbers, results):
        for index in range(len(numbers)):
            results[index] = function(numbers[index])

    over(NUMBERS, results := np.zeros_like(NUMBERS))
    np.testing.assert_array_equal(results, in_python(name, NUMBERS))


def test_a_users_operator_and_environment_have_it_compiled_and_in_python(tmp_path):
    (tmp_path / "mine.py").write_text("""
import rso.math
from rso.math import exp, log
actions, observations, max_steps = 2, [(-1.0, 1.0)], 20
def reset(): return 0.0
def step(state, action): return rso.math.sin(state + action - 0.3), rso.math.cos(state), False
def soft(reward, discount, q_next): return reward + discount * log(exp(q_next[0]) + exp(q_next[1]))
""")
    keys = {"environment": f"{tmp_path}/mine.py", "train_episodes": 20, "test_episodes": 2}
    fast, plain = (rso.run(f"{tmp_path}/mine.py:soft", debug=on, **keys) for on in (False, True))
    assert fast.episodes["gap"].max() > 0
    assert fast.episodes.equals(plain.episodes)
