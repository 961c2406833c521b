"""A study's page, and its table and supplement in a real LaTeX document."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from rso.reports.pages import render, study_page, study_tables
from rso.reports.pages.model import Picture, Section
from rso.reports.pages.render import as_html, as_latex
from rso.reports.pages.supplement import Origin, sources_of, supplement
from tests.helpers import settings
from tests.reports.made_up import plan_of, summarised

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compiled(folder, body, preamble=r"\usepackage{graphicx}"):
    """Set a two-column article, and give what LaTeX complains of."""
    document = (
        rf"\documentclass[twocolumn]{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    )
    (folder / "paper.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "paper"]
    log = subprocess.run(command, cwd=folder, input=b"", capture_output=True)
    assert log.returncode == 0, log.stdout.decode(errors="replace")[-1500:]
    return re.findall(r"Overfull.*|.*Float too large.*", log.stdout.decode(errors="replace"))


def table_of(tmp_path, means, shown=None, **keys):
    plan = plan_of(studies={"s": keys if "variants" in keys else {"operator": list(means), **keys}})
    study = summarised(
        tmp_path, plan.candidates("s"), lambda k: means[k["operator"]], **shown or {}
    )
    return as_latex(study_tables.for_a_paper(study), study.scores.scale)


@pytest.mark.parametrize(("environment", "best"), [("Acrobot-v1", "100"), ("CartPole-v1", "500")])
def test_the_table_marks_the_best_and_those_not_shown_to_be_worse(tmp_path, environment, best):
    means = {"bellman": 100, "rso": 101, "sarsa": 499, "advantage": 500, "mellowmax": np.nan}
    text = table_of(tmp_path, means, environment=environment)
    assert re.findall(r"\\selectfont (\d+)", text) == [best]
    assert re.findall(r"\\underline{(\d+)", text) == [{"100": "101", "500": "499"}[best]]
    assert len({len(decimals) for decimals in re.findall(r"\d\.(\d+)}? &", text)}) == 1
    assert "diverged" in text and "Training lasts" not in text


def test_the_table_names_a_budget_that_differs(tmp_path):
    variants = [{"operator": "bellman"}, {"operator": "rso", "train_steps": 5000}]
    text = table_of(tmp_path, {"bellman": 1, "rso": 2}, variants=variants)
    assert "Training lasts 10,000 episodes for Bellman; 5,000 steps for RSO." in text


def test_latex_gets_text():
    assert render.escape(r"a_b 5% \input{x}") == r"a\_b 5\% \textbackslash{}input\{x\}"
    assert render.escape("éő中") == r"\'{e}\H{o}(U+4E2D)"
    assert render.escape("ϵ µ “a”") == r"$\epsilon$ $\mu$ ``a''"


@needs_latex
def test_a_large_table_and_any_text_compile_within_their_width(large, tmp_path):
    name = r"a_b 5% \x{ & βτ ő中^~#$µ⁻³"
    odd = table_of(tmp_path, {"bellman": 1, "rso": 2}, {"names": {"rso": name}, "scale": 0.5})
    code = f"def f(q):  # \\end{{verbatim}} \\input{{x}} {name}\n\treturn '{'x' * 200}'"
    code += f"\nMAZE = {[[1, 0] * 50] * 100}"
    appendix = as_latex(supplement(large, Origin("run --it", {name: code}, ["settings.py"])))
    assert "quick look" in odd and odd.count("U+") == 1 and "settings.py" in appendix
    assert compiled(tmp_path, rf"\begin{{table}}{odd}\end{{table}}{appendix}", preamble="") == []
    wide = as_latex(study_tables.for_a_paper(large))
    assert compiled(tmp_path, rf"\begin{{table*}}{wide}\end{{table*}}") == []


def test_the_supplement_has_every_key_under_those_who_share_it_and_the_size_of_the_search(large):
    parts = {each.title: each.blocks for each in supplement(large, Origin("")).blocks}
    fixed = {each.lead: each.text for each in parts["Fixed keys"]}
    assert "gamma = 0.9" in fixed["All:"] and "alpha =" not in " ".join(fixed.values())
    assert "max_steps = 500" in fixed["CartPole-v1:"] and "omega = 1" in fixed["Mellowmax:"]
    tried = sorted(f"{each.lead} {each.text}" for each in parts["Values tried"])
    assert tried == ["All: alpha: 0.1, 0.5.", "All: epsilon: 0.1, 0.3."]
    assert re.match(
        r"The search tries 2 settings .* on 2 seeds.* 3 times.* 2 fresh seeds",
        parts["Search"][0].text,
    )


def test_a_tuned_page_rests_on_the_fresh_seeds_and_says_what_each_figure_shows(large, tmp_path):
    page = study_page.page(large, ["curves", "sensitivity"], Origin(""))
    blocks = [block for each in page.blocks if isinstance(each, Section) for block in each.blocks]
    captions = {each.file: each.caption for each in blocks if isinstance(each, Picture)}
    assert "includes exploring" in captions["curves.png"]
    assert "the searches' own runs" in captions["sensitivity.png"]
    for name in ("effects", "curves", "sensitivity"):
        (tmp_path / f"{name}.png").write_bytes(bytes(24))
    html = as_html(page, tmp_path)
    assert f"computed from {12 * 8 * 6:,} trial files" in html
    assert f"{12 * 8 * 3 * 2 * 2:,} runs" in html


def test_the_supplement_has_a_users_function_with_what_it_uses_and_no_more(tmp_path):
    kept = "import math\nSCALE = 2\ndef helper(x):\n    return SCALE * math.exp(x)  # why\n"
    kept += "def mine(reward):\n    return helper(reward)"
    (tmp_path / "ops.py").write_text(f"import os\nSECRET = 1\n{kept}\n\ndef other(): pass\n")
    found = sources_of(settings({"mine": f"{tmp_path}/ops.py:mine"}, operator="mine"))
    assert list(found.values()) == [kept]
