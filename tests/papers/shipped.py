"""The shipped studies, with made-up scores."""

from functools import cache

from rso.papers.replication.published import Published
from rso.studies.layers import Layer
from rso.studies.loading import plan_of
from tests.helpers import ROOT

PAPER = Published(ROOT / "config/published.csv")


@cache
def shipped():
    return plan_of(Layer.read(ROOT / "config/config.yaml"), [])
