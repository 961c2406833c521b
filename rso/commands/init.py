"""`rso init`: make a study folder."""

from pathlib import Path

from rso import project


def main(folder: Path) -> int:
    for path in project.init(folder):
        print(f"Kept your {path}")
    print(f"Ready. In {folder}, run: snakemake --cores 8 all")
    return 0
