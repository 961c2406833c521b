"""A fully connected ReLU network in float32, its gradient, and Adam.

All its weights lie in one flat array, which is all that an optimiser needs to see. A layer is a
matrix in that array, with a row for each input and then one for the bias. Every matrix is padded
with zeros to whole tiles. Their gradient is zero, so they stay zero.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rso.compiled import matrices
from rso.compiled.kernels import inline, not_inlined
from rso.compiled.matrices import ROWS, padded, zeros

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8  # Adam's, as in PyTorch
_CLIPPING_EPSILON = 1e-6
_NEGLIGIBLE = np.float32(1e-30)

Sizes = tuple[int, ...]  # the inputs, each hidden layer's units, and the outputs
Matrices = tuple[np.ndarray, ...]


class Network(NamedTuple):
    sizes: Sizes
    flat: np.ndarray
    layers: Matrices  # views of `flat`
    is_finite: np.ndarray  # one flag. While `note_if_finite` sets it, products may skip zeros.


class Gradient(NamedTuple):
    of_weights: Network
    of_units: Matrices  # shaped like `units_for`; the caller sets the last
    transposed: Matrices  # room for each layer's transpose
    by_unit: Matrices  # and for that of its inputs


def length_of(sizes: Sizes) -> int:
    """Count the weights in the flat array, with its padding."""
    return sum(rows * columns for rows, columns in _shapes(sizes))


def _shapes(sizes: Sizes) -> list[tuple[int, int]]:
    return [(padded(inputs + 1, ROWS), padded(outputs)) for inputs, outputs in pairwise(sizes)]


def network_in(flat: np.ndarray, sizes: Sizes) -> Network:
    shapes = _shapes(sizes)
    parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes[:-1]], dtype=int))
    return Network(sizes, flat, tuple(map(np.reshape, parts, shapes)), np.zeros(1, bool))


def blank(sizes: Sizes) -> Network:
    return network_in(zeros(length_of(sizes)), sizes)


def initialise(network: Network, random: np.random.Generator) -> None:
    """Draw weights and biases within 1 / √inputs of zero, as PyTorch's `Linear` does."""
    for layer, (inputs, outputs) in zip(network.layers, pairwise(network.sizes), strict=True):
        layer[: inputs + 1, :outputs] = random.uniform(-1, 1, (inputs + 1, outputs)) / inputs**0.5


def units_for(sizes: Sizes, samples: int) -> Matrices:
    """Make room for each layer's values, from inputs to outputs, with a row for each sample."""
    return tuple(zeros(samples, padded(size + 1)) for size in sizes)


def gradient_for(sizes: Sizes, samples: int) -> Gradient:
    transposed = tuple(zeros(padded(n, 8), padded(m)) for m, n in pairwise(sizes))
    by_unit = tuple(zeros(padded(size + 1, 8), padded(samples)) for size in sizes[:-1])
    return Gradient(blank(sizes), units_for(sizes, samples), transposed, by_unit)


@not_inlined
def forward(network: Network, units: Matrices) -> None:
    """Fill in every layer's units from the inputs in `units[0]`, with a row for each sample."""
    for index, layer in enumerate(network.layers):
        below, inputs = units[index], network.sizes[index]
        for sample in range(len(below)):
            below[sample, inputs] = 1  # what the bias multiplies
        floor = 0.0 if index + 1 < len(network.layers) else -np.inf
        out, left = units[index + 1], below[:, : inputs + 1]
        _multiply(out, left, layer, network.sizes[index + 1], floor, network.is_finite[0])


@not_inlined
def backward(network: Network, units: Matrices, gradient: Gradient) -> None:
    """Carry the gradient at the outputs back to every weight, after `forward`."""
    for index in range(len(network.layers) - 1, -1, -1):
        inputs, outputs = network.sizes[index], network.sizes[index + 1]
        above, below = gradient.of_units[index + 1], gradient.of_units[index]
        of_layer, room = gradient.of_weights.layers[index], gradient.by_unit[index]
        _gradient_of_layer(of_layer, units[index], inputs, above, outputs, room)
        if index:
            transposed = gradient.transposed[index]
            matrices.transpose(transposed, network.layers[index], inputs)
            _multiply(below, above[:, :outputs], transposed, inputs, -np.inf, network.is_finite[0])
            _keep_where_positive(below, units[index])


