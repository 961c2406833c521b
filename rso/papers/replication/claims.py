"""The empirical claims of the replication, each as contrasts between scores.

Scores are steps, so a contrast takes the side claimed to be better from the other.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from rso.keys import DECAY_ON
from rso.papers.replication.published import Published
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, by_name
from rso.statistics.verdicts import Claim, judge

RSO, FIXED_BETA = "rso_stochastic", "rso_deterministic"
RIVALS = ("bellman", "consistent")
EPSILONS = (0.05, 0.1, 0.3, 0.5)
CLAIMED_SHORTFALL = 20  # steps, against the original, in the replication's conclusion


def claims(studies: Mapping[str, Summarised], paper: Published) -> list[Claim]:
    return [
        *_rankings(studies["defaults"], studies["exploration"], paper),
        *_decay(studies["decay"], studies["sweep"], paper),
        *_tuning(studies["sweep"], paper),
        *_numbers(studies["defaults"], studies["sweep"], paper),
        Claim(
            "alpha_gamma",
            "α decay, a lower α and other values of γ make little difference, or do harm "
            "(the extended report measures this)",
            "Section 4",
        ),
        Claim(
            "resemblance",
            "The curves at ε = 0.3 and 0.5 resemble the original's (we have no data for those)",
            "Section 3.3",
        ),
    ]


def _leads(
    study: Summarised, paper: Published, measure: str = "score", **keys: Any
) -> dict[str, Any]:
    rso = paper.scores(study, RSO, measure, **keys)
    return {
        f"{rival} − {RSO}": paper.scores(study, rival, measure, **keys) - rso for rival in RIVALS
    }


def _rankings(defaults: Summarised, exploration: Summarised, paper: Published) -> Iterator[Claim]:
    for rival, (name, lead) in zip(RIVALS, _leads(defaults, paper).items(), strict=True):
        yield Claim(
            f"beats_{rival}", f"RSO beats {rival} at the defaults", "Figure 1", {name: lead}
        )
    for epsilon in EPSILONS:
        text = f"RSO beats bellman and consistent at ε = {epsilon}"
        yield Claim("each_epsilon", text, "Figure 3", _leads(exploration, paper, epsilon=epsilon))
    for epsilon in EPSILONS:
        leads = _leads(exploration, paper, "training", epsilon=epsilon)
        contrasts = {f"{name}, in steps per training episode": x for name, x in leads.items()}
        yield Claim(
            "faster", f"RSO learns faster than both at ε = {epsilon}", "Figure 3", contrasts
        )


def _decay(decay: Summarised, sweep: Summarised, paper: Published) -> Iterator[Claim]:
    def gain(study: Summarised, operator: str) -> dict[str, pd.Series]:
        decayed = paper.scores(study, operator, epsilon_decay=DECAY_ON)
        return {f"{operator}, without decay − with it": paper.scores(study, operator) - decayed}

    gains: dict[str, pd.Series] = {}
    for operator in (*RIVALS, RSO):
        gains |= (own := gain(decay, operator))
        yield Claim(f"decay_{operator}", f"ε decay helps {operator}", "Figure 2", own)
    yield Claim("decay_all", "ε decay helps every operator of Figure 2", "Section 3.2", gains)
    source = "Section 3.2, if it includes β = 1"
    yield Claim("decay_fixed", f"ε decay helps {FIXED_BETA}", source, gain(sweep, FIXED_BETA))
    with_decay = _leads(decay, paper, epsilon_decay=DECAY_ON)
    shrinkage = {
        f"({name}) without decay, less with it": lead - with_decay[name]
        for name, lead in _leads(decay, paper).items()
    }
    yield Claim("decay_shrinks", "ε decay shrinks RSO's lead over both", "Figure 2", shrinkage)


def _tuning(sweep: Summarised, paper: Published) -> Iterator[Claim]:
    # The replication chose these settings on its own seeds, so ours are fresh for them.
    chosen = {row["operator"]: paper.folder(sweep, row) for row in paper.tuned}
    tuned = {operator: sweep.by_seed(setting) for operator, setting in chosen.items()}
    for rival in RIVALS:
        lead = {f"{rival} − {RSO}, at Table 3's settings": tuned[rival] - tuned[RSO]}
        yield Claim(f"tuned_{rival}", f"Tuned RSO beats tuned {rival}", "Table 2", lead)
    lead = {f"{RSO} − {FIXED_BETA}, at Table 3's settings": tuned[RSO] - tuned[FIXED_BETA]}
    yield Claim("fixed_beta", "β = 1 beats β from U[0, 2)", "Table 2", lead)
    for row in paper.tuned:
        operator = row["operator"]
        others = sweep.where(operator=operator).set_index("folder")["setting"]
        margins = {
            f"({label}) − this setting": sweep.by_seed(other) - tuned[operator]
            for other, label in others.sort_values().items()
            if other != chosen[operator]
        }
        yield Claim("best_setting", f"The best setting of {_name(row)}", "Table 3", margins)
    gains = {
        f"{operator}, at the defaults − tuned": paper.scores(sweep, operator) - scores
        for operator, scores in tuned.items()
    }
    text = "Every operator does better at Table 3's setting than at the defaults"
    yield Claim("tuning_helps", text, "Section 4.2", gains)


def _name(row: Mapping[str, Any]) -> str:
    decay = "off" if row["epsilon_decay"] == 1 else "on"
    return f"{row['operator']} is ε = {row['epsilon']:g} with decay {decay}"


def _numbers(defaults: Summarised, sweep: Summarised, paper: Published) -> Iterator[Claim]:
    def equals(key: str, text: str, source: str, contrasts: Mapping[str, pd.Series]) -> Claim:
        return Claim(key, text, source, contrasts, paper.defaults[0]["trials"], is_equality=True)

    for study, rows, where in (
        (defaults, paper.defaults, "at the defaults"),
        (sweep, paper.tuned, "at Table 3's setting"),
    ):
        for row in rows:
            text = f"{row['operator']} scores {row['replication']:.2f} {where}"
            difference = {"ours − published": paper.comparable(study, row) - row["replication"]}
            yield equals("number", text, f"Table {row['table']}", difference)

    shortfalls = {}
    for row in paper.defaults:
        shortfall = paper.comparable(defaults, row) - row["original"]
        shortfalls[f"{row['operator']}, ours − the original's"] = shortfall
        text = f"{row['operator']} scores {row['original']:.2f} at the defaults"
        source = "The original, as Table 4 quotes it"
        yield equals("original", text, source, {"ours − published": shortfall})
    trials = paper.defaults[0]["trials"]
    text = "At the defaults, every operator scores worse than in the original"
    yield Claim("worse", text, "Section 5.2", shortfalls, trials)
    excess = {
        f"{name} − {CLAIMED_SHORTFALL}": x - CLAIMED_SHORTFALL for name, x in shortfalls.items()
    }
    text = f"Those scores are all about {CLAIMED_SHORTFALL} steps above the original's"
    yield equals("shortfall", text, "Section 6", excess)

    original = next(row["original"] for row in paper.defaults if row["operator"] == RSO)
    fixed = next(row for row in paper.tuned if row["operator"] == FIXED_BETA)
    lead = {f"{original:.2f} − ours": original - paper.comparable(sweep, fixed)}
    text = "Tuned β = 1 does slightly better than the original's RSO"
    yield Claim("beats_original", text, "Section 5.2", lead, trials)


def write(summaries: list[str], published: str, table: str) -> None:
    studies = by_name(summaries)
    write_table(judge(claims(studies, Published(published))), table, studies["defaults"].scale)
