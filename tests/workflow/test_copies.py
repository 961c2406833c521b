"""A study folder's copies of shipped files follow an upgrade, and keep the user's changes."""

import json
import re
import shutil
from contextlib import chdir

import pytest
import yaml

import rso
from rso import project
from rso.studies import layers
from rso.studies.reading import read_config
from rso.workflow import config_files
from tests.helpers import ROOT

NAME = "config/config.yaml"
EARLIER = {"seeds": 5, "studies": {"kept": {"alpha": 0.1}, "moved": {"alpha": 0.2}, "gone": {}}}
TODAY = {"seeds": 9, "studies": {"kept": {"alpha": 0.1}, "moved": {"alpha": 0.7}, "new": {}}}


def write(folder, config):
    (folder / "config").mkdir(parents=True, exist_ok=True)
    (folder / NAME).write_text(yaml.safe_dump(config))
    return folder / NAME


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    write(tmp_path / "earlier", EARLIER)
    write(tmp_path / "today", TODAY)
    monkeypatch.setattr(
        config_files, "_releases", lambda: {"1": config_files.digests_of(tmp_path / "earlier")}
    )
    monkeypatch.setattr(config_files, "SHIPPED", tmp_path / "today")
    return tmp_path / "study"


def with_studies(config, **changes):
    studies = {name: s for name, s in (config["studies"] | changes).items() if s is not None}
    return config | {"studies": studies}


@pytest.mark.usefixtures("upgraded")
@pytest.mark.parametrize("origin", [EARLIER, TODAY], ids=["earlier", "today"])
@pytest.mark.parametrize(
    "changes", [{}, {"mine": {"gamma": 1}}, {"moved": {"alpha": 0.3}}, {"kept": None}], ids=str
)
def test_a_copy_gives_todays_config_with_the_users_changes(tmp_path, origin, changes):
    copy = write(tmp_path / "study", with_studies(origin, **changes))
    assert config_files.merged_config(NAME, copy) == with_studies(TODAY, **changes)


def test_a_search_that_was_edited_in_a_copy_from_release_3_is_still_followed_up(tmp_path):
    studies = read_config(layers.RETIRED)["studies"]
    copied = {name: studies[name] for name in ("ladders_search", "ladders")}
    copied["ladders_search"]["search"] = 4
    (tmp_path / "config").mkdir()
    (tmp_path / "config/ladders.yaml").write_text(
        yaml.safe_dump({"studies": copied}, sort_keys=False)
    )
    with chdir(tmp_path):
        plan = config_files.plan_of(config_files.default_layer(), [])
    assert {each.tuner.draws for each in plan.contests("ladders")} == {4}


def test_only_a_copy_without_changes_is_replaced(upgraded):
    copy = write(upgraded, EARLIER)
    assert list(config_files.renew(upgraded)) == [f"Renewed {NAME}."]
    assert yaml.safe_load(copy.read_text()) == TODAY
    edited = write(upgraded, EARLIER | {"seeds": 6}).read_text()
    assert "Kept your changes" in "".join(config_files.renew(upgraded))
    assert copy.read_text() == edited
    assert config_files.merged_config(NAME, copy) == TODAY | {"seeds": 6}


def test_the_profile_that_release_2_wrote_is_renewed(tmp_path):
    name = "profiles/default/config.yaml"
    shutil.copytree(ROOT / "tests/data/release2/study/profiles", tmp_path / "profiles")
    project.init(tmp_path)
    assert list(config_files.renew(tmp_path)) == [f"Renewed {name}."]
    assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_every_earlier_release_is_recorded():
    """If this fails after a new version, run .ci/record-release for the last one."""
    major = int(rso.__version__.partition(".")[0])
    recorded = json.loads(config_files.RELEASED.read_text())
    assert {int(re.match(r"\d+", version)[0]) for version in recorded} >= set(range(1, major))
