"""Read orchard trajectories from a CSV file, as a spreadsheet saves one."""

from typing import NamedTuple

from rso import spreadsheet
from rso.errors import RsoError

ACTIONS = ("wait", "harvest")
CONCENTRATIONS = ("A", "B", "C")
COLUMNS = (*CONCENTRATIONS, "action", "reward")


class Step(NamedTuple):
    state: tuple[float, ...]
    action: int
    reward: float


def read_episodes(path: str) -> list[list[Step]]:
    """Read the file's episodes, in order. Without an `episode` column, it holds one."""
    sheet = spreadsheet.read(path, COLUMNS, optional=["episode"])
    cells = sheet.cells
    # Other columns are notes, but ignoring this one would join the episodes silently.
    if "episode" not in cells and (near := [c for c in cells if c.lower().startswith("ep")]):
        raise RsoError(f"{path}: column {near[0].lower()!r}: did you mean 'episode'?")
    states = zip(*map(sheet.numbers, CONCENTRATIONS), strict=True)
    episodes: dict[str, list[Step]] = {}
    for row, state, reward in zip(cells.index, states, sheet.numbers("reward"), strict=True):
        if (action := cells.at[row, "action"].lower()) not in ACTIONS:
            raise sheet.fault(row, "action", "must be Wait or Harvest")
        episode = cells.at[row, "episode"].lower() if "episode" in cells else "only"
        if not episode or (episode in episodes and episode != next(reversed(episodes))):
            problem = "must name an episode, and an episode's rows must be together"
            raise sheet.fault(row, "episode", problem)
        episodes.setdefault(episode, []).append(Step(state, ACTIONS.index(action), reward))
    return list(episodes.values())
