"""Computations that need no trials: exact checks, yardsticks and the worked example."""
