"""An environment that is written as plain functions, and runs compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numba import typeof, types

from rso.compiled.agreement import why_it_does_not_compile
from rso.compiled.cache import cached
from rso.compiled.internals import GENERATOR, generator_at, pointers_to, return_type
from rso.compiled.kernels import from_source, inline
from rso.compiled.lanes import Field, column, count_in_use, in_vectors
from rso.compiled.plain import PlainCode, called_by_name
from rso.environments.environment import Environment
from rso.environments.vetting import try_out
from rso.environments.world import INVALID, RUNNING, TERMINATED, World, WorldLanes
from rso.errors import RsoError
from rso.usercode.functions import arguments_of

# What each function may name, besides constants of its own.
SUPPLIED = {
    "reset": ("rng",),
    "step": ("state", "action", "rng"),
    "observe": ("state",),
    "available": ("state",),
}

Constants = tuple[tuple[str, Any], ...]  # their names and types


class _DynamicsLanes(WorldLanes):
    generator: Any  # beside `state0` and so on, a field for each part of the state


@dataclass(frozen=True, eq=False, kw_only=True)
class Dynamics(Environment):
    """An environment whose `reset` and `step` are plain functions, compiled into the loop."""

    code: PlainCode

    def build(self, seeds: Sequence[int], max_steps: int) -> World:
        """Give each lane the `rng` that gymnasium would have after `reset(seed=seed)`."""
        values = tuple(self.constants.values())
        kinds = tuple(zip(self.constants, map(typeof, values), strict=True))
        sizes = tuple(dimension.size for dimension in self.dimensions)
        parts, reset, step = _compiled(self.code, kinds, sizes, self.actions)
        generators = [np.random.default_rng(seed) for seed in seeds]
        fields = {f"state{i}": Field("A part of the state", kind) for i, kind in enumerate(parts)}
        pointers = pointers_to(generators)
        fields["generator"] = Field(
            "Where its generator lies", np.uintp, pointers.shape[:1], pointers
        )
        return World(values, fields, reset, step, close=generators.clear)

    def vet(self) -> np.ndarray:
        observed = super().vet()
        return try_out(self, self.code.values) if self.code.path else observed

    def available_at(self, observation: Any) -> int:
        if not (available := self.code.values.get("available")):
            return self.actions
        if "observe" in self.code.values:
            raise RsoError("its actions depend on a state that the observation may hide")
        pairs = zip(observation, self.dimensions, strict=True)
        state = tuple(int(value) if dimension.size else value for value, dimension in pairs)
        given = {**self.constants, "state": state if len(state) > 1 else state[0]}
        return available(**{name: given[name] for name in arguments_of(available)})


@cache
def _compiled(
    code: PlainCode, constants: Constants, sizes: tuple[int, ...], actions: int
) -> tuple[Any, ...]:
    functions = _Functions(code, constants)
    state = functions.state()
    seen = functions.returns("observe", state) if "observe" in code.values else state
    if not _is_numbers(seen) or len(_parts(seen)) != len(sizes):
        raise RsoError(
            f"`observations` has {len(sizes)} dimensions, but an observation is {_said(seen)}. "
            "Without an `observe` function, the observation is the state."
        )
    if "available" in code.values:
        count = functions.returns("available", state)
        if not isinstance(count, types.Integer):
            raise RsoError(f"`available` must return a whole number, not {_said(count)}")

    # A tuple can mix whole numbers and floats, so its parts are named one by one.
    stored, shown = _places("lanes.state{}[lane]", state), _places("seen{}", seen)
    source = ["def place(constants, lanes, lane, state):", f"{stored} = state"]
    source += [
        f"{shown} = observe({stored}, constants)"
        if "observe" in code.values
        else f"{shown} = state"
    ]
    source += [f"lanes.observation[{i}, lane] = seen{i}" for i in range(len(sizes))]
    checks = [f"is_valid(lanes.observation[{i}, lane], {size})" for i, size in enumerate(sizes)]
    if "available" in code.values:
        source += [f"count = lanes.available[lane] = available({stored}, constants)"]
        checks += [f"is_valid(count - 1, {actions})"]
    source += [f"return {' & '.join(checks)}"]
    dtypes = ["f8" if isinstance(part, types.Float) else "i8" for part in _parts(state)]
    return dtypes, *_loop_functions(
        functions.calls["reset"],
        functions.calls["step"],
        inline(from_source(f"def state_in(lanes, lane): return {stored}")),
        inline(from_source("\n ".join(source), is_valid=_is_valid, **functions.calls)),
    )


def _loop_functions(first: Any, after: Any, state_in: Any, place: Any) -> tuple[Any, Any]:
    """Make a world's `reset` and `step`. `place` stores a state, and tells whether it is valid."""

    @inline
    def reset(constants: tuple[Any, ...], lanes: _DynamicsLanes, lane: int) -> None:
        state = first(generator_at(column(lanes.generator, lane)), constants)
        lanes.ending[lane] = RUNNING if place(constants, lanes, lane, state) else INVALID

    @inline
    def step_lane(constants: tuple[Any, ...], lanes: _DynamicsLanes, lane: int) -> None:
        rng = generator_at(column(lanes.generator, lane))
        state, reward, over = after(state_in(lanes, lane), lanes.action[lane], rng, constants)
        lanes.reward[lane] = reward
        valid = place(constants, lanes, lane, state) & (abs(lanes.reward[lane]) < np.inf)
        lanes.ending[lane] = (TERMINATED if over else RUNNING) if valid else INVALID

    @inline
    def step(constants: tuple[Any, ...], lanes: _DynamicsLanes) -> None:
        count = count_in_use(lanes.steps, lanes.vectors)
        in_vectors(step_lane, lanes.steps, count, (constants, lanes))

    return reset, step


