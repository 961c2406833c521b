"""Compare the operators beyond MountainCar."""

from functools import partial

from rso.papers.extended.answer import RSOS, Evidence, against_bellman
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.labels import SEARCHED, describe
from rso.reports.wording import listing, standing


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["environments"]
    verdicts, overall = against_bellman(study)
    gains, first = effects.of_verdicts(study, verdicts), study.summary.iloc[0]
    tasks = listing(verdicts["task_name"].unique())
    rso_first = overall.sort_values("operator", key=lambda ids: ids != RSOS[0], kind="stable")
    sentences = [
        f"Untuned, on average over {tasks}, {row['method']} "
        f"{standing(row, 'Bellman', '%', 'gain_percent')}."
        for row in rso_first.to_dict("records")
    ]
    sentences.append(
        f"Every operator has the {first['protocol']} protocol with "
        f"{listing(describe(first, SEARCHED))}. Another setting might rank them differently."
    )
    question = "Does the lead carry over to other environments?"
    caption = "Each operator's gain over Bellman."
    exhibit = effects.exhibit(gains, caption, "Environment", "Operator")
    draw = partial(effects.draw, gains, one_scale=False)
    return Finding(question, sentences, verdicts, exhibit, caption, draw)
