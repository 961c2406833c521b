"""A study of gap-increasing operators in reinforcement learning."""

__version__ = "1.0.0"
