"""Operators: the built-in rules, a user's function, and exact checks of either."""
