"""One step of deep Q-learning. It has one lane.

choose A in S from the online network, take it, and store (S, A, R, S′)
now and then, draw a minibatch, and bring each Q(S, A) nearer to the operator's target
more rarely, move the target network to the online one
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from rso.compiled.kernels import clip, inline
from rso.compiled.lanes import column, field
from rso.learners.dqn import network, replay
from rso.learners.dqn.network import Gradient, Matrices, Network
from rso.learners.dqn.replay import Encoding, encode, observe
from rso.learners.learner import StepFunctions
from rso.learners.loop import note_td_error, progress
from rso.learners.policy import Policy
from rso.operators.calling import set_targets
from rso.operators.transition import Transition

SUPPLIES = (
    *("q", "q_next", "action", "reward", "discount", "same_state", "beta"),
    *("epsilon", "progress", "lowest", "q_online"),
    "carry",  # which only the operator writes
)


class Values(NamedTuple):
    """A minibatch's action values, each by sample and action."""

    q: np.ndarray  # the target network's, in S
    q_next: np.ndarray  # the target network's, in S′
    online_next: np.ndarray


class DqnState(NamedTuple):
    """The networks and the replay buffer, and room for the arithmetic of an update."""

    online: Network
    target: Network
    moments: np.ndarray  # Adam's
    gradient: Gradient
    acting_units: Matrices  # for one state
    minibatch_units: Matrices
    values: Values
    encoding: Encoding
    buffer: np.ndarray
    picked: np.ndarray  # the minibatch, as places in the buffer
    operator: int  # the address of its compiled code


class DqnLanes(replay.ReplayLanes):
    transition: Transition

    values = field("The online network's values of the agent's state", shape=("actions",))
    updates = field("The steps of Adam so far", int)


@cache
def compile_step(policy: Policy, draw_beta: Callable[..., float]) -> StepFunctions:
    """Compile the step for one way to explore and one kind of β."""
    values_of, rank, choose = policy

    @inline
    def act(dqn: DqnState, lanes: DqnLanes) -> None:
        """Lower ε along its line, and choose A."""
        keys, spent = lanes.keys, progress(lanes, 0) + lanes.step_progress[0]
        fraction = keys.exploration_fraction[0]
        left = 1 - spent / fraction if spent < fraction else 0.0
        lanes.epsilon[0] = keys.epsilon_min[0] + left * (keys.epsilon[0] - keys.epsilon_min[0])
        rank(lanes.values, lanes.action, lanes)
        choose(lanes.values, lanes.action, lanes, everywhere=True)

    @inline
    def learn(dqn: DqnState, lanes: DqnLanes) -> None:
        """Store the step, update the networks when it is their turn, and move on."""
        keys, transition = lanes.keys, lanes.transition
        if lanes.training[0]:
            replay.store(dqn.buffer, dqn.encoding, lanes)
            transition.lowest[0] = min(transition.lowest[0], lanes.reward[0] * lanes.horizon[0])
            if lanes.stored[0] > keys.learning_starts[0]:
                if lanes.stored[0] % keys.train_every[0] == 0:
                    for _ in range(keys.gradient_steps[0]):
                        replay.sample(dqn.buffer, lanes, dqn.picked)
                        update(dqn, dqn.picked, lanes)
                if lanes.stored[0] % keys.target_every[0] == 0:
                    network.move_toward(dqn.target.flat, dqn.online.flat, keys.target_rate[0])
                    network.note_if_finite(dqn.target)
        _move_on(dqn, lanes, 0)

    @inline
    def update(dqn: DqnState, minibatch: np.ndarray, lanes: DqnLanes) -> None:
        """Take one step of Adam on the mean loss of a minibatch, given as places in the buffer."""
        keys, transition = lanes.keys, lanes.transition
        _evaluate_minibatch(dqn, minibatch, lanes)
        q, loss_by_q = dqn.minibatch_units[-1], dqn.gradient.of_units[-1]
        for sample, place in enumerate(minibatch):
            _describe(transition, dqn, sample, place, lanes)
            beta = draw_beta(column(lanes.beta_parameters, 0), lanes.stream, 0)
            transition.beta[0] = lanes.beta_scale[0] * beta
            set_targets(dqn.operator, transition, 1)
            taken = transition.action[0]
            error = q[sample, taken] - transition.target[0]
            note_td_error(lanes, 0, error)
            derivative = clip(error, -1.0, 1.0) if keys.loss_is_huber[0] else 2 * error
            for action in range(len(transition.q)):
                loss_by_q[sample, action] = 0
            loss_by_q[sample, taken] = derivative / len(minibatch)
        network.backward(dqn.online, dqn.minibatch_units, dqn.gradient)
        gradient = dqn.gradient.of_weights.flat
        if keys.max_grad_norm[0]:
            network.clip_norm(gradient, keys.max_grad_norm[0])
        lanes.updates[0] += 1
        weights, alpha = dqn.online.flat, lanes.alpha[0]
        network.adam_step(weights, gradient, dqn.moments, alpha, lanes.updates[0])
        network.note_if_finite(dqn.online)

    @inline
    def value(dqn: DqnState, lanes: DqnLanes, lane: int) -> float:
        """Return V(S), the value of the best action."""
        return max(values_of(lanes.values, 0, lanes.available[0]))

    return StepFunctions(_move_on, act, learn, value)


