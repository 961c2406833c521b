"""rso outside its checkout."""

import os
import re
import shutil
import site
import subprocess
import sys

import pytest

from tests.helpers import ROOT, Folder

pytestmark = [pytest.mark.long, pytest.mark.skipif(not shutil.which("uv"), reason="builds with uv")]


def call(*command, cwd, env=None):
    subprocess.run(list(map(str, command)), cwd=cwd, env=env, check=True, timeout=600)


def install(home, kind):
    """A new environment with rso from a wheel or from git. It borrows our other packages."""
    source = home / "source"
    for name in ("rso", "snakemake_logger_plugin_rso", "workflow", "config", "profiles"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if kind == "wheel":
        call("uv", "build", "--out-dir", home, cwd=source)
        package = next(home.glob("*.whl"))
    else:
        call("git", "init", cwd=source)
        call("git", "add", ".", cwd=source)
        call("git", "-c", "user.name=x", "-c", "user.email=x@x", "commit", "-m", "x", cwd=source)
        package = f"git+{source.as_uri()}"
    python = home / "env/bin/python"
    call("uv", "venv", "--python", sys.executable, home / "env", cwd=home)
    call("uv", "pip", "install", "--python", python, "--no-deps", package, cwd=home)
    (next(home.glob("env/lib/*/site-packages")) / "others.pth").write_text(
        site.getsitepackages()[0]
    )
    shutil.rmtree(source)
    call(home / "env/bin/rso", "init", "study", cwd=home)
    return [python, "-m", "snakemake", "--cores", "8"]


def test_the_tutorial_from_a_wheel(tmp_path):
    snakemake, study = install(tmp_path, "wheel"), Folder(tmp_path / "study")
    page = (ROOT / "docs/tutorial.md").read_text()
    for name in ("my_operators.py", "mine.yaml"):
        text = (ROOT / "docs/tutorial" / name).read_text()
        assert text in page
        (study / name).write_text(text)
    commands = re.findall(r"^(rso check|snakemake) (.*)$", page, re.MULTILINE)
    assert len(commands) == 2
    for program, arguments in commands:
        start = snakemake[:3] if program == "snakemake" else [tmp_path / "env/bin/rso", "check"]
        quick = ["--config", "scale=0.05", "seeds=6"] * (program == "snakemake")
        call(*start, *arguments.split(), *quick, cwd=study.path)
    assert len((study / "mine.yaml").read_text().splitlines()) <= 15
    assert study.read("studies/search/summary.csv")["pull"].nunique() == 3
    verdicts = study.read("studies/mine/verdicts.csv")
    assert verdicts["operator"].tolist() == ["rso_stochastic", "cautious"] * 3
    for name in ("report.html", "table.tex"):
        assert "Cautious (ours)" in (study / "results/studies/mine" / name).read_text()


def test_all_from_git_here_and_in_another_directory(tmp_path):
    snakemake, study = install(tmp_path, "git"), Folder(tmp_path / "study")
    study.edit("config/config.yaml", "seeds: 20", "seeds: 1\nscale: 0.01")
    call(*snakemake, "all", cwd=study.path)
    call(*snakemake, "--directory", tmp_path / "elsewhere", cwd=study.path)
    assert len(study.trials()) == 27
    assert study.contents() == Folder(tmp_path / "elsewhere").contents()
    # So little data supports nothing, and the report must say so.
    assert set(study.read("claims.csv")["verdict"]) == {"inconclusive", "untested"}
    assert 'class="supported"' not in (study / "results/report.html").read_text()


@pytest.mark.exhaustive
def test_16_cold_processes_with_a_home_and_an_install_that_they_cannot_write(tmp_path):
    snakemake = install(tmp_path, "wheel")
    (tmp_path / "home").write_text("a file, so that not even root can make a folder in it")
    env = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    env |= {"HOME": str(tmp_path / "home"), "PYTHONDONTWRITEBYTECODE": "1"}
    installed = {path: path.stat().st_mtime_ns for path in (tmp_path / "env").rglob("*")}

    def start(name):
        study = "studies={mine: {operator: rso, environment: CartPole-v1, seeds: 2}}"
        options = ["results/studies/mine/summary.csv", "-d", tmp_path / name, "--config", study]
        return subprocess.Popen([*snakemake, *options], cwd=tmp_path / "study", env=env)

    assert start("serial").wait(300) == 0
    assert [run.wait(600) for run in [start(str(index)) for index in range(16)]] == [0] * 16
    for index in range(16):
        assert Folder(tmp_path / str(index)).contents() == Folder(tmp_path / "serial").contents()
    assert installed == {path: path.stat().st_mtime_ns for path in (tmp_path / "env").rglob("*")}