@inline
def _is_valid(value: float, size: int) -> bool:
    """Like `Dimension.holds`, without branches, so that it runs in vectors."""
    is_index = (value >= 0) & (value < size) & (value == np.floor(float(value)))
    return is_index | ((size == 0) & (abs(value) < np.inf))


class _Functions:
    """Finds the types that an environment's functions return, by compiling them."""

    def __init__(self, code: PlainCode, constants: Constants) -> None:
        self.plain = {name: code.values[name] for name in SUPPLIED if name in code.values}
        names = [name for name, _ in constants]
        self.constants = types.BaseTuple.from_types([kind for _, kind in constants])
        self.calls: dict[str, Callable[..., Any]] = {
            name: called_by_name(function, ", ".join(SUPPLIED[name]), names)
            for name, function in self.plain.items()
        }

    def returns(self, name: str, state: Any = None) -> Any:
        offered = {"state": state, "action": types.int64, "rng": GENERATOR}
        arguments = (*(offered[each] for each in SUPPLIED[name]), self.constants)
        call = self.calls[name]
        try:
            return cached(partial(return_type, call, arguments), call, *arguments)
        except Exception as error:  # numba raises many kinds
            cause = why_it_does_not_compile(error, self.plain[name], "Keep it in the state")
            raise RsoError(f"`{name}` does not compile: {cause}") from None

    def state(self) -> Any:
        """Find the state's type. A whole number that becomes a float is a float throughout."""
        state = self.returns("reset")
        if not _is_numbers(state):
            raise RsoError(f"`reset` must return a number or a tuple of them, not {_said(state)}")
        state = _widened(state, state)
        while True:
            outcome = self.returns("step", state)
            if not (len(_parts(outcome)) == 3 and all(map(_is_number, outcome[1:]))):
                raise RsoError(
                    f"`step` must return (state, reward, terminated), not {_said(outcome)}"
                )
            if not _is_numbers(outcome[0]) or _said(outcome[0]) != _said(state):
                raise RsoError(
                    f"the state is {_said(state)} in `reset`, but {_said(outcome[0])} in `step`"
                )
            if (wider := _widened(state, outcome[0])) == state:
                return state
            state = wider


def _widened(first: Any, second: Any) -> Any:
    pairs = zip(_parts(first), _parts(second), strict=True)
    floats = (any(isinstance(part, types.Float) for part in pair) for pair in pairs)
    parts = [types.float64 if is_float else types.int64 for is_float in floats]
    return types.BaseTuple.from_types(parts) if isinstance(first, types.BaseTuple) else parts[0]


def _parts(kind: Any) -> list[Any]:
    return list(kind) if isinstance(kind, types.BaseTuple) else [kind]


def _is_number(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Float | types.Boolean)


def _is_numbers(kind: Any) -> bool:
    return not isinstance(kind, types.BaseNamedTuple) and all(map(_is_number, _parts(kind)))


def _said(kind: Any) -> str:
    if isinstance(kind, types.BaseTuple) and not isinstance(kind, types.BaseNamedTuple):
        return f"({', '.join(map(_said, kind))})"
    return "number" if _is_number(kind) else type(kind).__name__.removesuffix("Type")


def _places(pattern: str, kind: Any) -> str:
    places = ", ".join(pattern.format(index) for index in range(len(_parts(kind))))
    return f"({places},)" if isinstance(kind, types.BaseTuple) else places
