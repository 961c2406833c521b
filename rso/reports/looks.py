"""Each method's colour, marker and place, which are the same in all of a study's figures."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from rso.studies.naming import look_up

# From the palettes of Okabe and Ito and of Tol, which colour-blind readers can tell apart. The
# first few also differ in grey. Past those, the markers tell them apart.
COLOURS = ["#000000", "#E69F00", "#0072B2", "#D55E00", "#56B4E9", "#882255"]
COLOURS += ["#009E73", "#CC79A7", "#332288", "#999933", "#888888", "#DDCC77"]
MARKERS = "os^Dv*PX<>hp"

# These keep their look from one study to the next.
_USUAL = {"bellman": 0, "consistent": 1, "rso_stochastic": 2, "rso_deterministic": 3}


class Look(NamedTuple):
    order: int
    colour: str
    marker: str


def looks_of(
    methods: Mapping[str, str], order: Sequence[str] = (), colours: Mapping[str, str] | None = None
) -> dict[str, Look]:
    """Give each method a look of its own. `methods` has the operator of each, in their order.

    The user's `order` and `colours` go by operator.
    """
    wanted = {operator: place for place, operator in enumerate(order)}
    ranked = sorted(methods, key=lambda method: wanted.get(methods[method], len(order)))
    slots: dict[str, int] = {}
    for method, operator in methods.items():
        if operator in _USUAL and _USUAL[operator] not in slots.values():
            slots[method] = _USUAL[operator]
    free = (slot for slot in count() if slot not in slots.values())
    found = {}
    for method, operator in methods.items():
        lap, slot = divmod(slots[method] if method in slots else next(free), len(COLOURS))
        colour = look_up(colours or {}, operator) or COLOURS[slot]
        found[method] = Look(ranked.index(method), colour, MARKERS[(slot + lap) % len(MARKERS)])
    return found
