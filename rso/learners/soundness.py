"""Could a trial have learned? One that could not must not get a score that looks like any other.

The loop notes what each trial meets, and its learner says what it can make of that.
"""

from rso.errors import RsoError
from rso.learners.learner import Experience
from rso.learners.setting import Setting

FEWEST_STEPS = 100  # a shorter trial has seen too little of its environment to judge by
EXPLODED = 100  # times the largest possible return


def check_that_it_could_learn(setting: Setting, met: Experience, blind: tuple[int, ...]) -> None:
    """Refuse a trial that was blind to all that varied, or whose learner had no chance."""
    task = setting.task
    varied = [dimension for dimension, (low, high) in enumerate(met.seen) if low < high]
    if blind and len(blind) == len(varied) and not any(task.bounds or ()):
        raise RsoError(
            f"all its observations looked alike to {setting.learner.name}, so nothing could be "
            f"learned: {_seen_in_words(setting, met, blind)}. Give `bounds` that fit the values "
            "seen: [low, high] or null for each dimension."
        )
    setting.learner.check_experience(task, setting.operator, met)


def blind_dimensions(setting: Setting, met: Experience) -> tuple[int, ...]:
    """Find the dimensions whose values differed, but looked alike to the learner."""
    if met.steps < FEWEST_STEPS:
        return ()
    task = setting.task
    return tuple(
        dimension
        for dimension, (low, high) in enumerate(met.seen)
        if low < high
        and not task.loaded.dimensions[dimension].size
        and setting.learner.is_blind(task, dimension, low, high)
    )


def has_exploded(setting: Setting, met: Experience) -> bool:
    """Tell whether the best action's value, where a test began, lay far past any return.

    Worse actions do not count, since a gap-increasing operator may lower them without bound.
    """
    learner = setting.learner
    horizon = min(met.steps, 1 / (1 - learner.gamma)) if learner.gamma < 1 else met.steps
    # An operator may add a bonus of its own, which the 1 allows for where rewards are tiny.
    reward = max(1.0, met.largest_reward + setting.task.reward_noise)
    possible = max(reward * horizon, met.largest_return, learner.largest_initial_value)
    return bool(met.largest_value > EXPLODED * possible)


def _seen_in_words(setting: Setting, met: Experience, dimensions: tuple[int, ...]) -> str:
    return "; ".join(
        "dimension {} ran from {:g} to {:g}, in a range of {:g} to {:g}".format(
            dimension, *met.seen[dimension], *setting.task.ranges[dimension]
        )
        for dimension in dimensions[:4]
    )
