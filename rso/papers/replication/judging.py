"""A verdict on each claim, by the rule that judges any study."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.papers.replication.claims import claims
from rso.papers.replication.contrasts import ABOVE, AGREES, BELOW, Claim, Contrast
from rso.papers.replication.published import Published
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, by_name
from rso.reports.verdicts import write_seeds
from rso.statistics.estimates import estimate
from rso.statistics.verdicts import Design, Judgement, judge, judge_against_published

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTED = "inconclusive", "untested"
STUDIES = ("defaults", "decay", "exploration", "sweep", "open_claims")  # that claims name

Studies = Mapping[str, Summarised]


class Sample(NamedTuple):
    """A contrast's value for each seed, and the settings behind it."""

    values: np.ndarray
    folders: list[str]


def _sample(contrast: Contrast, studies: Studies, paper: Published) -> Sample | None:
    """None if a setting is missing, or is not of the size that a published score had."""
    folders, terms = [], []
    for weight, name, operator, measure, changes in contrast.terms:
        if not (study := studies.get(name)):
            return None
        folder = paper.folder(study, paper.defaults[0], operator=operator, **changes)
        if not folder or (contrast.published and not paper.is_full_size(study, folder)):
            return None
        folders.append(folder)
        terms.append(weight * study.by_seed(folder, measure))
    return Sample(
        pd.concat(terms, axis=1, join="inner").sum(axis=1, skipna=False).to_numpy(), folders
    )


def judged(
    studies: Studies, paper: Published, looks: Sequence[int] | None = None
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """A row for each claim, and the seeds that the open ones ask of each folder."""
    listed = claims(paper)
    samples = [_samples(claim, studies, paper) for claim in listed]
    family, trials = sum(map(len, samples)), paper.defaults[0]["trials"]
    rows, asked = [], []
    for claim, own in zip(listed, samples, strict=True):
        found = {}
        for name, (values, _) in own.items():
            design, published = (
                Design(looks or [len(values)], family),
                claim.contrasts[name].published,
            )
            found[name] = (
                judge_against_published(values, published, trials, design)
                if published
                else judge(values, np.zeros(len(values)), design, margin=0)
            )
        rows.append(row := _row(claim, found) | {"comparisons": family, "key": claim.key})
        for name, each in found.items():
            if row["verdict"] == INCONCLUSIVE and each.next_look:
                asked += [(folder, each.next_look) for folder in own[name].folders]
    return pd.DataFrame(rows), asked


def _samples(claim: Claim, studies: Studies, paper: Published) -> dict[str, Sample]:
    found = {name: _sample(each, studies, paper) for name, each in claim.contrasts.items()}
    whole = {name: sample for name, sample in found.items() if sample}
    return whole if len(whole) == len(found) else {}


def _row(claim: Claim, found: Mapping[str, Judgement]) -> dict[str, Any]:
    """It shows the contrast that speaks least for the claim."""
    against = {ABOVE, BELOW} - {claim.expects}
    sign = -1 if claim.expects == BELOW else 1

    def merit(name: str) -> tuple[bool, bool, float]:
        verdict, mean = found[name].verdict, found[name].gain.mean
        size = -abs(mean) if claim.expects == AGREES else sign * mean
        return verdict not in against, verdict == claim.expects, size

    verdict, measure, effect = UNTESTED, "not measured by these trials", estimate([])
    if found:
        weakest = found[name := min(found, key=merit)]
        verdicts = {claim.expects: SUPPORTED} | dict.fromkeys(against, CONTRADICTED)
        verdict, effect = verdicts.get(weakest.verdict, INCONCLUSIVE), weakest.gain.times(sign)
        measure = name + f" (the weakest of {len(found)})" * (len(found) > 1)
    return {
        **{"claim": claim.text, "source": claim.source, "verdict": verdict},
        **{"effect": effect.mean, "ci_low": effect.low, "ci_high": effect.high},
        **{"detectable": (effect.high - effect.low) / 2, "measure": measure, "seeds": effect.seeds},
    }


def in_one(study: Summarised) -> Studies:
    """For a study that holds the settings of all the claims."""
    return dict.fromkeys(STUDIES, study)


def write(summaries: list[str], published: str, table: str) -> None:
    studies = by_name(summaries)
    write_table(judged(studies, Published(published))[0], table, studies["defaults"].scale)


def write_next(summary: str, published: str, next_seeds: str, looks: list[int]) -> None:
    study = Summarised(summary)
    write_seeds(study, judged(in_one(study), Published(published), looks)[1], next_seeds)
