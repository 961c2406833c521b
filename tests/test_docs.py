"""The docs' links, and the writer of their measured parts."""

import re
import runpy

import pytest

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("[cd]*/*.md")]
GENERATE = runpy.run_path(str(ROOT / "docs/generate.py"))


def anchors(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [t for t, a in targets if not t.exists() or (a and a not in anchors(t))] == []


def test_the_readmes_speeds_are_those_of_the_performance_page():
    text = (ROOT / "README.md").read_text()
    altered = re.sub(r"learns [\d.]+ times", "learns 99 times", text)
    assert altered != text
    assert GENERATE["filled"](altered, only=["speed.md.jinja"]) == text


def test_the_tables_of_keys_ranges_and_limits_are_those_of_the_code():
    text = (ROOT / "config/README.md").read_text()
    assert GENERATE["filled"](re.sub(r"(?m)^\| (`alpha`|`dqn`|Tuning) .*\n", "", text)) == text


def test_every_part_of_the_benchmark_has_its_table():
    parts = re.findall(r'(?m)^    "([a-z_]+)": ', (ROOT / "benchmarks/__main__.py").read_text())
    titles = "".join(re.findall(r"(?m)^#.*", (ROOT / "docs/performance.md").read_text()))
    assert sorted(re.findall(r"`(\w+)`", titles)) == sorted(parts)


def test_the_readme_is_short_and_lists_every_page():
    text = (ROOT / "README.md").read_text()
    assert len(text.splitlines()) < 100
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text] == []


def test_a_quick_look_never_reaches_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "README.md").read_text()
    with pytest.raises(SystemExit, match="is missing"):
        GENERATE["filled"](text)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/claims.csv").write_text("quick_look,operator\nscale=0.1,bellman\n")
    with pytest.raises(SystemExit, match="is a quick look"):
        GENERATE["filled"](text)
