"""Compare the operators beyond MountainCar."""

from functools import partial

from rso.papers.extended.answer import RSOS, Answer, Evidence, against_bellman
from rso.reports import effects
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.study_answer import of_one
from rso.reports.wording import listing, some_of
from rso.statistics.verdicts import BETTER, WORSE


def answer(evidence: Evidence) -> Answer:
    study = evidence.studies["environments"]
    verdicts = against_bellman(study)
    gains, first = effects.of_verdicts(study, verdicts), study.summary.iloc[0]
    of_rso = verdicts.loc[verdicts["operator"].isin(RSOS), "verdict"]
    wins, losses = (
        some_of((of_rso == BETTER).sum(), len(of_rso), "comparison"),
        (of_rso == WORSE).sum(),
    )
    findings = [
        f"Untuned on {listing(verdicts['task_name'].unique())}, the two kinds of RSO beat Bellman "
        f"in {wins}, and trail it in {losses or 'none'}.",
        " ".join(of_one(*own) for own in verdicts.groupby("method", sort=False)),
        f"Every operator has the same setting: the {first['protocol']} protocol with "
        f"{listing(describe(first, SEARCHED))}. Another setting might rank them differently.",
    ]
    question = "Does the lead carry over to other environments?"
    caption = "Each operator's gain over Bellman."
    exhibit = effects.exhibit(gains, caption, "Environment", "Operator")
    return Answer(
        question,
        findings,
        partial(effects.draw, gains, one_scale=False),
        caption,
        verdicts,
        exhibit,
    )
