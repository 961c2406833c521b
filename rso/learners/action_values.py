"""What all learners of action values share: their keys, their policy and their operator."""

from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from rso.compiled.lanes import Fields, field, width_for
from rso.environments.task import Task
from rso.errors import Unsuited
from rso.keys import OPT_IN, Count, Needs, Positive, Word
from rso.learners.learner import Agent, Learner
from rso.learners.policy import Policy, PolicyLanes, compile_policy
from rso.operators import calling
from rso.operators.operator import NO_BETA, Operator

GapTerm = Word[Literal["outside", "inside"]]
Exploration = Word[Literal["uniform", "perturb", "softmax"]]
Terminal = Word[Literal["zero", "bootstrap"]]


class ValueLanes(PolicyLanes):
    beta_parameters = field("Those of β's distribution", shape=(3,))
    has_random_beta = field(
        "Whether some lane has had a β that is no constant", int, per_lane=False
    )
    beta_scale = field("γ if the gap term is inside the discount, and else 1")
    terminal_discount = field("The discount of a step that terminates its episode")
    horizon = field("A reward in every step is worth so many times that reward")


class ValueLearner(Learner):
    """A learner that moves action values toward an operator's targets."""

    takes_operator: ClassVar[bool] = True
    supplies: ClassVar[Collection[str]]  # the parts of a transition that its step can fill in
    epsilon_keys: ClassVar[tuple[str, ...]]  # which a softmax has no use for

    gap_term: Annotated[GapTerm | None, Needs("an operator that takes a β")] = "outside"
    """Whether the gap term is `outside` the discount, or `inside` it, which multiplies β by γ."""
    exploration: Exploration | None = "uniform"
    """How to explore: by a `uniform` choice, by noise on Q (`perturb`), or by a `softmax` of Q."""
    temperature: Annotated[Positive | None, Needs.key("exploration", "softmax")] = 1.0
    """Under a softmax, an action's chance is proportional to exp(Q / `temperature`)."""
    terminal: Terminal | None = "zero"
    """What a terminal state is worth: `zero`, or with `bootstrap` whatever Q says of it."""
    double: Annotated[bool, OPT_IN] = False
    """Whether one estimate of Q picks the best next action, and another says what it is worth."""
    n_step: Annotated[Count, Field(le=1000), OPT_IN] = 1
    """The number of steps whose rewards go into one update. `q_next` is of the state after them."""

    def resolved(self, task: Task, operator: Operator | None) -> Self:
        """Refuse an operator that this learner cannot serve, and clear the keys that are idle."""
        assert operator
        learner = super().resolved(task, operator)
        missing = [part for part in operator.parts if part not in self.supplies]
        self.refuse_naming(operator, missing, "this learner does not supply that")
        for key, value in operator.assumes.items():
            if getattr(self, key) != value:
                raise Unsuited(
                    f"{operator.target} assumes `{key}: {value}`, not {getattr(self, key)}"
                )
        if self.exploration == "softmax":
            self.refuse_naming(operator, ["epsilon"], "under `exploration: softmax` there is no ε")
            learner = learner.replace(**dict.fromkeys(self.epsilon_keys))
        return learner if operator.beta else learner.replace(gap_term=None)

    def refuse_naming(self, operator: Operator, parts: list[str], reason: str) -> None:
        """Refuse an operator that names a part of a transition which this learner cannot give."""
        for part in filter(operator.takes, parts):
            why = f"it names `{part}`, but {reason}"
            raise self.refuse(f"operator {operator.target}", why, Unsuited)

    def policy(self, task: Task) -> Policy:
        in_tuples = calling.fit_in_tuples(task.loaded.actions, task.loaded.ragged)
        return compile_policy(in_tuples, self.exploration == "softmax")

    def link(self, task: Task, operator: Operator, lanes: int) -> int:
        """Compile the operator for so many lanes, and return its address."""
        return calling.link(operator, task.loaded.actions, task.loaded.ragged, width_for(lanes))

    def value_fields(self, task: Task) -> Fields:
        return PolicyLanes.fields(actions=task.loaded.actions) | ValueLanes.fields()

    def start(
        self, agent: Agent, lanes: Any, lane: int, task: Task, operator: Operator | None, seed: int
    ) -> None:
        """Write the lane's ε, β, discounts and operator's parameters."""
        assert operator
        calling.put_params(operator, lanes["transition"], lane)
        lanes["epsilon"][lane] = lanes["keys"]["epsilon"][lane]
        beta, scale = operator.beta or NO_BETA, self.gamma if self.gap_term == "inside" else 1.0
        lanes["beta_parameters"][:, lane], lanes["beta_scale"][lane] = beta.parameters, scale
        lanes["transition"]["beta"][lane] = scale * beta.parameters[0]  # which a constant keeps
        lanes["has_random_beta"] |= not beta.is_constant
        lanes["terminal_discount"][lane] = self.gamma if self.terminal == "bootstrap" else 0.0
        lanes["horizon"][lane] = 1 / (1 - self.gamma) if self.gamma < 1 else task.limit
