"""Compare the operators beyond MountainCar."""

from functools import partial

from rso.papers.extended.answer import Answer, Evidence
from rso.reports import effects
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.study_answer import of_one
from rso.reports.wording import listing


def answer(evidence: Evidence) -> Answer:
    study, verdicts = evidence.studies["environments"], evidence.tables["verdicts"]
    gains, first = effects.of_verdicts(study, verdicts), study.summary.iloc[0]
    rso_first = verdicts.sort_values(
        "operator", key=lambda names: names != "rso_deterministic", kind="stable"
    )
    headline, *others = (of_one(*own) for own in rso_first.groupby("method", sort=False))
    findings = [
        f"Without tuning, {headline}",
        " ".join(others),
        f"Every operator has the same setting: the {first['protocol']} protocol with "
        f"{listing(describe(first, SEARCHED))}. Another setting might rank them differently.",
    ]
    question = "Does the lead carry over to other environments?"
    caption = "Each operator's gain over Bellman."
    exhibit = effects.exhibit(gains, caption, "Environment", "Operator")
    return Answer(question, findings, partial(effects.draw, gains), caption, verdicts, exhibit)
