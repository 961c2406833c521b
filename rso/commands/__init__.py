"""The subcommands of `rso`. Each module has a `main`, which gives the exit status."""
