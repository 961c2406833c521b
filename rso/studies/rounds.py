"""What earlier jobs decided for a study: a follow-up's settings, and each round's seeds."""

import csv
from pathlib import Path


def chosen_folders(study: str) -> set[str]:
    return {row["folder"] for row in _rows(study, "chosen.csv")}


def seeds_after(study: str, look: int) -> dict[str, int]:
    """Give each folder's number of seeds, as decided at a look. Looks count from 1."""
    return {row["folder"]: int(row["seeds"]) for row in _rows(study, f"looks/{look}/next.csv")}


def _rows(study: str, name: str) -> list[dict[str, str]]:
    with Path("results/studies", study, name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