@inline
def _gradient_of_layer(
    out: np.ndarray,
    units: np.ndarray,
    inputs: int,
    above: np.ndarray,
    outputs: int,
    room: np.ndarray,
) -> None:
    """Set `out` to `units.T @ above`, from a layer's inputs and the gradient at its outputs."""
    samples = len(units)
    if matrices.is_sparse_enough(units[:, :inputs], len(out), samples, outputs):
        matrices.transpose(room, units, samples)
        matrices.multiply_sparse(out, room[:, :samples], above, outputs, -np.inf)
        if matrices.is_finite(out[inputs]):  # the bias's row, which adds up all of `above`
            return
    matrices.multiply(out, units.T, above, outputs, -np.inf)


@inline
def _multiply(
    out: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    columns: int,
    floor: float,
    is_finite: bool,
) -> None:
    if is_finite and matrices.is_sparse_enough(left, len(out), left.shape[1], columns):
        matrices.multiply_sparse(out, left, right, columns, floor)
    else:
        matrices.multiply(out, left, right, columns, floor)


@inline
def note_if_finite(network: Network) -> None:
    """Call this after the weights have changed."""
    network.is_finite[0] = matrices.is_finite(network.flat)


@inline
def move_toward(weights: np.ndarray, goal: np.ndarray, rate: float) -> None:
    """Move weights this share of the way to others. A rate of 1 copies them."""
    retained, taken = np.float32(1 - rate), np.float32(rate)
    for index in range(len(weights)):
        weights[index] = retained * weights[index] + taken * goal[index]


@inline
def _keep_where_positive(matrix: np.ndarray, signs: np.ndarray) -> None:
    values, tests = matrix.reshape(matrix.size), signs.reshape(signs.size)
    for index in range(len(values)):
        values[index] = np.float32(0) if tests[index] <= 0 else values[index]


@not_inlined
def adam_step(
    weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, alpha: float, count: int
) -> None:
    """Take step `count`, from 1, of Adam (Kingma and Ba, 2015). `moments` has two rows."""
    means, squares = moments[0], moments[1]
    # The moments start at zero, and these two factors undo that bias.
    step = np.float32(alpha / (1 - MEAN_DECAY ** float(count)))
    scale = np.float32(1 / math.sqrt(1 - SQUARE_DECAY ** float(count)))
    for index in range(len(weights)):
        derivative = gradient[index]
        mean = means[index] = _averaged(means[index], derivative, MEAN_DECAY)
        square = squares[index] = _averaged(squares[index], derivative * derivative, SQUARE_DECAY)
        weights[index] -= step * mean / (np.sqrt(square) * scale + np.float32(EPSILON))


@not_inlined
def clip_norm(gradient: np.ndarray, highest: float) -> None:
    """Scale a gradient down if its length is above `highest`."""
    squares = 0.0
    for index in range(len(gradient)):
        squares += np.float64(gradient[index]) ** 2
    scale = np.float32(highest / (math.sqrt(squares) + _CLIPPING_EPSILON))
    if scale < 1:
        for index in range(len(gradient)):
            gradient[index] *= scale


@inline
def _averaged(old: np.float32, new: np.float32, decay: float) -> np.float32:
    """Update a moment. A dead unit's would decay into denormal numbers, which are slow."""
    value = np.float32(decay) * old + np.float32(1 - decay) * new
    return np.float32(0) if abs(value) < _NEGLIGIBLE else value


def as_record(network: Network) -> np.ndarray:
    """Copy the weights without padding, as `weights0` (inputs, outputs), `bias0` and so on."""
    parts = {}
    for index, (inputs, outputs) in enumerate(pairwise(network.sizes)):
        parts[f"weights{index}"] = network.layers[index][:inputs, :outputs]
        parts[f"bias{index}"] = network.layers[index][inputs, :outputs]
    layout = [(name, part.dtype, part.shape) for name, part in parts.items()]
    return np.array(tuple(parts.values()), dtype=layout)


def outputs_of(record: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Compute a stored network's outputs, as `forward` does when compiled."""
    names: Sequence[str] = record.dtype.names or ()
    values = inputs
    for index, (weights, bias) in enumerate(zip(names[::2], names[1::2], strict=True)):
        values = (np.maximum(values, 0) if index else values) @ record[weights] + record[bias]
    return values
