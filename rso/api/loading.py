"""`rso.load`: a study that was built, as pandas tables."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rso.errors import RsoError, suggestion
from rso.keys import text_of
from rso.reports.study import Summarised, read_table
from rso.store import shelf, trial_file


class BuiltStudy:
    """The tables of `results/studies/<name>/`. They share the column `folder`."""

    def __init__(self, name: str, root: Path) -> None:
        self._root, studies = root, root / "results/studies"
        if not (summary := studies / name / "summary.csv").is_file():
            built = sorted(path.parent.name for path in studies.glob("*/summary.csv"))
            hint = f" Of those that are, {suggestion(name, built)}" if built else ""
            raise RsoError(f"the study {name} is not built: run `snakemake {summary}`.{hint}")
        self._study = Summarised(str(summary))
        self.summary = self._study.summary

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.table("scores")

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self.table("curves")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return self.table("comparisons")

    def table(self, name: str) -> pd.DataFrame:
        """Any CSV file of the study, such as `curves_by_steps`."""
        return read_table(self._study.folder / f"{name}.csv")

    def episodes(self, seed: int | None = None, **keys: Any) -> pd.DataFrame:
        """Every episode of the trials with these keys, read from their files only now."""
        trials, codes = self.scores, self.summary.set_index("folder")["code"]
        for key, value in (keys if seed is None else keys | {"seed": seed}).items():
            if (column := key.removesuffix("_")) not in trials:
                raise RsoError(f"unknown key {key!r}; {suggestion(key, trials.columns)}")
            values, text = trials[column], text_of(value) if type(value) is float else str(value)
            if not (matches := (values == value) | (values == text)).any():
                raise RsoError(
                    f"no trial has {key} = {value!r}; there are {values.unique().tolist()}"
                )
            trials = trials[matches]
        return pd.concat(
            self._episodes(row.folder, row.seed, codes[row.folder]).assign(
                seed=row.seed, setting=row.setting, folder=row.folder
            )
            for row in trials[["folder", "seed", "setting"]].itertuples()
        ).reset_index(drop=True)

    def _episodes(self, folder: str, seed: int, code: str) -> pd.DataFrame:
        """From the code that the summary names, even if an edit has superseded it since."""
        path = f"{trial_file.TRIALS}/{folder}/seed{seed}.csv"
        for file in [self._root / path, *shelf.shelved(path, self._root)]:
            record = trial_file.record_of(file)
            if record and code in [made["code"] for made in (record, *record["adopted"])]:
                return trial_file.episodes_in(trial_file.verified(file)[0])
        raise RsoError(f"{path} is no longer the trial that this study read. Build it again.")


def load(name: str, folder: str | Path = ".") -> BuiltStudy:
    """A study that was built in `folder`."""
    return BuiltStudy(name, Path(folder).resolve())
