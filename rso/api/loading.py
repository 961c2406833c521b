"""`rso.load`: a study that was built, as pandas tables."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rso.errors import RsoError, suggestion
from rso.keys import text_of
from rso.spreadsheet import read_table
from rso.storage import store, trial_file
from rso.workflow import receipts


class BuiltStudy:
    """The tables of `results/studies/<name>/`. They share the column `folder`."""

    def __init__(self, name: str, root: Path) -> None:
        self._root, studies = root, root / "results/studies"
        if not (summary := studies / name / "summary.csv").is_file():
            built = sorted(path.parent.name for path in studies.glob("*/summary.csv"))
            hint = f" Of those that are, {suggestion(name, built)}" if built else ""
            raise RsoError(f"the study {name} is not built: run `snakemake {summary}`.{hint}")
        self._name = name
        self._lineage = receipts.lineage(f"results/studies/{name}/summary.csv", root)
        self.summary = read_table(summary)
        self.changed = receipts.changed(name, root)

    @cached_property
    def scores(self) -> pd.DataFrame:
        scores = self.table("scores")
        if "folder" not in scores:  # as rso 1.0 wrote it
            scores = scores.merge(self.summary[["setting", "folder"]])
        return scores

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self.table("curves")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return self.table("comparisons")

    def table(self, name: str) -> pd.DataFrame:
        """Read any CSV file of the study, such as `curves_by_steps`."""
        path = f"results/studies/{self._name}/{name}.csv"
        if not (self._root / path).is_file():
            raise RsoError(f"{path} is not built: run `snakemake {path}`.")
        if receipts.is_left_over(path, self._lineage, self._root):
            raise RsoError(
                f"{path} comes from another run than this study's summary. "
                f"Run `snakemake {path}`, and load the study again."
            )
        return read_table(self._root / path)

    def episodes(self, seed: int | None = None, **keys: Any) -> pd.DataFrame:
        """Read every episode of the trials with these keys."""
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
            self._episodes(
                getattr(row, "trial_folder", row.folder), row.seed, codes[row.folder]
            ).assign(seed=row.seed, setting=row.setting, folder=row.folder)
            for row in trials.filter(["folder", "trial_folder", "seed", "setting"]).itertuples()
        ).reset_index(drop=True)

    def _episodes(self, folder: str, seed: int, code: str) -> pd.DataFrame:
        """Read the trial that the summary was made from, even if an edit has superseded it."""
        path = trial_file.trial_path(folder, seed)
        files = list(map(trial_file.verified, store.made_by(code, path, self._root)))
        for rows, record in files:
            if trial_file.has_episodes(record):
                return trial_file.episodes_in(rows)
        if files:
            raise RsoError(
                f"{path} is a short file, without episodes. Give the study {self._name} "
                "`keep_episodes: true` and build it again, or read its `scores` and `curves`."
            )
        raise RsoError(f"{path} is no longer the trial that this study read. Build it again.")


def load(name: str, folder: str | Path = ".") -> BuiltStudy:
    """Load a study that was built in `folder`, and warn if its sources have changed since."""
    study = BuiltStudy(name, Path(folder).resolve())
    if study.changed:
        warnings.warn(
            f"The study {name} may be out of date. Changed since it was built: "
            f"{', '.join(study.changed)}. Run snakemake to bring it up to date.",
            stacklevel=2,
        )
    return study
