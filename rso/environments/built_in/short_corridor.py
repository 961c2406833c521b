"""The short corridor (Sutton and Barto, example 13.1).

Three squares lead to the goal. They all look the same, and the second swaps left and right,
so the best policy is a random one.
"""

RIGHT = 1
SWAPPED, GOAL = 1, 3

actions = 2
observations = 1


def reset() -> int:
    return 0


def step(state: int, action: int) -> tuple[int, float, bool]:
    forward = (action == RIGHT) != (state == SWAPPED)
    square = max(0, state + (1 if forward else -1))
    return square, -1.0, square == GOAL


def observe() -> int:
    return 0
