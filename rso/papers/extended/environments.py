"""Compare the operators beyond MountainCar."""

from functools import partial

from rso.papers.extended.answer import Evidence, against_bellman
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.study_answer import of_all, where_it_holds
from rso.reports.wording import listing


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["environments"]
    verdicts, overall = against_bellman(study)
    gains, first = effects.of_verdicts(study, verdicts), study.summary.iloc[0]
    sentences = [
        f"{of_all(row)} {where_it_holds(verdicts[verdicts['method'] == row['method']])}"
        for row in overall.to_dict("records")
    ]
    sentences.append(
        f"Nothing is tuned here. Every operator has the {first['protocol']} protocol with "
        f"{listing(describe(first, SEARCHED))}. Another setting might rank them differently."
    )
    question = "Does the lead carry over to other environments?"
    caption = "Each operator's gain over Bellman."
    exhibit = effects.exhibit(gains, caption, "Environment", "Operator")
    draw = partial(effects.draw, gains, one_scale=False)
    return Finding(question, sentences, verdicts, exhibit, caption, draw)
