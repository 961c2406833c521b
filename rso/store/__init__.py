"""Trial files: what they hold, what made them, and where the superseded ones wait."""
