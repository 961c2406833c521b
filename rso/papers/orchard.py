"""REINFORCE on given trajectories, step by step, as in the orchard of Andreadis's tutorial."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rso import spreadsheet
from rso.errors import RsoError
from rso.learners.reinforce import reinforce_step, to_returns
from rso.papers.config import Orchard
from rso.papers.outputs import Material
from rso.reports.pages.model import Row, Section, Table, Text
from rso.reports.pages.wording import counted, plain

ACTIONS = ("wait", "harvest")
CONCENTRATIONS = ("A", "B", "C")
COLUMNS = (*CONCENTRATIONS, "action", "reward")
# For each choice of features, the names of θ's entries: a row for each action, or one for both.
THETA = {
    "action": [[action] for action in ACTIONS],
    "state": [list(CONCENTRATIONS)],
    "state_action": [[f"{action}_{name}" for name in CONCENTRATIONS] for action in ACTIONS],
}
_SHOWN_STEPS = 30


class OrchardStep(NamedTuple):
    state: tuple[float, ...]
    action: int
    reward: float


def read_episodes(path: str) -> list[list[OrchardStep]]:
    """Read the file's episodes, in order. Without an `episode` column, it holds one."""
    sheet = spreadsheet.read(path, COLUMNS, optional=["episode"])
    cells = sheet.cells
    # Other columns are notes, but ignoring this one would join the episodes silently.
    if "episode" not in cells and (near := [c for c in cells if c.lower().startswith("ep")]):
        raise RsoError(f"{path}: column {near[0].lower()!r}: did you mean 'episode'?")
    states = zip(*(sheet.numbers(name).tolist() for name in CONCENTRATIONS), strict=True)
    rewards = sheet.numbers("reward").tolist()
    episodes: dict[str, list[OrchardStep]] = {}
    for row, state, reward in zip(cells.index, states, rewards, strict=True):
        if (action := cells.at[row, "action"].lower()) not in ACTIONS:
            raise sheet.fault(row, "action", "must be Wait or Harvest")
        episode = cells.at[row, "episode"].lower() if "episode" in cells else "only"
        if not episode or (episode in episodes and episode != next(reversed(episodes))):
            problem = "must name an episode, and an episode's rows must be together"
            raise sheet.fault(row, "episode", problem)
        episodes.setdefault(episode, []).append(OrchardStep(state, ACTIONS.index(action), reward))
    return list(episodes.values())


def work_through(
    episodes: list[list[OrchardStep]], features: str, alpha: float, gamma: float
) -> Iterator[dict[str, object]]:
    """Yield a row for each step: the probabilities before its update, and θ after it."""
    names = np.array(THETA[features])
    theta, chances = np.zeros(names.shape), np.zeros(len(ACTIONS))
    for episode, steps in enumerate(episodes, start=1):
        returns = np.array([step.reward for step in steps])
        to_returns(returns, gamma)
        for t, step in enumerate(steps):
            phi = np.ones(1) if features == "action" else np.array(step.state)
            reinforce_step(theta, phi, step.action, alpha * gamma**t * returns[t], chances)
            if not np.isfinite(theta).all():
                raise RsoError(f"θ overflows in episode {episode}, step {t + 1}")
            yield {
                "episode": episode,
                "step": t + 1,
                **dict(zip(CONCENTRATIONS, step.state, strict=True)),
                "action": ACTIONS[step.action].title(),
                "reward": step.reward,
                "return": returns[t],
                **{f"p_{action}": p for action, p in zip(ACTIONS, chances, strict=True)},
                **{f"theta_{name}": x for name, x in zip(names.flat, theta.flat, strict=True)},
            }


def worked(material: Material, orchard: Orchard) -> tuple[pd.DataFrame, ...]:
    """Work through config/orchard.csv, once for each choice of features."""
    episodes = read_episodes(material.files["config/orchard.csv"])
    return tuple(
        pd.DataFrame(work_through(episodes, features, orchard.alpha, orchard.gamma))
        for features in THETA
    )


def appendix(tables: Mapping[str, pd.DataFrame]) -> Section:
    """Answer the tutorial's questions. `tables` has what `worked` gives, by their features."""
    steps, (harvesting, concentrations) = tables["action"], answers(tables)
    introduction = (
        "This works through the trajectories in config/orchard.csv as Andreadis does in "
        "“Reinforcement Learning Tutorial 6” (2024): a softmax over linear action preferences, "
        "Monte Carlo returns, and an update after each step."
    )
    table = Table(
        f"The orchard with one feature for each action: {min(len(steps), _SHOWN_STEPS)} of "
        f"{len(steps)} steps. The probability is before each update, and θ is after it.",
        ["Episode", "Action", "Reward", "Return", "π(Harvest)", "θ(Wait)", "θ(Harvest)"],
        list(map(_cells, steps.head(_SHOWN_STEPS).to_dict("records"))),
        label="Table 7",
    )
    questions = [
        Section("Why does the chance of harvesting change as it does?", [Text(harvesting)]),
        Section("Why do the concentrations alone teach nothing?", [Text(concentrations)]),
    ]
    return Section("Appendix: REINFORCE in the orchard", [Text(introduction), table, *questions])


def _cells(row: Row) -> list[str]:
    given = [row[key] for key in ("episode", "action", "reward", "return")]
    learned = [round(row[key], 9) for key in ("p_harvest", "theta_wait", "theta_harvest")]
    return list(map(plain, given + learned))


def _waiting_profits(steps: pd.DataFrame) -> bool:
    """Tell whether some Wait has a positive return only thanks to a later Harvest."""
    harvests = steps["reward"].where(steps["action"] == "Harvest", 0)
    to_come = harvests[::-1].groupby(steps["episode"]).cumsum()[::-1]
    gains = (steps["return"] > 0) & (steps["reward"] <= 0) & (to_come > 0)
    return bool((gains & (steps["action"] == "Wait")).any())


def _pull(action: str, returns: pd.Series, move: float) -> str:
    return (
        f"The {counted(len(returns), f'{action} step')}, with a total return of "
        f"{plain(returns.sum())}, moved θ(Harvest) by {'−' if move < 0 else '+'}{abs(move):.3g}."
    )


def answers(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    steps = tables["action"]
    moves = steps["theta_harvest"].diff().fillna(steps["theta_harvest"])
    pulls = [
        _pull(action, steps["return"][taken], moves[taken].sum())
        for action in ("Wait", "Harvest")
        if (taken := steps["action"] == action).any()
    ]
    if _waiting_profits(steps):
        pulls.insert(0, "So waiting shares in the profit of a later harvest.")
    last = steps.iloc[-1]
    lead = last["theta_harvest"] - last["theta_wait"]
    direction = "less" if lead < 0 else "more" if lead > 0 else "no more"
    largest = {
        name: np.abs(tables[name].filter(like="theta_").to_numpy()).max()
        for name in ("state", "state_action")
    }
    return [
        f"Harvesting ends {direction} likely than it began: its probability goes from "
        f"{steps['p_harvest'].iloc[0]:g} to {(1 + np.tanh(lead / 2)) / 2:.6f}. REINFORCE credits "
        "the action taken with the whole return that follows, not with its own reward. "
        + " ".join(pulls),
        "The gradient of ln π is the taken action's features less their average over all actions. "
        "The three concentrations are the same whichever action is taken, so the two cancel: with "
        f"them as features, the largest |θ| ever reached is {largest['state']:.3g}. Their "
        "product with the action gives each action three features of its own. "
        f"With those, the largest |θ| is {largest['state_action']:.3g}.",
    ]
