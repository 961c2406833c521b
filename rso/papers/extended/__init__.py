"""The questions that the paper left open. Each module has an `answer`, computed from studies."""
