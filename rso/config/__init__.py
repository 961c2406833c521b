"""From text to validated settings. Light: the Snakefile imports it on every run."""
