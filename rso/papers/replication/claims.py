"""The empirical claims of the replication, as comparisons, and a verdict on each.

The side that is claimed to be better comes first. Runs count steps as negative, so that higher is
better.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.keys import DECAY_ON
from rso.papers.replication.published import CONSISTENT, Published
from rso.reports.analysis.names import describe
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis, StudyFiles, judged
from rso.reports.analysis.tables import write_seeds
from rso.reports.pages.model import Table, verdict_cell
from rso.reports.pages.wording import chance_in, interval_in
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import PublishedMean, Runs
from rso.statistics.verdicts import BETTER, UNDECIDED, WORSE
from rso.studies.naming import NAMES

RSO, FIXED_BETA = "rso_stochastic", "rso_deterministic"
RIVALS = ("bellman", "consistent")
EPSILONS = (0.05, 0.1, 0.3, 0.5)
SWEEP: list[dict[str, Any]] = [
    {"epsilon": e, "epsilon_decay": d} for e, d in product(EPSILONS[:3], (DECAY_ON, 1))
]
UNPROMISING: list[dict[str, Any]] = [
    *({"alpha": alpha} for alpha in (0.1, 0.25)),
    {"alpha_decay": 0.9995},
    *({"gamma": gamma} for gamma in (0.8, 0.99, 1)),
]
LITTLE = 0.05  # of a score: how we read "little difference"
CLAIMED_SHORTFALL = 20  # steps, against the original, in the replication's conclusion
NOT_RUN = Runs.of(np.empty(0))

Sides = Mapping[str, tuple[Runs, Runs | PublishedMean]]  # by the comparison's name

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTED = "inconclusive", "untested"
VERDICTS = (SUPPORTED, CONSISTENT, CONTRADICTED, INCONCLUSIVE, UNTESTED)
STUDIES = ("defaults", "decay", "exploration", "sweep", "open_claims")  # that claims name

_COLUMNS = ["claim", "source", "verdict", *CHANCE_COLUMNS, "effect", "ci_low", "ci_high"]
_COLUMNS += ["detectable", "measure", "seeds", "key", "judgement"]


class Claim(NamedTuple):
    key: str
    text: str
    source: str
    sides: Sides = {}
    expects: str = BETTER  # of every comparison


@dataclass
class Trials:
    """Finds the runs that a claim is about, among the studies that there are."""

    studies: Mapping[str, Scores]
    paper: Published

    def __call__(self, study: str, operator: str, measure: str = "score", **changes: Any) -> Runs:
        """Return the runs at the paper's defaults, with these changes."""
        scores = self.studies.get(study)
        usual = self.paper.defaults[0]
        folder = scores and self.paper.folder(scores, usual, operator=operator, **changes)
        return scores.runs(folder, measure) if scores and folder else NOT_RUN

    def against(
        self, steps: float, study: str, operator: str, **changes: Any
    ) -> tuple[Runs, PublishedMean]:
        """Set runs against a published score, unless their trials are smaller than its own."""
        runs = self(study, operator, **changes)
        is_comparable = runs.groups and self.paper.is_full_size(self.studies[study], *runs.folders)
        return runs if is_comparable else NOT_RUN, self.paper.mean(steps)


def claims(runs: Trials) -> list[Claim]:
    resemblance = (
        "The curves at ε = 0.3 and 0.5 resemble the original's (we have no data for those)"
    )
    return [
        *_rankings(runs),
        *_decay(runs),
        *_tuning(runs),
        *_numbers(runs),
        _alpha_and_gamma(runs),
        Claim("resemblance", resemblance, "Section 3.3"),
    ]


def _rankings(runs: Trials) -> Iterator[Claim]:
    def leads(study: str, measure: str = "score", **changes: Any) -> Sides:
        how = ", in training" if measure == "training" else ""
        rso = runs(study, RSO, measure, **changes)
        return {
            f"RSO against {NAMES[rival]}{how}": (rso, runs(study, rival, measure, **changes))
            for rival in RIVALS
        }

    for rival, (name, sides) in zip(RIVALS, leads("defaults").items(), strict=True):
        text = f"RSO beats {NAMES[rival]} at the defaults"
        yield Claim(f"beats_{rival}", text, "Figure 1", {name: sides})
    for epsilon in EPSILONS:
        text = f"RSO beats both rivals at ε = {epsilon}"
        yield Claim("each_epsilon", text, "Figure 3", leads("exploration", epsilon=epsilon))
    for epsilon in EPSILONS:
        text = f"RSO learns faster than both rivals at ε = {epsilon}"
        yield Claim("faster", text, "Figure 3", leads("exploration", "training", epsilon=epsilon))


