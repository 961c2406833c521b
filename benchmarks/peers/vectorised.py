"""Q-learning with RSO on MountainCar in NumPy, vectorised over the paper's 540 trials."""

import time

import numpy as np

from benchmarks.speed import Speed

TRIALS, STEPS, BINS = 540, 600_000, 40
ALPHA, GAMMA, EPSILON = 0.5, 0.9, 0.1


def measure() -> Speed:
    random, trials = np.random.default_rng(0), np.arange(TRIALS)
    table = np.zeros((3, TRIALS * BINS * BINS))

    def row_of(position: np.ndarray, velocity: np.ndarray) -> np.ndarray:
        x = np.minimum(((position + 1.2) * (BINS / 1.8)).astype(int), BINS - 1)
        v = np.minimum(((velocity + 0.07) * (BINS / 0.14)).astype(int), BINS - 1)
        return (trials * BINS + x) * BINS + v

    position, velocity = random.uniform(-0.6, -0.4, TRIALS), np.zeros(TRIALS)
    age, late_episodes = np.zeros(TRIALS, dtype=int), 0
    started, row = time.process_time(), row_of(position, velocity)
    for step in range(STEPS):
        explore, beta, start = random.random((3, TRIALS))
        q = table.take(row, axis=1)
        action = np.where(
            explore < EPSILON, (explore * (3 / EPSILON)).astype(int), q.argmax(axis=0)
        )
        velocity = (velocity + (action - 1) * 0.001 - 0.0025 * np.cos(3 * position)).clip(
            -0.07, 0.07
        )
        position = (position + velocity).clip(-1.2, 0.6)
        velocity[(position == -1.2) & (velocity < 0)] = 0
        taken, next_row = q[action, trials], row_of(position, velocity)
        future = table.take(next_row, axis=1).max(axis=0)
        target = -1 + GAMMA * future - 2 * beta * (q.max(axis=0) - taken)
        table[action, row] = taken + ALPHA * (target - taken)
        age += 1
        row = next_row
        if (over := (position >= 0.5) | (age == 200)).any():
            position[over], velocity[over], age[over] = -0.6 + 0.2 * start[over], 0, 0
            row = row_of(position, velocity)
            late_episodes += int(over.sum()) * (step >= 0.9 * STEPS)
    return Speed(
        TRIALS * STEPS, time.process_time() - started, 0.1 * TRIALS * STEPS / late_episodes
    )
