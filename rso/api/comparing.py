"""`rso.compare`: `rso compare` for a notebook.

It saves the notebook's functions and environments as files, and runs the workflow on those. So it
has the command's numbers, cores and stored trials, and the notebook's process stays as it was.
"""

import inspect
import io
import json
import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from rso.api.draft import Draft
from rso.api.judging import TABLES, Judged, for_users
from rso.errors import RsoError
from rso.operators.catalog import of_function
from rso.spreadsheet import QUICK_LOOK, read_table
from rso.studies.config import FIGURE_WIDTH
from rso.usercode.activity import error_context
from rso.usercode.isolation import is_library
from rso.usercode.workers import in_a_fresh_process

_ENVIRONMENTS = "notebook_environments"  # the module that registers them
_LOADER = """\
import pathlib, pickle, gymnasium
{}.update(pickle.loads(pathlib.Path(__file__).with_suffix(".pickle").read_bytes()))
"""


def compare(
    operator: str | Callable[..., float],
    *,
    params: Mapping[str, Any] | None = None,
    cores: int | None = None,
    **keys: Any,
) -> Judged:
    """Tune an operator and its baseline, and judge them. Trials are kept below results/.

    Args:
        operator: A function, `file.py:function`, or the name of a built-in operator.
        params: For each of its parameters, a value or a range such as `{"min": 0, "max": 1}`.
        cores: By default, all.
        keys: Any keys of a study, such as `environment`, `versus` or `tune`.
    """
    with TemporaryDirectory() as name:
        notebook = _Notebook(Path(name))
        operator, params, keys = map(notebook.as_config, (operator, params or {}, keys))
        keys["names"] = {id: id for id in notebook.environments} | (keys.get("names") or {})
        draft = Draft.of(str(operator), keys, params, notebook.folder)
        study, configfile = f"notebook_{draft.name}", notebook.folder / "notebook.json"
        configfile.write_text(json.dumps(draft.config(study)))
        _run(configfile, cores)
    built = Path("results/studies", study)
    files = {path.name: path.read_bytes() for path in built.iterdir() if path.is_file()}
    width = float(draft.top_level.get("figure_width", FIGURE_WIDTH))

    def write(folder: Path, wanted_width: float) -> None:
        if wanted_width != width:
            raise RsoError("give figure_width to rso.compare. It will not run the trials again.")
        for file, content in files.items():
            (folder / file).write_bytes(content)

    brief = json.loads(files["answer.json"])
    answer = " ".join(filter(None, [brief.get(QUICK_LOOK), *brief["answer"], *draft.remarks]))
    verdicts, overall, summary = (for_users(read_table(built / f"{each}.csv")) for each in TABLES)
    return Judged(answer, verdicts, overall, summary, brief["notes"], list(files), write, width)


class _Notebook:
    """Saves what exists only in this process into a folder, where a config can name it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._functions: dict[str, Any] = {}
        self.environments: dict[str, EnvSpec] = {}

    def as_config(self, value: Any, key: str = "") -> Any:
        """Turn an argument into what a config file would hold for a key."""
        if isinstance(value, Mapping):
            return {name: self.as_config(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.as_config(each, key) for each in value]
        if key == "environment":
            return self._environment(value)
        if hasattr(value, "tolist"):  # of numpy or pandas
            return value.tolist()
        if callable(value):
            return self._function(value)
        if not isinstance(value, str | int | float | None):
            raise RsoError(f"{key} = {value!r:.80}: give numbers, text, lists or mappings")
        return value

    def _function(self, function: Any) -> str:
        with error_context(f"operator {function}"):
            function = of_function(function).values["function"]
        name = function.__name__.strip("<>")
        while self._functions.setdefault(name, function) is not function:
            name += "_"
        source = "".join(map(_source_of, self._functions.values()))  # for the supplement
        self._save("notebook", self._functions, source + _LOADER.format("globals()"))
        return f"notebook.py:{name}"

    def _environment(self, id: Any) -> str:
        if not isinstance(id, str | Path):
            raise RsoError("register the environment with `gymnasium.register`, and give its id")
        spec = gymnasium.registry.get(id := str(id))
        if not spec or spec == in_a_fresh_process(_registry).get(id):
            return id
        if isinstance(spec.entry_point, str):
            creator: Any = load_env_creator(spec.entry_point)
            spec = replace(spec, entry_point=creator)
        self.environments[id] = spec
        self._save(_ENVIRONMENTS, self.environments, _LOADER.format("gymnasium.registry"))
        return f"{_ENVIRONMENTS}:{id}"

    def _save(self, module: str, objects: Mapping[str, Any], loader: str) -> None:
        with ExitStack() as exits:
            for each in _users_modules():  # which may differ from their files by now
                cloudpickle.register_pickle_by_value(each)
                exits.callback(cloudpickle.unregister_pickle_by_value, each)
            try:
                content = cloudpickle.dumps(objects)
            except Exception as error:  # a user's object can raise anything
                raise RsoError(
                    f"cannot send {[*objects][-1]} to other processes: {error}"
                ) from None
        (self.folder / f"{module}.pickle").write_bytes(content)
        (self.folder / f"{module}.py").write_text(loader, encoding="utf-8")


def _registry() -> dict[str, EnvSpec]:
    return gymnasium.registry


def _users_modules() -> Iterator[Any]:
    for name, module in list(sys.modules.items()):
        about = getattr(module, "__dict__", {})
        if about.get("__name__") == name and not is_library(about.get("__file__") or "<none>"):
            yield module


def _source_of(function: Callable[..., float]) -> str:
    with suppress(OSError):
        return textwrap.indent(inspect.getsource(function).rstrip(), "# ") + "\n"
    return ""


def _run(configfile: Path, cores: int | None) -> None:
    """Run `rso run` in a process of its own, and draw its progress here."""
    command = [sys.executable, "-P", "-m", "rso.cli", "run", str(configfile)]
    command += ["--cores", str(cores or "all")]
    path = os.pathsep.join(filter(None, sys.path))
    variables = os.environ | {"PYTHONPATH": path, "RSO_DRAWS_BAR": "1"}
    streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=variables, **streams) as process:
        assert process.stderr
        errors: list[str] = []
        try:
            for line in io.TextIOWrapper(process.stderr, errors="replace", newline=""):
                line = line.replace("\033[K", "")  # which only a terminal understands
                if errors or line.startswith("Error"):
                    errors.append(line)
                else:
                    text = line.rstrip()
                    print(text.ljust(79), end=line[len(text) :], file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            process.kill()  # finished trials are kept
            raise
    if process.returncode:
        raise RsoError("".join(errors).removeprefix("Error: ").strip() or "the workflow failed")
