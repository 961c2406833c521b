"""Seeds come in rounds. After each, a file says how many seeds each setting gets."""

import csv
from pathlib import Path


def looks(seeds: int, max_seeds: int | None) -> list[int]:
    """The number of seeds after each round. It doubles, up to the most."""
    counts = [seeds]
    while counts[-1] < (max_seeds or 0):
        counts.append(min(2 * counts[-1], max_seeds or 0))
    return counts


def seeds_after(study: str, look: int) -> dict[str, int]:
    """By folder, as decided at a look. Looks count from 1."""
    with Path(f"results/studies/{study}/looks/{look}/next.csv").open(encoding="utf-8") as file:
        return {row["folder"]: int(row["seeds"]) for row in csv.DictReader(file)}