def _decay(runs: Trials) -> Iterator[Claim]:
    def helps(study: str, *operators: str) -> Sides:
        return {
            f"{NAMES[name]} with decay against without": (
                runs(study, name, epsilon_decay=DECAY_ON),
                runs(study, name),
            )
            for name in operators
        }

    def lead(rival: str, **changes: Any) -> Runs:
        return runs("decay", RSO, **changes) - runs("decay", rival, **changes)

    for name in (*RIVALS, RSO):
        yield Claim(
            f"decay_{name}", f"ε decay helps {NAMES[name]}", "Figure 2", helps("decay", name)
        )
    text = "ε decay helps every operator of Figure 2"
    yield Claim("decay_all", text, "Section 3.2", helps("decay", *RIVALS, RSO))
    text, source = f"ε decay helps {NAMES[FIXED_BETA]}", "Section 3.2, if it includes β = 1"
    yield Claim("decay_fixed", text, source, helps("sweep", FIXED_BETA))
    shrinks = {
        f"RSO's lead over {NAMES[rival]} on a seed, without decay against with it": (
            lead(rival),
            lead(rival, epsilon_decay=DECAY_ON),
        )
        for rival in RIVALS
    }
    yield Claim("decay_shrinks", "ε decay shrinks RSO's lead over both rivals", "Figure 2", shrinks)


def _setting(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: row[key] for key in ("epsilon", "epsilon_decay")}


def _in_words(setting: Mapping[str, float]) -> str:
    decay = "without" if setting["epsilon_decay"] == 1 else "with"
    return f"ε = {setting['epsilon']:g} {decay} decay"


def _tuning(runs: Trials) -> Iterator[Claim]:
    # The replication chose these settings on its own seeds, so ours are fresh for them.
    chosen = {row["operator"]: _setting(row) for row in runs.paper.tuned}
    tuned = {name: runs("sweep", name, **setting) for name, setting in chosen.items()}
    for key, text, faster, slower in (
        *((f"tuned_{r}", f"Tuned RSO beats tuned {NAMES[r]}", RSO, r) for r in RIVALS),
        ("fixed_beta", "β = 1 beats β from U[0, 2)", FIXED_BETA, RSO),
    ):
        name = f"{NAMES[faster]} against {NAMES[slower]}, at Table 3's settings"
        yield Claim(key, text, "Table 2", {name: (tuned[faster], tuned[slower])})
    for name, setting in chosen.items():
        others = {
            f"This setting against {_in_words(other)}": (tuned[name], runs("sweep", name, **other))
            for other in SWEEP
            if other != setting
        }
        text = f"The best setting of {NAMES[name]} is {_in_words(setting)}"
        yield Claim("best_setting", text, "Table 3", others)
    gains = {f"{NAMES[n]}, tuned against the defaults": (tuned[n], runs("sweep", n)) for n in tuned}
    text = "Every operator does better at Table 3's setting than at the defaults"
    yield Claim("tuning_helps", text, "Section 4.2", gains)


def _numbers(runs: Trials) -> Iterator[Claim]:
    paper, original = runs.paper, runs.paper.original

    def scores(key: str, study: str, row: Mapping[str, Any], column: str, source: str) -> Claim:
        where = "the defaults" if study == "defaults" else "Table 3's setting"
        text = f"{NAMES[row['operator']]} scores {row[column]:.2f} at {where}"
        sides = runs.against(row[column], study, row["operator"], **_setting(row))
        return Claim(key, text, source, {"Ours − published": sides}, CONSISTENT)

    def above_original(by: int) -> Sides:
        return {
            f"{NAMES[name]}, ours − {score + by:.2f}": runs.against(score + by, "defaults", name)
            for name, score in original.items()
        }

    for study, rows in (("defaults", paper.defaults), ("sweep", paper.tuned)):
        yield from (scores("number", study, r, "replication", f"Table {r['table']}") for r in rows)
    for row in paper.defaults:
        yield scores("original", "defaults", row, "original", "The original, as Table 4 quotes it")
    text = "At the defaults, every operator scores worse than in the original"
    yield Claim("worse", text, "Section 5.2", above_original(0), WORSE)
    text = f"At the defaults, every score is about {CLAIMED_SHORTFALL} steps above the original's"
    yield Claim("shortfall", text, "Section 6", above_original(CLAIMED_SHORTFALL), CONSISTENT)
    setting = next(_setting(row) for row in paper.tuned if row["operator"] == FIXED_BETA)
    sides = {
        f"{original[RSO]:.2f} − ours": runs.against(original[RSO], "sweep", FIXED_BETA, **setting)
    }
    text = "Tuned β = 1 does slightly better than the original's RSO"
    yield Claim("beats_original", text, "Section 5.2", sides)