@inline
def _move_on(dqn: DqnState, lanes: DqnLanes, lane: int) -> None:
    """Take the observation as the agent's state, and value its actions."""
    observe(dqn.encoding, lanes, lanes.current)
    lanes.current_available[0] = lanes.available[0]
    encode(dqn.encoding, lanes.current, dqn.acting_units[0][0])
    network.forward(dqn.online, dqn.acting_units)
    for action in range(len(lanes.values)):
        lanes.values[action, 0] = dqn.acting_units[-1][0, action]


@inline
def _evaluate_minibatch(dqn: DqnState, minibatch: np.ndarray, lanes: DqnLanes) -> None:
    """Fill in `values`. The online network's pass over the states comes last, for `backward`."""
    units = dqn.minibatch_units
    for sample, place in enumerate(minibatch):
        last, _, _ = replay.follow(dqn.buffer, place, lanes)
        encode(dqn.encoding, dqn.buffer[last].next_state, units[0][sample])
    _evaluate(dqn.target, units, dqn.values.q_next)
    if lanes.keys.double[0]:
        _evaluate(dqn.online, units, dqn.values.online_next)
    for sample, place in enumerate(minibatch):
        encode(dqn.encoding, dqn.buffer[place].state, units[0][sample])
    if lanes.transition.is_named.q:
        _evaluate(dqn.target, units, dqn.values.q)
    network.forward(dqn.online, units)


@inline
def _describe(
    transition: Transition, dqn: DqnState, sample: int, place: int, lanes: DqnLanes
) -> None:
    """Fill in the transition, but for β, from one sample of the minibatch."""
    last_place, reward, weight = replay.follow(dqn.buffer, place, lanes)
    step, last = dqn.buffer[place], dqn.buffer[last_place]
    shift = _double_shift(dqn.values, sample, last.next_available) if lanes.keys.double[0] else 0.0
    for action in range(len(transition.q)):
        transition.q[action, 0] = dqn.values.q[sample, action]
        transition.q_online[action, 0] = dqn.minibatch_units[-1][sample, action]
        transition.q_next[action, 0] = dqn.values.q_next[sample, action] + shift
    transition.is_due[0] = True
    transition.actions[0], transition.next_actions[0] = step.available, last.next_available
    transition.action[0] = step.action
    transition.reward[0] = reward
    discount = lanes.terminal_discount[0] if last.terminated else lanes.keys.gamma[0]
    transition.discount[0] = weight * discount
    transition.same_state[0] = replay.is_same_state(step, last)
    transition.epsilon[0] = lanes.epsilon[0]
    transition.progress[0] = progress(lanes, 0)


@inline
def _evaluate(evaluated: Network, units: Matrices, values: np.ndarray) -> None:
    network.forward(evaluated, units)
    for sample in range(len(values)):
        for action in range(values.shape[1]):
            values[sample, action] = units[-1][sample, action]


@inline
def _double_shift(values: Values, sample: int, available: int) -> float:
    """Find what brings the highest next value down to that of the online network's best action."""
    best, highest = 0, values.q_next[sample, 0]
    for action in range(1, available):
        if values.online_next[sample, action] > values.online_next[sample, best]:
            best = action
        highest = max(highest, values.q_next[sample, action])
    return np.float64(values.q_next[sample, best]) - highest
