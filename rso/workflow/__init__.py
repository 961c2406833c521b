"""What the Snakemake rules call. Only `internals.py` knows Snakemake itself."""
