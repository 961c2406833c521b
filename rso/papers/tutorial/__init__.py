"""REINFORCE in the orchard, as in Andreadis's tutorial."""
