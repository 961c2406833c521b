"""DQN in the real workflow, as a researcher uses it."""

import numpy as np

import rso
from tests.helpers import ROOT

OPERATOR = f"{ROOT}/docs/tutorial/my_operators.py:cautious"  # it names `same_state`
KEYS = {
    **{"learner": "dqn", "hidden": "16x16", "train_steps": 3000, "test_episodes": 2},
    **{"reward_noise": 0.1, "keep_table": True},
}


def test_a_seed_gives_the_same_bytes_on_two_threads_and_in_a_notebook(folder):
    folder.configure({"mine": OPERATOR}, operator="mine", seeds=2, train_episodes=None, **KEYS)
    folder.run("results/studies/mine/planes.png", cores=2)
    assert (folder / "results/studies/mine/planes.png").stat().st_size > 10_000

    trial = rso.run(OPERATOR, seed=0, **KEYS)
    weights = np.load(folder.trials()[0].with_name("table0.npy"))
    assert weights.tobytes() == trial.table.tobytes()
    values = np.array([-0.5, 0.01])
    for layer in range(3):
        values = np.maximum(values, 0) if layer else values
        values = values @ weights[f"weights{layer}"] + weights[f"bias{layer}"]
    np.testing.assert_allclose(trial.values([-0.5, 0.01]), values)
    assert trial.policy([-0.5, 0.01]) == values.argmax()
