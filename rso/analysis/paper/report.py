"""results/report.html: the replication, judged."""

from pathlib import Path

from rso.analysis.pages import render
from rso.analysis.pages.exhibit import Exhibit, plain
from rso.analysis.paper import orchard
from rso.analysis.paper.exhibits import exhibits, read_tables
from rso.analysis.study import by_name, read_yardsticks
from rso.config.model import PROTOCOLS, SWITCHES


def write(
    summaries: list[str],
    figures: list[str],
    tables: list[str],
    worked: list[str],
    yardsticks: str,
    page: str,
) -> None:
    studies, read, orchards = by_name(summaries), read_tables(tables), read_tables(worked)
    ours = studies["defaults"].summary.iloc[0]
    protocols = Exhibit.of(
        "The five switches under each protocol, and in this run's default study.",
        ["Switch", *PROTOCOLS, "this run"],
        (
            [switch, *(plain(each[switch]) for each in [*PROTOCOLS.values(), ours])]
            for switch in SWITCHES
        ),
    )
    render.page(
        "report.html.jinja",
        page,
        studies.values(),
        tables=read,
        exhibits=exhibits(read)
        | {"protocols": protocols, "orchard": orchard.exhibit(orchards["orchard"])},
        figures={Path(path).stem: path for path in figures},
        yardsticks=read_yardsticks(yardsticks),
        setting=ours,
        orchard=orchard.answers(orchards),
    )
