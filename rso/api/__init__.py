"""rso from Python. See docs/python.md."""
