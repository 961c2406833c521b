"""The tutorial's questions about the orchard, answered from the worked tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rso.reports.pages.exhibit import Exhibit, plain

_SHOWN_STEPS = 30


def exhibit(steps: pd.DataFrame) -> Exhibit:
    return Exhibit.of(
        f"The orchard with one feature for each action: {min(len(steps), _SHOWN_STEPS)} of "
        f"{len(steps)} steps. The probability is before each update, and θ is after it.",
        ["Episode", "Action", "Reward", "Return", "π(Harvest)", "θ(Wait)", "θ(Harvest)"],
        (
            [
                *(plain(row[key]) for key in ("episode", "action", "reward", "return")),
                *(
                    plain(round(row[key], 9))
                    for key in ("p_harvest", "theta_wait", "theta_harvest")
                ),
            ]
            for row in steps.head(_SHOWN_STEPS).to_dict("records")
        ),
    )


def answers(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    steps = tables["orchard"]
    moves = steps["theta_harvest"].diff().fillna(steps["theta_harvest"])
    pulls = {
        action: f"the {mask.sum()} {action} step{'s' * int(mask.sum() != 1)}, with returns of "
        f"{plain(steps['return'][mask].sum())} in all, moved θ(Harvest) by {moves[mask].sum():+.3g}"
        for action in ("Wait", "Harvest")
        for mask in [steps["action"] == action]
    }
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
        "the action taken with the whole return that follows, not with its own reward, so waiting "
        f"shares in the profit of a later harvest. Here {pulls['Wait']}, and {pulls['Harvest']}.",
        "The gradient of ln π is the taken action's features less their average over all actions. "
        "The three concentrations are the same whichever action is taken, so the two cancel: with "
        f"them as features, the largest |θ| ever reached is {largest['orchard_state']:.3g}. Their "
        "product with the action gives each action three features of its own, which do not cancel. "
        f"With those, the largest |θ| is {largest['orchard_state_action']:.3g}.",
    ]
