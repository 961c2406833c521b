# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnax>=0.0.9", "jax>=0.4.30"]
# ///
"""The fastest known peer: Q-learning on gymnax's MountainCar, as one tuned JAX program.

It has an environment of its own, because gymnax needs an older gymnasium than rso does.
Compiling is left out of its time, and it keeps no log of episodes.
"""

import json
import os
import time

# Lets XLA compile the whole scan into one native loop.
os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + (
    " --xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)

import gymnax
import jax
import jax.numpy as jnp

BINS, ALPHA, GAMMA, EPSILON = 40, 0.5, 0.9, 0.1
TRIALS, ROUNDS, STEPS_PER_ROUND = 20, 10, 180_000
LOW, WIDTH = jnp.array([-1.2, -0.07]), jnp.array([1.8, 0.14])

env, params = gymnax.make("MountainCar-v0")


def cell_of(observation: jax.Array) -> jax.Array:
    bins = jnp.clip(((observation - LOW) * (BINS / WIDTH)).astype(jnp.int32), 0, BINS - 1)
    return bins[0] * BINS + bins[1]


def step(carry: tuple, bits: jax.Array) -> tuple[tuple, None]:
    table, row, cell, state, episodes = carry
    explore, pick, beta, start = (
        ((bits[i // 2] >> 16 * (i % 2)) & 0xFFFF) / 65536 for i in range(4)
    )
    value = row.max()
    allowed = (row == value) | (explore < EPSILON)
    action = jnp.argmax(jnp.cumsum(allowed) > pick * allowed.sum())
    observation, state, reward, done, *_ = env.step_env(None, state, action, params)
    future = table[cell_of(observation)].max()
    target = reward + GAMMA * future - 2 * beta * (value - row[action])
    table = table.at[cell, action].set(row[action] + ALPHA * (target - row[action]))
    fresh = state.replace(position=-0.6 + 0.2 * start, velocity=0.0, time=0)
    state = jax.tree.map(lambda new, old: jnp.where(done, new, old), fresh, state)
    cell = cell_of(jnp.array([state.position, state.velocity]))
    return (table, table[cell], cell, state, episodes + done), None


def train(key: jax.Array) -> jax.Array:
    """The number of episodes that ended in each round of one trial."""

    def one_round(carry: tuple, key: jax.Array) -> tuple[tuple, jax.Array]:
        carry, _ = jax.lax.scan(step, (*carry, 0), jax.random.bits(key, (STEPS_PER_ROUND, 2)))
        return carry[:-1], carry[-1]

    observation, state = env.reset_env(key, params)
    table = jnp.zeros((BINS * BINS, 3))
    start = (table, table[0], cell_of(observation), state)
    return jax.lax.scan(one_round, start, jax.random.split(key, ROUNDS))[1]


if __name__ == "__main__":
    keys = jax.random.split(jax.random.key(0), TRIALS)
    program = jax.jit(lambda keys: jax.lax.map(train, keys)).lower(keys).compile()
    started = time.process_time()
    episodes = program(keys).block_until_ready()
    seconds = time.process_time() - started
    result = {"steps": TRIALS * ROUNDS * STEPS_PER_ROUND, "seconds": seconds}
    print(json.dumps(result | {"final_length": float(STEPS_PER_ROUND / episodes[:, -1].mean())}))
