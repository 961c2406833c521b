"""The operator of a setting: a function, with its parameters and its β.

β is the weight of the action gap. It is a constant, or is drawn from a distribution.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from rso.compiled.kernels import inline
from rso.compiled.plain import PlainCode
from rso.compiled.randomness import uniform
from rso.keys import (
    UNSWEPT,
    Needs,
    Number,
    OperatorName,
    Part,
    Positive,
    Section,
    Share,
    Sweep,
    text_of,
)
from rso.operators.transition import PARTS
from rso.usercode.functions import arguments_of

Parameters = tuple[float, float, float]


class Beta(Section):
    """One of `uniform`, `two_point` and `beta`. A plain number is a constant."""

    uniform: tuple[Number, Number] | None = None
    """Drawn evenly from [low, high)."""
    two_point: tuple[Number, Number] | None = None
    """The second value with probability `p`, else the first."""
    p: Share = 0.5
    beta: tuple[Positive, Positive] | None = None
    """`scale` times a draw from the beta distribution with these two shapes."""
    scale: Positive = 1.0

    @model_validator(mode="after")
    def _one_distribution(self) -> Self:
        forms = [{"uniform"}, {"two_point"}, {"two_point", "p"}, {"beta"}, {"beta", "scale"}]
        if self.model_fields_set not in forms or not (self.uniform or self.two_point or self.beta):
            raise ValueError(
                "give a number, {uniform: [low, high]}, {two_point: [a, b], p: 0.5} "
                "or {beta: [a, b], scale: 1}"
            )
        if self.uniform and self.uniform[0] > self.uniform[1]:
            raise ValueError(f"uniform {list(self.uniform)} has its low end above its high end")
        return self

    @classmethod
    def constant(cls, value: Any) -> Self:
        return cls(uniform=(value, value))

    @property
    def draw(self) -> Callable[..., float]:
        """The compiled function that draws β from `parameters`, a random stream and a lane."""
        if self.uniform:
            return _uniform
        return _two_point if self.two_point else _scaled_beta

    @property
    def parameters(self) -> Parameters:
        """The distribution's two numbers, and then its `scale` or its `p`."""
        first, second = self.uniform or self.two_point or self.beta or (0.0, 0.0)
        return first, second, self.scale if self.beta else self.p

    @property
    def is_constant(self) -> bool:
        return bool(self.uniform and self.uniform[0] == self.uniform[1])

    @property
    def mean(self) -> float:
        a, b, _ = self.parameters
        if self.beta:
            return self.scale * a / (a + b)
        return a + (0.5 if self.uniform else self.p) * (b - a)

    @property
    def sd(self) -> float:
        """The standard deviation."""
        a, b, _ = self.parameters
        if self.beta:
            return self.scale * (a * b / (a + b + 1)) ** 0.5 / (a + b)
        return abs(b - a) * (1 / 12 if self.uniform else self.p * (1 - self.p)) ** 0.5

    @property
    def outside_conditions(self) -> str | None:
        """How this β falls outside RSO's conditions: never negative, and a mean of at most 1."""
        if min(self.parameters[:2]) < 0:
            return "it can be negative"
        return f"its mean is {self.mean:g}, above 1" if self.mean > 1 + 1e-12 else None

    def __str__(self) -> str:
        a, b, _ = map(text_of, self.parameters)
        if self.uniform:
            return a if a == b else f"U[{a}, {b})"
        if self.beta:
            return f"Beta({a}, {b}) * {text_of(self.scale)}"
        return f"TwoPoint({a}, {b}; p={text_of(self.p)})"


def _as_beta(value: Any) -> Any:
    return value if isinstance(value, dict | Beta) else {"uniform": (value, value)}


BetaOrNumber = Annotated[Beta, BeforeValidator(_as_beta, json_schema_input_type=float | Beta)]
NO_BETA = Beta.constant(0)  # which an operator without a β draws, so all use their streams alike


@inline
def _uniform(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    low, high, _ = parameters
    return low + (high - low) * uniform(stream, lane)


@inline
def _two_point(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    first, second, chance = parameters
    return second if uniform(stream, lane) < chance else first


@inline
def _scaled_beta(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    a, b, scale = parameters
    return scale / (1 + math.exp(_log_gamma(b, stream, lane) - _log_gamma(a, stream, lane)))


@inline
def _log_gamma(shape: float, stream: np.ndarray, lane: int) -> float:
    """Draw the logarithm of a gamma variate, since one with a small shape would underflow.

    Marsaglia and Tsang's method draws with shape + 1, and a power of a uniform scales that down.
    """
    d = shape + 2 / 3
    while True:
        radius = math.sqrt(-2 * math.log(1 - uniform(stream, lane)))
        normal = radius * math.cos(2 * math.pi * uniform(stream, lane))
        v = (1 + normal / math.sqrt(9 * d)) ** 3
        if v <= 0:
            continue
        if math.log(1 - uniform(stream, lane)) < normal**2 / 2 + d * (1 - v + math.log(v)):
            return math.log(d * v) + math.log(1 - uniform(stream, lane)) / shape


class Operator(Part):
    """The function that gives an update's target, with one value for β and each parameter."""

    operator: OperatorName | None = None
    """The name of a built-in operator or of a method under `operators`, or `all` for every one."""
    beta: Annotated[BetaOrNumber | None, Needs("an operator that takes a β")] = None
    """The weight β of the action gap, for every operator that takes one. It replaces their own."""
    params: Annotated[dict[str, Sweep[Any]], UNSWEPT] = {}
    """Values for the operators' parameters, as `{tau: [0.01, 0.1]}`. They replace their own."""

    target: str = Field(exclude=True)
    code: PlainCode = Field(exclude=True)
    is_rso: bool = Field(exclude=True)
    assumes: Mapping[str, str] = Field(exclude=True)
    debugged: Callable[..., float] | None = Field(None, exclude=True)  # to run as plain Python

    def row(self) -> dict[str, Any]:
        beta = self.beta and str(self.beta)
        return {"operator": self.operator, "target": self.target, "beta": beta}

    def identity(self) -> dict[str, Any]:
        keys = self.row() | {"params": self.params}
        return {key: value for key, value in keys.items() if value}

    @property
    def function(self) -> Any:
        return self.code.values["function"]

    @property
    def outside_conditions(self) -> str | None:
        """How β falls outside the conditions of RSO's theory, which bind no other rule."""
        return self.beta.outside_conditions if self.is_rso and self.beta else None

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of a transition that the operator's function names."""
        return tuple(filter(self.takes, _arguments(self.function)))

    def takes(self, part: str) -> bool:
        """Tell whether the operator's function names this part of a transition."""
        return part in PARTS and part in _arguments(self.function) and part not in self.params


_arguments = cache(arguments_of)
