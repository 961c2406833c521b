"""Memory that vector instructions can read quickly."""

import numpy as np

_CACHE_LINE = 64


def aligned_zeros(size: int) -> np.ndarray:
    """Make `size` bytes that start on a cache line."""
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size]
