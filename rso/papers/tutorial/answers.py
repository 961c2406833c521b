"""The tutorial's questions about the orchard, answered from the worked tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rso.reports.pages.exhibit import Exhibit, plain
from rso.reports.wording import Row, counted

_SHOWN_STEPS = 30


def exhibit(steps: pd.DataFrame) -> Exhibit:
    return Exhibit.of(
        f"The orchard with one feature for each action: {min(len(steps), _SHOWN_STEPS)} of "
        f"{len(steps)} steps. The probability is before each update, and θ is after it.",
        ["Episode", "Action", "Reward", "Return", "π(Harvest)", "θ(Wait)", "θ(Harvest)"],
        map(_cells, steps.head(_SHOWN_STEPS).to_dict("records")),
    )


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
    steps = tables["orchard"]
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
        for name in ("orchard_state", "orchard_state_action")
    }
    return [
        f"Harvesting ends {direction} likely than it began: its probability goes from "
        f"{steps['p_harvest'].iloc[0]:g} to {(1 + np.tanh(lead / 2)) / 2:.6f}. REINFORCE credits "
        "the action taken with the whole return that follows, not with its own reward. "
        + " ".join(pulls),
        "The gradient of ln π is the taken action's features less their average over all actions. "
        "The three concentrations are the same whichever action is taken, so the two cancel: with "
        f"them as features, the largest |θ| ever reached is {largest['orchard_state']:.3g}. Their "
        "product with the action gives each action three features of its own. "
        f"With those, the largest |θ| is {largest['orchard_state_action']:.3g}.",
    ]
