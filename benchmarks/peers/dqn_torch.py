# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy", "torch>=2.2"]
# ///
"""PyTorch's updates from given weights on given batches, in float32 and in float64."""

import copy
import json
import sys

import numpy as np
import torch


def updated(keys: dict, start: np.ndarray, batches: np.ndarray, dtype: torch.dtype) -> list[float]:
    """The last weights, layer by layer."""
    layers = []
    for index in range(len(start.dtype.names) // 2):
        layer = torch.nn.Linear(*start[f"weights{index}"].shape)
        layer.weight.data = torch.tensor(start[f"weights{index}"].T.copy())
        layer.bias.data = torch.tensor(start[f"bias{index}"])
        layers += [layer, torch.nn.ReLU()]
    online = torch.nn.Sequential(*layers[:-1]).to(dtype)
    target, adam = copy.deepcopy(online), torch.optim.Adam(online.parameters(), keys["alpha"])
    for count, batch in enumerate(batches, 1):
        state, next_state, reward, terminated = (
            torch.tensor(batch[name].copy()).to(dtype)
            for name in ("state", "next_state", "reward", "terminated")
        )
        taken = torch.arange(len(batch)), torch.tensor(batch["action"].astype(int))
        with torch.no_grad():
            q, q_next = target(state), target(next_state)
            future = q_next[taken[0], (online(next_state) if keys["double"] else q_next).argmax(1)]
            aim = reward + keys["gamma"] * (1 - terminated) * future
            aim -= keys["beta"] * (q.amax(1) - q[taken])
        adam.zero_grad()
        torch.nn.functional.mse_loss(online(state)[taken], aim).backward()
        adam.step()
        if count * keys["train_every"] % keys["target_every"] == 0:
            target.load_state_dict(online.state_dict())
    return torch.cat([each.t().flatten() for each in online.parameters()]).tolist()


if __name__ == "__main__":
    keys = json.loads(sys.argv[1])
    start, batches = (np.load(keys["file"])[name] for name in ("start", "batches"))
    kinds = ("float32", "float64")
    print(json.dumps({kind: updated(keys, start, batches, getattr(torch, kind)) for kind in kinds}))
