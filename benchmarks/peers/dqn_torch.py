# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy", "torch>=2.2"]
# ///
"""PyTorch's updates from given weights on given places in a buffer, in float32 and float64."""

import copy
import json
import sys

import numpy as np
import torch


def n_step_sample(keys: dict, steps: np.ndarray) -> tuple:
    """The first of these steps, joined with those that follow it in its episode."""
    steps = steps[: keys["n_step"]]
    steps = steps[: 1 + min([*np.flatnonzero(steps["ends_episode"]), len(steps)])]
    reward = steps["reward"] @ keys["gamma"] ** np.arange(len(steps))
    discount = 0.0 if steps[-1]["terminated"] else keys["gamma"] ** len(steps)
    return steps[0]["state"], steps[0]["action"], reward, discount, steps[-1]["next_state"]


def updated(
    keys: dict, start: np.ndarray, buffer: np.ndarray, picks: np.ndarray, dtype: torch.dtype
) -> list[float]:
    """The last weights, layer by layer."""
    layers = []
    for index in range(len(start.dtype.names) // 2):
        layer = torch.nn.Linear(*start[f"weights{index}"].shape)
        layer.weight.data = torch.tensor(start[f"weights{index}"].T.copy())
        layer.bias.data = torch.tensor(start[f"bias{index}"])
        layers += [layer, torch.nn.ReLU()]
    online = torch.nn.Sequential(*layers[:-1]).to(dtype)
    target, adam = copy.deepcopy(online), torch.optim.Adam(online.parameters(), keys["alpha"])
    loss = {"squared": torch.nn.MSELoss(), "huber": torch.nn.SmoothL1Loss()}[keys["loss"]]
    for index, places in enumerate(picks):
        rounds, turn = divmod(index, keys["gradient_steps"])
        step = keys["learning_starts"] + (rounds + 1) * keys["train_every"]
        samples = [n_step_sample(keys, buffer[place:step]) for place in places]
        state, action, reward, discount, next_state = (
            torch.tensor(np.array(part)).to(dtype) for part in zip(*samples, strict=True)
        )
        taken = torch.arange(len(places)), action.long()
        with torch.no_grad():
            q, q_next = target(state), target(next_state)
            future = q_next[taken[0], (online(next_state) if keys["double"] else q_next).argmax(1)]
            td_target = reward + discount * future - keys["beta"] * (q.amax(1) - q[taken])
        adam.zero_grad()
        loss(online(state)[taken], td_target).backward()
        if keys["max_grad_norm"]:
            torch.nn.utils.clip_grad_norm_(online.parameters(), keys["max_grad_norm"])
        adam.step()
        if turn + 1 == keys["gradient_steps"] and step % keys["target_every"] == 0:
            for old, new in zip(target.parameters(), online.parameters(), strict=True):
                old.data.lerp_(new.data, keys["target_rate"])
    return torch.cat([each.t().flatten() for each in online.parameters()]).tolist()


if __name__ == "__main__":
    keys = json.loads(sys.argv[1])
    given = [np.load(keys["file"])[name] for name in ("start", "buffer", "picks")]
    kinds = ("float32", "float64")
    print(json.dumps({kind: updated(keys, *given, getattr(torch, kind)) for kind in kinds}))
