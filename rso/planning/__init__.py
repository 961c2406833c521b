"""What a run has left to do. Light: the Snakefile imports it on every run."""
