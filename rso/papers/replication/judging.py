"""A verdict on each claim, by the rule that judges any study."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rso.papers.replication.claims import claims
from rso.papers.replication.contrasts import ABOVE, AGREES, BELOW, Claim, Contrast
from rso.papers.replication.published import AGREEMENT, Published, agreement
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, by_name
from rso.reports.verdicts import Criteria, write_seeds
from rso.statistics.estimates import estimate
from rso.statistics.verdicts import (
    UNDECIDED,
    Gain,
    Judgement,
    contrast,
    gain_over_published,
    judge_each,
)

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTED = "inconclusive", "untested"
VERDICTS = (SUPPORTED, CONTRADICTED, INCONCLUSIVE, UNTESTED)
STUDIES = ("defaults", "decay", "exploration", "sweep", "open_claims")  # that claims name

Studies = Mapping[str, Summarised]


class Sample(NamedTuple):
    """A contrast at each look that it has reached, in steps saved, and the settings behind it."""

    history: list[Gain]
    folders: list[str]


def _sample(
    sum_of: Contrast, studies: Studies, paper: Published, looks: Sequence[int], margin: float
) -> Sample | None:
    """Measure a contrast, unless a setting is missing or is smaller than a published score's."""
    terms = []
    for term in sum_of.terms:
        if not (study := studies.get(term.study)):
            return None
        folder = paper.folder(study, paper.defaults[0], operator=term.operator, **term.changes)
        if not folder or (sum_of.published and not paper.is_full_size(study, folder)):
            return None
        terms.append((term, study, folder))
    reached = min(study.rows.at[folder, "trials"] for _, study, folder in terms)
    history = []
    for seeds in [look for look in looks if look <= reached] or [reached]:
        runs = [(t.weight, study.runs(folder, t.measure, seeds)) for t, study, folder in terms]
        if sum_of.published:
            trials = paper.defaults[0]["trials"]
            history.append(gain_over_published(runs[0][1], -sum_of.published, trials, margin))
        else:
            history.append(contrast(*runs, margin=margin))
    return Sample(history, [folder for *_, folder in terms])


def judged(
    studies: Studies, paper: Published, looks: Sequence[int] = ()
) -> tuple[pd.DataFrame, set[str]]:
    """Give a row for each claim, and the folders on which more seeds could settle an open one."""
    listed = claims(paper)
    samples = [_samples(claim, studies, paper, looks) for claim in listed]
    # Claims that a score agrees with a published one share one risk, and all others another.
    pairs = [(c, each) for c, own in zip(listed, samples, strict=True) for each in own.values()]
    families = [str(claim.expects == AGREES) for claim, _ in pairs]
    judgements = iter(judge_each(families, [sample.history for _, sample in pairs]))
    rows, asked = [], set()
    for claim, own in zip(listed, samples, strict=True):
        found = {name: next(judgements) for name in own}
        rows.append(_row(claim, found) | {"comparisons": len(pairs), "key": claim.key})
        for name, each in found.items():
            if rows[-1]["verdict"] == INCONCLUSIVE and each.verdict == UNDECIDED:
                asked.update(own[name].folders)
    return pd.DataFrame(rows), asked


def _samples(
    claim: Claim, studies: Studies, paper: Published, looks: Sequence[int]
) -> dict[str, Sample]:
    found = {}
    for name, each in claim.contrasts.items():
        margin = AGREEMENT * (each.published or 0) if claim.expects == AGREES else 0.0
        if not (sample := _sample(each, studies, paper, looks, margin)):
            return {}
        found[name] = sample
    return found


def _row(claim: Claim, found: Mapping[str, Judgement]) -> dict[str, Any]:
    """Give a claim's row. It shows the contrast that speaks least for the claim."""
    against = {ABOVE, BELOW} - {claim.expects}
    sign = 1 if claim.expects == BELOW else -1  # from steps saved to steps in the claim's favour
    verdicts = {
        name: agreement(each) if claim.expects == AGREES else each.verdict
        for name, each in found.items()
    }

    def merit(name: str) -> tuple[bool, bool, float]:
        mean = found[name].gain.mean
        size = -abs(mean) if claim.expects == AGREES else sign * mean
        return verdicts[name] not in against, verdicts[name] == claim.expects, size

    verdict, measure, effect = UNTESTED, "not measured by these trials", estimate([])
    if found:
        weakest = min(found, key=merit)
        outcomes = {claim.expects: SUPPORTED} | dict.fromkeys(against, CONTRADICTED)
        verdict = outcomes.get(verdicts[weakest], INCONCLUSIVE)
        effect = found[weakest].gain.times(sign)
        measure = f"{weakest} (the weakest of {len(found)})" if len(found) > 1 else weakest
    return {
        "claim": claim.text,
        "source": claim.source,
        "verdict": verdict,
        **effect.columns("effect"),
        "detectable": (effect.ci_high - effect.ci_low) / 2,
        "measure": measure,
        "seeds": effect.seeds,
    }


def in_one(study: Summarised) -> Studies:
    """Let one study that holds the settings of all the claims stand for theirs."""
    return dict.fromkeys(STUDIES, study)


def write(summaries: list[str], published: str, table: str) -> None:
    studies = by_name(summaries)
    write_table(judged(studies, Published(published))[0], table, studies["defaults"].scale)


def write_next(
    summary: str, published: str, next_seeds: str, criteria: Criteria, seeds: int
) -> None:
    study = Summarised(summary)
    asked = judged(in_one(study), Published(published), criteria.looks)[1]
    write_seeds(study, asked, seeds, next_seeds)
