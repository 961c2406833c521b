"""Environments as the learning loop sees them. Each module here is an engine with a `build`."""
