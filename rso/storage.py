"""For users who read trial files themselves. docs/results.md describes the format."""

from rso.store.trial_file import verified

__all__ = ["verified"]
