"""Tabular Q-learning, with any operator."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled import inline, uniform, unrolled
from rso.config.beta import Beta
from rso.config.setting import Setting
from rso.environments.grid import Grid, cell_of, grid_of, rows_of
from rso.environments.world import TERMINATED
from rso.learning.choice import any_as_good, best_and_gap, explore
from rso.learning.draws import DRAWS, Parameters
from rso.learning.loop import Learner
from rso.learning.targets import compiled

SMALL = 0.01  # `initial_q: random` is uniform within this of zero


class Agent(NamedTuple):
    table: np.ndarray  # (lane, row) records of each action's value `q` and its `updates`
    grid: Grid
    rows: np.ndarray  # by cell
    cell: np.ndarray  # by lane: where it is now
    acted_in: np.ndarray  # by lane: the row of its last action
    gamma: float
    terminal_discount: float
    beta: Parameters
    beta_scale: float
    alpha_power: float
    perturb: bool
    first_reward: bool


@inline
def perceive(agent: Agent, lane: int, observation: Any) -> None:
    agent.cell[lane] = cell_of(agent.grid, observation)


@inline
def act(agent: Agent, lane: int, trial: Any) -> int:
    row = agent.acted_in[lane] = agent.rows[agent.cell[lane]]
    q, stream = unrolled(agent.table[lane, row]["q"]), trial["stream"]
    best, gap = best_and_gap(q)
    trial["gaps"] += gap
    if trial["training"] and uniform(stream) < trial["epsilon"]:
        return explore(q, agent.perturb, stream)
    return best if gap > 0 else any_as_good(q, best, stream)


@cache
def learning_with(
    operator: Callable[..., float], draw: Callable[..., float], by_visits: bool
) -> Any:
    @inline
    def learn(agent: Agent, lane: int, trial: Any, taken: int, reward: float, ending: int) -> None:
        action = np.uint32(taken)  # unsigned, which spares the check for a negative index
        row, next_row = agent.acted_in[lane], agent.rows[agent.cell[lane]]
        q, updates = agent.table[lane, row]["q"], agent.table[lane, row]["updates"]
        q_next = agent.table[lane, next_row]["q"]
        discount = agent.terminal_discount if ending == TERMINATED else agent.gamma
        beta = agent.beta_scale * draw(agent.beta, trial["stream"])
        target = operator(q, q_next, np.int64(action), reward, discount, row == next_row, beta)

        alpha = trial["alpha"]
        if by_visits:  # settled when compiling
            alpha /= (updates[action] + 1) ** agent.alpha_power
        q[action] += alpha * (target - q[action])
        if by_visits or updates[action] == 0:
            updates[action] += 1
            if updates[action] == 1 and agent.first_reward:
                q[action] = reward

    return learn


def build(setting: Setting, seeds: Sequence[int]) -> Learner:
    actions = setting.environment.actions
    rows = rows_of(setting.bins, setting.cells == "aliased")
    by_visits = setting.alpha_schedule == "robbins_monro"
    counter = "i8" if by_visits else "u1"  # otherwise it only tells the first update from the rest
    entry = np.dtype([("q", "f8", (actions,)), ("updates", counter, (actions,))], align=True)
    table = np.zeros((len(seeds), int(rows.max()) + 1), dtype=entry)
    for q, seed in zip(table["q"], seeds, strict=True):
        if setting.initial_q == "random":
            q[:] = np.random.default_rng([seed, *b"initial_q"]).uniform(-SMALL, SMALL, q.shape)
        elif setting.initial_q not in ("first_reward", 0):
            q[:] = setting.initial_q
    beta = setting.beta or Beta.constant(0)
    agent = Agent(
        table,
        grid_of(setting.bounds, setting.bins),
        rows,
        cell=np.zeros(len(seeds), dtype=np.uint32),
        acted_in=np.zeros(len(seeds), dtype=np.uint32),
        gamma=setting.gamma,
        terminal_discount=setting.gamma if setting.terminal == "bootstrap" else 0.0,
        beta=beta.parameters,
        beta_scale=setting.gamma if setting.gap_term == "inside" else 1.0,
        alpha_power=setting.alpha_power or 0.0,
        perturb=setting.exploration == "perturb",
        first_reward=setting.initial_q == "first_reward",
    )
    learn = learning_with(compiled(str(setting.target)), DRAWS[beta.kind], by_visits)
    return Learner(agent, table["q"], perceive, act, learn)


def kept(setting: Setting, table: np.ndarray) -> np.ndarray:
    """The table as users read it: indexed by each dimension's bin, then by the action."""
    return table[rows_of(setting.bins, setting.cells == "aliased")].reshape(*setting.bins, -1)
