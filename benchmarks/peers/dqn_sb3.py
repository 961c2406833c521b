# /// script
# requires-python = ">=3.11"
# dependencies = ["stable-baselines3>=2.3"]
# ///
"""Stable-Baselines3's DQN, given rso's keys as JSON. It has Bellman's operator alone."""

import json
import math
import sys
import time
from unittest import mock

import numpy as np
import torch
from stable_baselines3 import DQN


def train(keys: dict, seed: int) -> tuple[float, float]:
    """CPU seconds, and the mean return of the episodes that ended in the last tenth."""
    model = DQN(
        "MlpPolicy",
        keys["environment"],
        policy_kwargs={"net_arch": keys["hidden"]},
        learning_rate=keys["alpha"],
        gamma=keys["gamma"],
        batch_size=keys["batch_size"],
        buffer_size=keys["buffer_size"],
        learning_starts=keys["learning_starts"],
        train_freq=keys["train_every"],
        target_update_interval=keys["target_every"],
        exploration_initial_eps=keys["epsilon"],
        exploration_final_eps=keys["epsilon_min"],
        exploration_fraction=keys["exploration_fraction"],
        max_grad_norm=math.inf,
        seed=seed,
        device="cpu",
    )
    started = time.process_time()
    # It has no setting for its loss, which is Huber's.
    with mock.patch("torch.nn.functional.smooth_l1_loss", torch.nn.functional.mse_loss):
        model.learn(keys["train_steps"])
    seconds = time.process_time() - started
    (monitor,) = model.get_env().envs
    is_late = np.cumsum(monitor.get_episode_lengths()) > 0.9 * keys["train_steps"]
    return seconds, float(np.array(monitor.get_episode_rewards())[is_late].mean())


if __name__ == "__main__":
    torch.set_num_threads(1)
    keys = json.loads(sys.argv[1])
    seconds, returns = zip(*(train(keys, seed) for seed in keys["seeds"]), strict=True)
    print(json.dumps({"seconds": sum(seconds), "returns": returns}))
