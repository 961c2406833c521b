"""The one train-and-test loop, and the learners that plug into it."""
