"""Trial files: what they hold, what made them, and where the superseded ones wait."""

from rso.storage.trial_file import verified

__all__ = ["verified"]
