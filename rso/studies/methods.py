"""A method: an operator, with any keys of a learner that belong to it."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from rso.keys import Sweep
from rso.operators.beta import BetaOrNumber
from rso.operators.catalog import Definition, in_long_form
from rso.studies.grid import OF_LEARNERS, LearnerGrid


class Method(LearnerGrid, Definition):
    """Your own operator or a built-in one, with its β, its parameters and a learner's keys."""

    beta: Sweep[BetaOrNumber] | None = None  # type: ignore[assignment]
    """The β passed to the function. A list is swept. A built-in target has a default."""

    @property
    def given(self) -> dict[str, Any]:
        """The learner's keys that it sets."""
        return {key: value for key, value in super().given.items() if key in OF_LEARNERS}

    @property
    def definitions(self) -> list[Definition]:
        """Its operator, once for each β."""
        usual = Definition(target=self.target, params=self.params, folder=self.folder)
        return [usual.model_copy(update={"beta": beta}) for beta in self.beta or ()] or [usual]


MethodOrTarget = Annotated[
    Method, BeforeValidator(in_long_form, json_schema_input_type=str | Method)
]
