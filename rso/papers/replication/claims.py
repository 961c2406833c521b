"""The empirical claims of the replication.

Scores are steps, so a contrast takes the side that is claimed to be better from the other.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from rso.keys import DECAY_ON
from rso.papers.replication.contrasts import AGREES, BELOW, Claim, Contrast, steps
from rso.papers.replication.published import Published
from rso.reports.labels import describe
from rso.studies.naming import NAMES

RSO, FIXED_BETA = "rso_stochastic", "rso_deterministic"
RIVALS = ("bellman", "consistent")
EPSILONS = (0.05, 0.1, 0.3, 0.5)
SWEEP = [{"epsilon": e, "epsilon_decay": d} for e, d in product(EPSILONS[:3], (DECAY_ON, 1))]
UNPROMISING = {"alpha": (0.1, 0.25), "alpha_decay": (0.9995,), "gamma": (0.8, 0.99, 1)}
LITTLE = 0.05  # of a score: how we read "little difference"
CLAIMED_SHORTFALL = 20  # steps, against the original, in the replication's conclusion


def claims(paper: Published) -> list[Claim]:
    resemblance = (
        "The curves at ε = 0.3 and 0.5 resemble the original's (we have no data for those)"
    )
    return [
        *_rankings(),
        *_decay(),
        *_tuning(paper),
        *_numbers(paper),
        _alpha_and_gamma(),
        Claim("resemblance", resemblance, "Section 3.3"),
    ]


def _leads(study: str, measure: str = "score", **changes: Any) -> dict[str, Contrast]:
    rso = steps(study, RSO, measure, **changes)
    return {
        f"{NAMES[rival]} − {NAMES[RSO]}": steps(study, rival, measure, **changes) - rso
        for rival in RIVALS
    }


def _rankings() -> Iterator[Claim]:
    for rival, (name, lead) in zip(RIVALS, _leads("defaults").items(), strict=True):
        text = f"RSO beats {NAMES[rival]} at the defaults"
        yield Claim(f"beats_{rival}", text, "Figure 1", {name: lead})
    for epsilon in EPSILONS:
        text = f"RSO beats both rivals at ε = {epsilon}"
        yield Claim("each_epsilon", text, "Figure 3", _leads("exploration", epsilon=epsilon))
    for epsilon in EPSILONS:
        leads = _leads("exploration", "training", epsilon=epsilon)
        contrasts = {f"{name}, in steps per training episode": x for name, x in leads.items()}
        text = f"RSO learns faster than both rivals at ε = {epsilon}"
        yield Claim("faster", text, "Figure 3", contrasts)


def _decay() -> Iterator[Claim]:
    def gain(study: str, operator: str) -> dict[str, Contrast]:
        saved = steps(study, operator) - steps(study, operator, epsilon_decay=DECAY_ON)
        return {f"{NAMES[operator]}, without decay − with it": saved}

    gains: dict[str, Contrast] = {}
    for operator in (*RIVALS, RSO):
        gains |= (own := gain("decay", operator))
        yield Claim(f"decay_{operator}", f"ε decay helps {NAMES[operator]}", "Figure 2", own)
    yield Claim("decay_all", "ε decay helps every operator of Figure 2", "Section 3.2", gains)
    text, source = f"ε decay helps {NAMES[FIXED_BETA]}", "Section 3.2, if it includes β = 1"
    yield Claim("decay_fixed", text, source, gain("sweep", FIXED_BETA))
    with_decay = _leads("decay", epsilon_decay=DECAY_ON)
    shrinkage = {
        f"{name}, without decay less with it": lead - with_decay[name]
        for name, lead in _leads("decay").items()
    }
    yield Claim(
        "decay_shrinks", "ε decay shrinks RSO's lead over both rivals", "Figure 2", shrinkage
    )


def _setting(row: Mapping[str, Any]) -> dict[str, float]:
    return {key: row[key] for key in ("epsilon", "epsilon_decay")}


def _in_words(setting: Mapping[str, float]) -> str:
    decay = "without" if setting["epsilon_decay"] == 1 else "with"
    return f"ε = {setting['epsilon']:g} {decay} decay"


def _tuning(paper: Published) -> Iterator[Claim]:
    # The replication chose these settings on its own seeds, so ours are fresh for them.
    chosen = {row["operator"]: _setting(row) for row in paper.tuned}
    tuned = {name: steps("sweep", name, "score", **setting) for name, setting in chosen.items()}
    for key, text, slower, faster in (
        *((f"tuned_{r}", f"Tuned RSO beats tuned {NAMES[r]}", r, RSO) for r in RIVALS),
        ("fixed_beta", "β = 1 beats β from U[0, 2)", RSO, FIXED_BETA),
    ):
        name = f"{NAMES[slower]} − {NAMES[faster]}, at Table 3's settings"
        yield Claim(key, text, "Table 2", {name: tuned[slower] - tuned[faster]})
    for name, setting in chosen.items():
        margins = {
            f"{_in_words(other)} − this setting": steps("sweep", name, "score", **other)
            - tuned[name]
            for other in SWEEP
            if other != setting
        }
        text = f"The best setting of {NAMES[name]} is {_in_words(setting)}"
        yield Claim("best_setting", text, "Table 3", margins)
    gains = {f"{NAMES[n]}, at the defaults − tuned": steps("sweep", n) - tuned[n] for n in tuned}
    text = "Every operator does better at Table 3's setting than at the defaults"
    yield Claim("tuning_helps", text, "Section 4.2", gains)


def _numbers(paper: Published) -> Iterator[Claim]:
    def scores(key: str, study: str, row: Mapping[str, Any], column: str, source: str) -> Claim:
        where = "the defaults" if study == "defaults" else "Table 3's setting"
        text = f"{NAMES[row['operator']]} scores {row[column]:.2f} at {where}"
        ours = steps(study, row["operator"], "score", **_setting(row))
        return Claim(key, text, source, {"ours − published": ours.against(row[column])}, AGREES)

    for study, rows in (("defaults", paper.defaults), ("sweep", paper.tuned)):
        yield from (scores("number", study, r, "replication", f"Table {r['table']}") for r in rows)
    for row in paper.defaults:
        yield scores("original", "defaults", row, "original", "The original, as Table 4 quotes it")

    original = {row["operator"]: row["original"] for row in paper.defaults}

    def above_original(by: int) -> dict[str, Contrast]:
        return {
            f"{NAMES[name]}, ours − {score + by:.2f}": steps("defaults", name).against(score + by)
            for name, score in original.items()
        }

    text = "At the defaults, every operator scores worse than in the original"
    yield Claim("worse", text, "Section 5.2", above_original(0))
    text = f"At the defaults, every score is about {CLAIMED_SHORTFALL} steps above the original's"
    yield Claim("shortfall", text, "Section 6", above_original(CLAIMED_SHORTFALL), AGREES)
    setting = next(_setting(row) for row in paper.tuned if row["operator"] == FIXED_BETA)
    ours = steps("sweep", FIXED_BETA, "score", **setting).against(original[RSO])
    text = "Tuned β = 1 does slightly better than the original's RSO"
    yield Claim("beats_original", text, "Section 5.2", {f"{original[RSO]:.2f} − ours": ours}, BELOW)


def _alpha_and_gamma() -> Claim:
    changes = [{key: value} for key, values in UNPROMISING.items() for value in values]
    shortfalls = {
        f"{NAMES[name]} at {describe(change, list(change))[0]} − {1 - LITTLE:.0%} of its default": (
            steps("open_claims", name, "score", **change)
            - (1 - LITTLE) * steps("open_claims", name)
        )
        for name, change in product(("bellman", RSO, FIXED_BETA), changes)
    }
    text = "α decay, a lower α and other values of γ make little difference, or do harm"
    return Claim("alpha_gamma", text, "Section 4", shortfalls)
