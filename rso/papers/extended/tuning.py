"""Give every operator the same search, and score the winners on seeds that it never saw."""

from functools import partial

import pandas as pd

from rso.papers.extended.answer import STEPS, Evidence, against_bellman
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.reports.tuning import table as effort
from rso.reports.wording import counted, interval, number, range_of, standing
from rso.statistics.verdicts import gain_over

BEFORE, AFTER = "At the replication's defaults", "After tuning"


def winners(study: Summarised) -> pd.DataFrame:
    """List each operator's recommended setting, with its tuned score."""
    rest = [key for key in study.keys if key not in ("operator", *SEARCHED)]
    kept = ["operator", *SEARCHED, "score", "ci_low", "ci_high", "trials", "win_share", *rest]
    return study.judged_summary.filter(kept)


def write_winners(summary: str, table: str) -> None:
    study = Summarised(summary)
    write_table(winners(study), table, study.scale)


def answer(evidence: Evidence) -> Finding:
    sweep, search, final = (evidence.studies[name] for name in ("sweep", "tuning", "tuned"))
    paper, table = evidence.published, final.judged_summary
    after = effects.of_verdicts(final, against_bellman(final)[0]).assign(panel=AFTER)
    usual = {id: paper.runs(sweep, paper.defaults[0], operator=id) for id in table["operator"]}
    leads = {
        (BEFORE, row.label): gain_over(usual[row.operator], usual["bellman"])
        for row in after.itertuples()
    }
    before = effects.judged(leads, "Steps saved against Bellman")
    before["operator"] = after["operator"].to_numpy()
    gains = pd.concat([before, after], join="inner")
    lead = {
        (row["panel"], row["operator"]): standing(row, "Bellman", STEPS)
        for row in gains.to_dict("records")
    }
    best, rule = table.loc[table["score"].idxmin()], evidence.yardsticks["push with the velocity"]
    published = min(row["replication"] for row in paper.tuned)
    sentences = [
        f"Once both are tuned, RSO (β = 1) {lead[AFTER, 'rso_deterministic']}.",
        f"At the replication's defaults, it {lead[BEFORE, 'rso_deterministic']}.",
        f"Once both are tuned, RSO (random β) {lead[AFTER, 'rso_stochastic']}.",
        f"At the replication's defaults, it {lead[BEFORE, 'rso_stochastic']}.",
        f"The best tuned score is {interval(best, unit=STEPS)}, by {best['method']}.",
        f"For comparison, the replication's best was {published:.2f}, and simply pushing with the "
        f"velocity scores {number(rule)}. "
        f"Each operator's search tries {range_of(effort(search)['settings'])} settings on "
        f"{counted(search.summary['trials'].min(), 'seed')}, and its best few on more. It was "
        f"replayed on {counted(table['trials'].min(), 'seed')}, so the intervals hold its luck.",
    ]
    exhibit = Exhibit.of(
        "Each operator's tuned score. results/tuned.csv has the full settings.",
        ["Operator", "Recommended setting", "Tuned score"],
        (
            [row["method"], ", ".join(describe(row, SEARCHED)), interval(row)]
            for row in table.to_dict("records")
        ),
    )
    question = "How much of RSO's lead is left after fair tuning?"
    caption = "Each operator's gain over Bellman. A gain inside the shaded margin counts as none."
    draw = partial(effects.draw, gains)
    return Finding(question, sentences, winners(final), exhibit, caption, draw)
