"""Before a setting's trials run, refuse a user's environment or operator that cannot.

A pilot run: the start of a real trial, which collects transitions to try its operator on.

It runs compiled, and Python sees only a sample: the first updates, ever fewer of the later ones,
and the first with each kind of reward and ending. So it finds a goal that takes long to reach.
"""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numba import typeof, types

from rso.compiled.internals import address_of, calling_python
from rso.compiled.kernels import inline, kernel
from rso.compiled.lanes import VECTOR, count_in_use
from rso.environments.environment import Environment
from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.learners.trials import Batch, compile_for
from rso.operators.calling import set_targets
from rso.operators.catalog import BUILT_IN
from rso.operators.transition import Transition, arguments_in
from rso.operators.vetting import Arguments, vet
from rso.usercode.activity import TIMEOUT, error_context, with_timeout
from rso.usercode.workers import Crash, in_a_fresh_process

MOST_OUTSIDE = 0.5  # the share of observations that may lie outside a declared range
_SLACK = 0.01  # of a range, for rounding and for a step just past its end

MOST_STEPS, FEWEST_STEPS, SECONDS = 500_000, 20, 0.3

_SEED = 2**31 - 2  # unlike a trial's, in case an environment keeps a log for each seed
_THINNING = 16  # after n updates, one in n / 16 is sampled
_OPERATOR, _KEY, _UPDATES, _NEXT_SAMPLE, _KINDS = range(5)  # places in `transition.pilot`

_keys = itertools.count()
_recorders: dict[int, Callable[[int], None]] = {}  # compiled code can hold only their keys


@dataclass
class Vetter:
    """Tries each environment and operator once, however many settings share it."""

    _observations: dict[Environment, np.ndarray] = field(default_factory=dict)
    _passed: set[object] = field(default_factory=set)

    def vet(self, setting: Setting, here: bool = False, side_by_side: bool = False) -> None:
        """Vet a setting.

        Args:
            here: whether its environment, if that is in Python, may exist in this process only.
            side_by_side: whether its trials will share a batch.
        """
        if setting in self._passed:
            return
        environment, operator = setting.task.loaded, setting.operator
        with error_context(f"environment {environment.id}"):
            if environment not in self._observations:
                is_local = here and environment.in_python
                observed = environment.observed if is_local else environment.vet()
                self._observations[environment] = observed
            _refuse_misplaced_ranges(setting, self._observations[environment])
        if operator and operator.target not in BUILT_IN:
            # A pilot for each task and for each value of the parameters, but not for every pair.
            of_task = operator.code, setting.task_id, setting.learner.name
            of_parameters = operator.code, operator.beta, *operator.params.values()
            if not {of_task, of_parameters} <= self._passed:
                pilot = partial(_pilot_transitions, setting, here, side_by_side)
                vet(operator, environment.actions, environment.ragged, pilot)
            self._passed |= {of_task, of_parameters}
        self._passed.add(setting)


def _pilot_transitions(setting: Setting, here: bool, side_by_side: bool) -> list[Arguments]:
    if here or not setting.task.loaded.in_python:
        return transitions_of(setting, side_by_side)
    try:
        return in_a_fresh_process(partial(transitions_of, setting), partial(compile_for, setting))
    except Crash:  # its trials will say so, and will not hold up those of other environments
        return []


def _refuse_misplaced_ranges(setting: Setting, observations: np.ndarray) -> None:
    """Refuse a declared range that most observations miss, if the learner cannot see past it."""
    task = setting.task
    for dimension, values in enumerate(observations.T):
        low, high = task.ranges[dimension]
        if (task.bounds and task.bounds[dimension]) or not 0 < high - low < np.inf:
            continue
        slack = _SLACK * (high - low)
        share = np.mean((values < low - slack) | (values > high + slack))
        past_the_end = high + slack, 2 * high - low
        if share > MOST_OUTSIDE and setting.learner.is_blind(task, dimension, *past_the_end):
            raise RsoError(
                f"in random steps, {share:.0%} of its observations lay outside the range of "
                f"dimension {dimension} (counted from 0), which is {low:g} to {high:g}. They ran "
                f"from {values.min():g} to {values.max():g}, and all outside look alike to "
                f"{setting.learner.name}. Wrap or clip them, or give `bounds`."
            )


def transitions_of(setting: Setting, side_by_side: bool = False) -> list[Arguments]:
    """Collect transitions. Choose `side_by_side` as the trials will, so that one loop compiles."""
    lanes = VECTOR if side_by_side and setting.most_lanes > 1 else 1
    steps = int(np.clip(SECONDS / setting.seconds_per_step / lanes, FEWEST_STEPS, MOST_STEPS))
    batch = Batch([(_shortened(setting, steps), _SEED - lane) for lane in range(lanes)])
    transition, sample = batch.lanes["transition"], []

    def record(lane: int) -> None:
        parts = arguments_in(transition, lane).items()
        sample.append({name: _as_plain_python(part) for name, part in parts})

    _recorders[key := next(_keys)] = record
    transition["pilot"][[_OPERATOR, _KEY]] = batch.agent.state.operator, key
    recording = address_of(_record_and_set_targets, (typeof(transition), types.int64))
    batch.agent = batch.agent._replace(state=batch.agent.state._replace(operator=recording))

    def train() -> None:
        try:
            while not batch.is_finished and (left := steps - int(batch.lanes["clock"])) > 0:
                batch.advance(left)
        except Exception:  # if the operator raised it, it will again. Else the trials will.
            for lane in range(lanes if sample else 0):
                record(lane)
        with suppress(RsoError):
            batch.close()

    try:
        with_timeout(train, TIMEOUT + math.ceil(10 * steps * setting.seconds_per_step))
    finally:
        del _recorders[key]
    return sample


def _as_plain_python(part: Any) -> Any:
    return part.copy() if isinstance(part, np.ndarray) else np.asarray(part).item()


def _shortened(setting: Setting, steps: int) -> Setting:
    """Cut training down to so many steps, so that its schedules run their whole course."""
    task, budget = setting.task, setting.budget.replace(snapshots=0, keep_table=False)
    most = budget.train_steps or budget.length * task.limit
    if most <= steps:
        return replace(setting, budget=budget)
    budget = budget.replace(train_episodes=None, train_steps=steps)
    learner = setting.learner.with_budget(task, budget, steps / most)
    return replace(setting, learner=learner, budget=budget)


@kernel
def _record_and_set_targets(transition: Transition, vectors: int) -> None:
    for lane in range(count_in_use(transition.target, vectors)):
        if transition.is_due[lane] and _is_sampled(transition, lane):
            _leave_compiled_code((transition.pilot[_KEY], lane))
    set_targets(transition.pilot[_OPERATOR], transition, vectors)


@inline
def _is_sampled(transition: Transition, lane: int) -> bool:
    pilot = transition.pilot
    pilot[_UPDATES] += 1
    if pilot[_UPDATES] >= pilot[_NEXT_SAMPLE]:
        pilot[_NEXT_SAMPLE] = pilot[_UPDATES] + pilot[_UPDATES] // _THINNING
        return True
    # A reward's kind is its sign, its exponent and its first two binary digits.
    kind = np.float32(transition.reward[lane]).view(np.uint32) >> 21
    word, bit = divmod(2 * np.int64(kind) + (transition.discount[lane] == 0), 64)
    is_new = not pilot[_KINDS + word] >> bit & 1
    pilot[_KINDS + word] |= 1 << bit
    return is_new


def _record(key: int, lane: int) -> None:
    _recorders[key](lane)


_leave_compiled_code = calling_python(_record)
