"""Estimates, contrasts and verdicts."""
