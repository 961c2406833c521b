"""Give every operator the same search, and score the winners on seeds that it never saw."""

from functools import partial

import pandas as pd

from rso.papers.extended.answer import Answer, Evidence, against_bellman, standing
from rso.reports import effects
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.exhibit import Exhibit, interval
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.reports.tuning import table as effort
from rso.reports.wording import counted, number, range_of, sentence, some_of

BEFORE, AFTER = "At the replication's defaults", "After tuning, on fresh seeds"


def winners(study: Summarised) -> pd.DataFrame:
    rest = [key for key in study.keys if key not in ("operator", *SEARCHED)]
    kept = ["operator", *SEARCHED, "score", "ci_low", "ci_high", "trials", *rest]
    return study.summary[kept]


def write_winners(summary: str, table: str) -> None:
    study = Summarised(summary)
    write_table(winners(study), table, study.scale)


def answer(evidence: Evidence) -> Answer:
    sweep, search, final = (evidence.studies[name] for name in ("sweep", "tuning", "tuned"))
    paper, table = evidence.published, final.summary
    after = effects.of_verdicts(final, against_bellman(final)).assign(panel=AFTER)
    usual = {
        o: sweep.gains(paper.folder(sweep, paper.defaults[0], operator=o))
        for o in table["operator"]
    }
    before = effects.judged(
        {
            (BEFORE, row.label): (usual[row.operator], usual["bellman"])
            for row in after.itertuples()
        },
        "Steps saved against Bellman",
    ).assign(operator=after["operator"].to_numpy())
    gains = pd.concat([before, after])
    lead = {(row["panel"], row["operator"]): standing(row) for row in gains.to_dict("records")}
    best, rule = table.loc[table["score"].idxmin()], evidence.yardsticks["push with the velocity"]
    ahead = some_of((table["ci_high"] < rule).sum(), len(table), "tuned operator")
    findings = [
        f"At the defaults, RSO (β = 1) {lead[BEFORE, 'rso_deterministic']}, and once both are "
        f"tuned it {lead[AFTER, 'rso_deterministic']}.",
        f"With a random β, RSO {lead[BEFORE, 'rso_stochastic']} at the defaults. After tuning, it "
        f"{lead[AFTER, 'rso_stochastic']}.",
        f"The best score is {interval(best)}, by {best['method']}. The replication's best was "
        f"{min(row['replication'] for row in paper.tuned):.2f}. Simply pushing with the velocity "
        f"scores {number(rule)}. {sentence(f'that rule is clearly beaten by {ahead}.')}",
        f"Each operator tried {range_of(effort(search)['settings'])} settings on "
        f"{counted(search.summary['trials'].min(), 'seed')}. Its best few ran on more, and the "
        f"winner of those on {counted(table['trials'].min(), 'seed')} that neither round saw.",
    ]
    exhibit = Exhibit.of(
        "Each operator's winner on fresh seeds. results/tuned.csv has the full settings.",
        ["Operator", "Setting", "Score"],
        (
            [r["method"], ", ".join(describe(r, SEARCHED)), interval(r)]
            for r in table.to_dict("records")
        ),
    )
    question = "How much of RSO's lead is left after fair tuning?"
    caption = "Each operator's gain over Bellman. A gain inside the shaded margin counts as none."
    return Answer(
        question, findings, partial(effects.draw, gains), caption, winners(final), exhibit
    )
