"""Environments: what is known about each, and how the learning loop steps through it."""
