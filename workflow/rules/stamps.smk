# A stamp is a file that changes when the code or config that it names does, whatever their dates.

from functools import cache
from pathlib import Path

from rso.config.trajectory import read_episodes
from rso.planning.fingerprint import digest, package_code


def stamp(name):
    return f"results/.stamps/{name}"


@cache
def stamp_of(name):
    if name == "code":
        return digest([package_code(), Path(PUBLISHED).read_bytes()])
    if name == "orchard":
        return digest([str(read_episodes(ORCHARD)), str(CONFIG.orchard)])
    return PLAN.stamp(name.removeprefix("study-"))


@refusing()
def if_stamp_differs(wildcards):
    run, text, path = backlog(), stamp_of(wildcards.name), Path(stamp(wildcards.name))
    return [] if path.exists() and path.read_text() == text else run.now