def _alpha_and_gamma(runs: Trials) -> Claim:
    sides = {
        f"{1 - LITTLE:.0%} of {NAMES[name]}'s steps against {describe(change, list(change))[0]}": (
            (1 - LITTLE) * runs("open_claims", name),
            runs("open_claims", name, **change),
        )
        for name, change in product(("bellman", RSO, FIXED_BETA), UNPROMISING)
    }
    text = "α decay, a lower α and other values of γ make little difference, or do harm"
    return Claim("alpha_gamma", text, "Section 4", sides)


def judge_claims(
    studies: Mapping[str, Scores], paper: Published, looks: Sequence[int] = ()
) -> tuple[pd.DataFrame, set[str]]:
    """Return a row for each claim, and the folders on which more seeds could settle an open one."""
    listed = claims(Trials(studies, paper))
    parts = pd.DataFrame(_comparisons(listed, looks), columns=["claim", "measure", "comparison"])
    # Claims that a score equals a published one are one family, and all others another.
    parts = judged(parts, [listed[index].expects == CONSISTENT for index in parts["claim"]])
    rows = [_row(claim, parts[parts["claim"] == index]) for index, claim in enumerate(listed)]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    is_open = parts["claim"].map(table["verdict"]) == INCONCLUSIVE
    undecided = parts.loc[is_open & (parts["verdict"] == UNDECIDED), "comparison"]
    return table, {folder for comparison in undecided for folder in comparison.folders}


def judge_open_claims(study: Analysis, paper: Published) -> tuple[pd.DataFrame, set[str]]:
    """Like `judge_claims`, for one study that holds the settings of all the claims."""
    return judge_claims(dict.fromkeys(STUDIES, study.scores), paper, study.design.looks)


def write_next_round(files: StudyFiles, published: str, next_seeds: str, seeds: int) -> None:
    write_seeds(files, judge_open_claims(files.read(), Published(published))[1], seeds, next_seeds)


def _comparisons(listed: Sequence[Claim], looks: Sequence[int]) -> Iterator[tuple[int, str, Any]]:
    """Yield (a claim's place, a name, a comparison), unless the claim lacks some of its runs."""
    for index, claim in enumerate(listed):
        named = {name: Comparison(*sides, 0.0, looks) for name, sides in claim.sides.items()}
        if all(side.groups for comparison in named.values() for side in comparison.sides):
            yield from ((index, name, comparison) for name, comparison in named.items())


def _row(claim: Claim, parts: pd.DataFrame) -> dict[str, Any]:
    """Return a claim's row. It shows the comparison that speaks least for the claim."""
    about = {"claim": claim.text, "source": claim.source, "key": claim.key}
    if parts.empty:
        return about | {"verdict": UNTESTED, "measure": "not measured by these trials", "seeds": 0}
    sign = 1 if claim.expects == BETTER else -1  # from steps saved to steps in the claim's favour
    outcomes = {BETTER: CONTRADICTED, WORSE: CONTRADICTED, claim.expects: SUPPORTED}
    if claim.expects == CONSISTENT:
        outcomes[UNDECIDED] = CONSISTENT
    parts = parts.assign(verdict=parts["verdict"].map(outcomes).fillna(INCONCLUSIVE))

    def support(row: Mapping[str, Any]) -> tuple[bool, bool, float]:
        z = row["judgement"].evidence.z
        strength = -abs(z) if claim.expects == CONSISTENT else sign * z
        return row["verdict"] != CONTRADICTED, row["verdict"] != INCONCLUSIVE, strength

    weakest = min(parts.to_dict("records"), key=support)
    effect = weakest["judgement"].gain.times(sign)
    if len(parts) > 1:
        weakest["measure"] += f" (the weakest of {len(parts)})"
    detectable = (effect.high - effect.low) / 2
    return weakest | about | effect.columns("effect") | {"detectable": detectable}


def claims_table(rows: pd.DataFrame) -> Table:
    return Table.of(
        "Every claim. The win chance is how often a run of the side that is claimed to be better "
        "beats a run of the other, and the effect is its mean lead in steps. Sections, figures and "
        "tables are the replication's.",
        rows,
        {
            "Claim": lambda row: row["claim"],
            "Verdict": verdict_cell,
            "Win chance": chance_in,
            "Effect": lambda row: interval_in(row, "effect"),
            "Seeds": lambda row: str(row["seeds"] or ""),
            "Measured as": lambda row: row["measure"],
            "Source": lambda row: row["source"],
        },
    )
