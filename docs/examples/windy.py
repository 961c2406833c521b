"""The windy gridworld (Sutton and Barto, example 6.5)."""

WIND = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)  # upward, in each column
MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))

actions = 4
observations = [7, 10]  # rows and columns
score = "steps"


def reset():
    return 3, 0


def step(state, action, rng, gusts=0.0):
    row, column = state
    lift = WIND[column] + (rng.random() < gusts)
    row = min(max(row + MOVES[action][0] - lift, 0), 6)
    column = min(max(column + MOVES[action][1], 0), 9)
    return (row, column), -1.0, (row, column) == (3, 7)
