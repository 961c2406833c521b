"""Reduce a study's trial files to its scores, summary, learning curves and comparisons."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rso.analysis.comparisons import compare
from rso.analysis.labels import labels
from rso.analysis.statistics import estimate, margin
from rso.config.values import MAX_TRIALS
from rso.storage import Trial, read_trial

CURVE_POINTS = 200
WINDOW = 500  # episodes, or a tenth of a short training


class Digest(NamedTuple):
    measures: dict[str, float]
    curve: np.ndarray
    made_with: str


def curve_episodes(train_episodes: int) -> np.ndarray:
    """Where a learning curve is sampled. The first is the length of its trailing window."""
    window = max(1, min(WINDOW, train_episodes // 10))
    return np.unique(np.linspace(window, train_episodes, CURVE_POINTS).round().astype(int))


@lru_cache(maxsize=MAX_TRIALS)  # studies share trials, and each is read once
def digest(trial: Trial) -> Digest:
    episodes, record = read_trial(trial)
    train = trial.setting.train_episodes
    scored = episodes["steps" if trial.setting.environment.scored_by_steps else "return"].to_numpy()
    ends = curve_episodes(train)
    totals = np.concatenate([[0], np.cumsum(scored[:train])])
    measures = {
        "score": scored[train:].mean(),
        "training": scored[:train].mean(),
        "gap": episodes["gap"].to_numpy()[train:].mean(),
        "truncated": episodes["truncated"].to_numpy()[train:].mean(),
    }
    made_with = ", ".join(f"{name} {number}" for name, number in record["versions"].items())
    return Digest(measures, (totals[ends] - totals[ends - ends[0]]) / ends[0], made_with)


def write(
    trials: list[list[Trial]], summary: str, scores: str, curves: str, comparisons: str
) -> None:
    """`trials` has a list for each setting."""
    keys = pd.DataFrame([group[0].setting.keys for group in trials], dtype=object)
    names = labels(keys)
    rows, by_seed, bands = [], [], []
    for group, name in zip(trials, names, strict=True):
        setting, digests = group[0].setting, [digest(trial) for trial in group]
        measures = pd.DataFrame([each.measures for each in digests])
        by_seed.append(measures.assign(seed=[trial.seed for trial in group], setting=name))
        bands.append(_band(digests, setting.train_episodes).assign(setting=name))
        score = estimate(measures["score"])
        rows.append(
            {
                "score": score.mean,
                "better": "lower" if setting.environment.scored_by_steps else "higher",
                "sd": measures["score"].std(),
                "ci_low": score.low,
                "ci_high": score.high,
                "trials": len(group),
                **measures.drop(columns="score").mean(),
                "beta_mean": setting.beta and setting.beta.mean,
                "beta_sd": setting.beta and setting.beta.sd,
                "beta_breach": setting.beta and setting.beta.breach,
                "setting": name,
                "folder": setting.folder,
                "code": group[0].code,
                "made_with": "; ".join(sorted({each.made_with for each in digests})),
            }
        )
    table = keys.join(pd.DataFrame(rows))
    table.to_csv(summary, index=False)
    each = keys.assign(setting=names).merge(pd.concat(by_seed), on="setting")
    columns = [*keys, "seed", *digests[0].measures, "setting"]
    each[columns].to_csv(scores, index=False)
    pd.concat(bands).to_csv(curves, index=False, float_format="%.6g")
    matrix = np.stack([measures["score"] for measures in by_seed])
    compare(table, matrix).to_csv(comparisons, index=False)


def _band(digests: list[Digest], train_episodes: int) -> pd.DataFrame:
    curves = np.stack([each.curve for each in digests], axis=1)
    mean, half = curves.mean(axis=1), margin(curves)
    episodes = curve_episodes(train_episodes)
    return pd.DataFrame(
        {"episode": episodes, "mean": mean, "ci_low": mean - half, "ci_high": mean + half}
    )
