"""What the Snakemake rules call. Of these modules, only `internals.py` imports Snakemake."""
