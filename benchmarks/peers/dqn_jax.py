# /// script
# requires-python = ">=3.11"
# dependencies = ["gymnax>=0.0.9", "jax>=0.4.30", "optax>=0.2"]
# ///
"""DQN with a gap term on gymnax's CartPole, as one JAX program, given rso's keys as JSON.

Compiling is left out of its time. It keeps no log of episodes, and works out no action gaps.
"""

import json
import sys
import time
from itertools import pairwise

import gymnax
import jax
import jax.numpy as jnp
import optax

KEYS = json.loads(sys.argv[1])
SIZES, STEPS, EVERY = (4, *KEYS["hidden"], 2), KEYS["train_steps"], KEYS["train_every"]
ROUNDS, IDLE_ROUNDS = STEPS // EVERY, KEYS["learning_starts"] // EVERY

env, params = gymnax.make("CartPole-v1")
adam = optax.adam(KEYS["alpha"])


def initial_weights(key: jax.Array) -> list:
    layers = []
    for key_of_layer, (m, n) in zip(jax.random.split(key, len(SIZES)), pairwise(SIZES)):  # noqa: B905
        drawn = jax.random.uniform(key_of_layer, (m + 1, n), minval=-1) / m**0.5
        layers.append((drawn[:m], drawn[m]))
    return layers


def values(weights: list, x: jax.Array) -> jax.Array:
    for matrix, bias in weights[:-1]:
        x = jax.nn.relu(x @ matrix + bias)
    return x @ weights[-1][0] + weights[-1][1]


def play(weights: list, world: tuple, draws: jax.Array) -> tuple[tuple, jax.Array]:
    """One step. Gives the transition as a row of the buffer."""
    seen, state, late_steps, late_episodes = world
    left = jnp.maximum(0, 1 - seen / (KEYS["exploration_fraction"] * STEPS))
    epsilon = KEYS["epsilon_min"] + left * (KEYS["epsilon"] - KEYS["epsilon_min"])
    before = env.get_obs(state)
    action = jnp.where(draws[0] < epsilon, draws[1] < 0.5, values(weights, before).argmax())
    after, state, reward, *_ = env.step_env(None, state, action, params)
    fell = (abs(after[0]) > params.x_threshold) | (abs(after[2]) > params.theta_threshold_radians)
    over = fell | (state.time >= params.max_steps_in_episode)
    counts = over & (seen >= 0.9 * STEPS)
    tally = late_steps + counts * state.time, late_episodes + counts
    fresh = type(state)(
        time=0,
        **dict(zip(("x", "x_dot", "theta", "theta_dot"), 0.1 * draws[2:] - 0.05, strict=True)),
    )
    state = jax.tree.map(lambda new, old: jnp.where(over, new, old), fresh, state)
    row = jnp.concatenate([before, after, jnp.array([action, reward, KEYS["gamma"] * ~fell])])
    return (seen + 1, state, *tally), row


def loss(weights: list, target: list, batch: jax.Array) -> jax.Array:
    before, after, (action, reward, discount) = batch[:, :4], batch[:, 4:8], batch[:, 8:].T
    taken = jax.nn.one_hot(action.astype(int), 2)
    q, q_next = jnp.split(values(target, jnp.concatenate([before, after])), 2)
    aim = reward + discount * q_next.max(1) - KEYS["beta"] * (q.max(1) - (q * taken).sum(1))
    return (((values(weights, before) * taken).sum(1) - aim) ** 2).mean()


def train(key: jax.Array) -> jax.Array:
    """The mean return of the episodes that ended in the last tenth."""

    def collect(
        weights: list, world: tuple, buffer: jax.Array, index: int, draws: jax.Array
    ) -> tuple:
        steps = draws[: 6 * EVERY].reshape(EVERY, 6)
        world, rows = jax.lax.scan(lambda world, each: play(weights, world, each), world, steps)
        return world, jax.lax.dynamic_update_slice(buffer, rows, (index * EVERY % len(buffer), 0))

    def draws_of(index: int) -> jax.Array:
        return jax.random.uniform(jax.random.fold_in(key, index), (6 * EVERY + KEYS["batch_size"],))

    def one_round(index: int, carry: tuple) -> tuple:
        weights, target, moments, world, buffer = carry
        draws, seen = draws_of(index), (index + 1) * EVERY
        world, buffer = collect(weights, world, buffer, index, draws)
        picked = (draws[6 * EVERY :] * jnp.minimum(seen, len(buffer))).astype(int)
        change, moments = adam.update(jax.grad(loss)(weights, target, buffer[picked]), moments)
        weights = optax.apply_updates(weights, change)
        target = jax.lax.cond(seen % KEYS["target_every"] == 0, lambda: weights, lambda: target)
        return weights, target, moments, world, buffer

    key, for_weights, for_state = jax.random.split(key, 3)
    weights = initial_weights(for_weights)
    start = (0, env.reset_env(for_state, params)[1], 0, 0), jnp.zeros((KEYS["buffer_size"], 11))
    filled = jax.lax.fori_loop(
        0, IDLE_ROUNDS, lambda index, carry: collect(weights, *carry, index, draws_of(index)), start
    )
    start = (weights, weights, adam.init(weights), *filled)
    *_, (_, _, late_steps, late_episodes), _ = jax.lax.fori_loop(
        IDLE_ROUNDS, ROUNDS, one_round, start
    )
    return late_steps / late_episodes


if __name__ == "__main__":
    keys = jax.vmap(jax.random.key)(jnp.array(KEYS["seeds"]))
    all_seeds = jax.vmap(train) if KEYS["vmap"] else lambda keys: jax.lax.map(train, keys)
    program = jax.jit(all_seeds).lower(keys).compile()
    started = time.process_time()
    returns = program(keys).tolist()
    print(json.dumps({"seconds": time.process_time() - started, "returns": returns}))
