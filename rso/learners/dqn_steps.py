"""What DQN does in each step, compiled. It has one lane."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Fields, Lanes
from rso.environments.world import TERMINATED
from rso.learners import adam, replay
from rso.learners.action_values import View, felt_reward, within
from rso.learners.encoding import encode
from rso.learners.exploring import best_and_gap, choose
from rso.learners.loop import progress
from rso.learners.network import Gradient, Matrices, Network, backward, forward
from rso.operators.operator import Call, Constants

# Of `Shared.values`: the target network's at each state and the next, and the online one's there.
Q, Q_NEXT, ONLINE_NEXT = range(3)


class Shared(NamedTuple):
    online: Network
    target: Network
    moments: np.ndarray
    gradient: Gradient
    acting: Matrices  # the units for one observation
    batch: Matrices
    values: np.ndarray  # (which, sample, action)
    places: np.ndarray
    origins: np.ndarray
    buffer: np.ndarray
    picked: np.ndarray  # the batch, as places in the buffer
    operator: Constants
    gamma: float
    terminal_discount: float
    beta_scale: float
    epsilon: float
    epsilon_min: float
    exploration_fraction: float
    learning_starts: int
    train_every: int
    target_every: int
    perturb: bool
    double: bool
    needs_q: bool  # an operator that ignores `q` saves a pass through the network


def fields_for(dimensions: int, actions: int) -> Fields:
    return {
        **{name: np.zeros((actions, 1)) for name in ("values", "q", "q_next")},
        **{name: np.zeros(actions) for name in ("spare", "spare_next")},
        **{name: np.zeros(1, dtype=np.int64) for name in ("offered", "seen", "updates")},
        "epsilon": np.zeros(1),
        "current": np.zeros(dimensions, dtype=np.float32),  # the state
    }


@cache
def functions(call: Call, view: View, operators_view: View) -> tuple[Any, ...]:
    target, draw = call

    @inline
    def value(dqn: Shared, lanes: Lanes, lane: int) -> float:
        return max(view(lanes.values, 0, lanes.offered[0], lanes.spare))

    @inline
    def act(dqn: Shared, lanes: Lanes) -> None:
        values = view(lanes.values, 0, lanes.offered[0], lanes.spare)
        best, gap = best_and_gap(values)
        lanes.gaps[0] += gap
        spent = progress(lanes, 0) + lanes.pace[0]
        left = 1 - spent / dqn.exploration_fraction if spent < dqn.exploration_fraction else 0.0
        lanes.epsilon[0] = dqn.epsilon_min + left * (dqn.epsilon - dqn.epsilon_min)
        lanes.action[0] = choose(values, best, gap, dqn.perturb, lanes, 0)

    @inline
    def aim(dqn: Shared, lanes: Lanes, sample: int) -> float:
        step = dqn.buffer[dqn.picked[sample]]
        shift = _double_shift(dqn.values, sample, step.next_offered) if dqn.double else 0.0
        for action in range(len(lanes.q)):
            lanes.q[action, 0] = dqn.values[Q, sample, action]
            lanes.q_next[action, 0] = dqn.values[Q_NEXT, sample, action] + shift
        q = operators_view(lanes.q, 0, step.offered, lanes.spare)
        q_next = operators_view(lanes.q_next, 0, step.next_offered, lanes.spare_next)
        discount = dqn.terminal_discount if step.terminated else dqn.gamma
        beta = dqn.beta_scale * draw(dqn.operator.beta, lanes.stream, 0)
        action, unused_next_action = within(q, step.action), within(q_next, 0)
        return target(
            *(q, q_next, action, step.reward, discount, replay.is_same_state(step), beta),
            *(unused_next_action, lanes.epsilon[0], progress(lanes, 0), dqn.operator.params),
        )

    @inline
    def update(dqn: Shared, lanes: Lanes) -> None:
        """One step of Adam on the mean squared error of a batch."""
        replay.sample(dqn.buffer, lanes.seen[0], dqn.picked, lanes.stream)
        _evaluate_batch(dqn)
        outputs, slopes = dqn.batch[-1], dqn.gradient.of_units[-1]
        for sample, place in enumerate(dqn.picked):
            taken = dqn.buffer[place].action
            error = outputs[sample, taken] - aim(dqn, lanes, sample)
            for action in range(len(lanes.q)):
                slopes[sample, action] = 0
            slopes[sample, taken] = 2 * error / len(dqn.picked)
        backward(dqn.online, dqn.batch, dqn.gradient)
        lanes.updates[0] += 1
        gradient = dqn.gradient.of_weights.flat
        adam.descend(dqn.online.flat, gradient, dqn.moments, lanes.alpha[0], lanes.updates[0])

    @inline
    def learn(dqn: Shared, lanes: Lanes) -> None:
        if lanes.training[0]:
            _remember(dqn, lanes)
            if lanes.seen[0] > dqn.learning_starts:
                if lanes.seen[0] % dqn.train_every == 0:
                    update(dqn, lanes)
                if lanes.seen[0] % dqn.target_every == 0:
                    replay.copy(dqn.online.flat, dqn.target.flat)
        perceive(dqn, lanes, 0)

    return perceive, act, learn, value


@inline
def perceive(dqn: Shared, lanes: Lanes, lane: int) -> None:
    """Take the observation as the current state, and value its actions."""
    _observe(dqn, lanes, lanes.current)
    lanes.offered[0] = lanes.available[0]
    encode(dqn.places, lanes.current, dqn.acting[0][0])
    forward(dqn.online, dqn.acting)
    for action in range(len(lanes.values)):
        lanes.values[action, 0] = dqn.acting[-1][0, action]


@inline
def _observe(dqn: Shared, lanes: Lanes, state: np.ndarray) -> None:
    for dimension in range(len(state)):
        state[dimension] = lanes.observation[dimension, 0] - dqn.origins[dimension]


@inline
def _remember(dqn: Shared, lanes: Lanes) -> None:
    step = dqn.buffer[lanes.seen[0] % len(dqn.buffer)]
    replay.copy(lanes.current, step.state)
    _observe(dqn, lanes, step.next_state)
    step.action, step.reward = lanes.action[0], felt_reward(lanes, 0)
    step.offered, step.next_offered = lanes.offered[0], lanes.available[0]
    step.terminated = lanes.ending[0] == TERMINATED  # so a time limit bootstraps
    lanes.seen[0] += 1


@inline
def _evaluate_batch(dqn: Shared) -> None:
    """Fill in `values`. The online network's pass over the states is last, for `backward`."""
    for sample, place in enumerate(dqn.picked):
        encode(dqn.places, dqn.buffer[place].next_state, dqn.batch[0][sample])
    _evaluate(dqn.target, dqn.batch, dqn.values[Q_NEXT])
    if dqn.double:
        _evaluate(dqn.online, dqn.batch, dqn.values[ONLINE_NEXT])
    for sample, place in enumerate(dqn.picked):
        encode(dqn.places, dqn.buffer[place].state, dqn.batch[0][sample])
    if dqn.needs_q:
        _evaluate(dqn.target, dqn.batch, dqn.values[Q])
    forward(dqn.online, dqn.batch)


@inline
def _evaluate(network: Network, units: Matrices, values: np.ndarray) -> None:
    forward(network, units)
    for sample in range(len(values)):
        for action in range(values.shape[1]):
            values[sample, action] = units[-1][sample, action]


@inline
def _double_shift(values: np.ndarray, sample: int, offered: int) -> float:
    """Brings the highest next value down to that of the action that the online network prefers."""
    best, highest = 0, values[Q_NEXT, sample, 0]
    for action in range(1, offered):
        if values[ONLINE_NEXT, sample, action] > values[ONLINE_NEXT, sample, best]:
            best = action
        highest = max(highest, values[Q_NEXT, sample, action])
    return np.float64(values[Q_NEXT, sample, best]) - highest
