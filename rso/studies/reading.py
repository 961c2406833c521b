"""Read a config file, and catch what YAML would let through silently."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from rso.errors import RsoError
from rso.keys import as_word

MAX_VALUES = 1_000_000  # once anchors are spelt out

_COUNTS = {"train_episodes", "train_steps", "test_episodes", "max_steps", "seeds", "bins"}
_NAMED = {"studies", "operators", "params"}  # their keys are names
_NAMES = {"best_of", "closest_of", "operator", "versus"}  # their values are
_PASSED_ON = {"environment_kwargs", "reset_options"}  # these reach a user's code as typed
_TAG = "tag:yaml.org,2002:"
_EXPONENT = r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+"  # YAML 1.1 takes 1e-3 for text


def read_config(path: str | Path) -> dict[str, Any]:
    try:
        return read_text(Path(path).read_text(encoding="utf-8-sig"), Path(path).name)
    except OSError as error:
        raise RsoError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise RsoError(f"cannot read {path}: save it in UTF-8") from None


def read_text(text: str, name: str) -> dict[str, Any]:
    try:
        config = json.loads(text) if name.endswith(".json") else _parse(text)
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark.line if error.problem_mark else 0) + 1
        raise RsoError(f"{name}, line {line}: {_problem(error, text, line)}") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise RsoError(f"{name} is not valid: {error}") from None
    if not isinstance(config := config or {}, dict):
        raise RsoError(f"{name} must be a mapping of keys to values")
    return config


def as_typed(value: Any, passed_on: bool = False) -> Any:
    """Parse the nested values of `--config`. They come as text, where "false" would be true."""
    if isinstance(value, dict):
        return {
            as_typed(key, passed_on): as_typed(item, passed_on or as_word(key) in _PASSED_ON)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [as_typed(item, passed_on) for item in value]
    if not isinstance(value, str) or not (passed_on or value == "null"):
        return value
    if re.fullmatch(rf"[-+]?(0|[1-9]\d*)(\.\d*)?|[-+]?\.\d+|{_EXPONENT}", value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return {"true": True, "false": False, "null": None}.get(value.lower(), value)


def _problem(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    typed = "".join(text.split("\n")[line - 1 : line])
    if "\t" in typed and "\\t" in str(error.problem):
        return "it has a tab; indent with spaces"
    return " ".join(filter(None, [error.context and f"{error.context},", error.problem]))


def _parse(text: str) -> Any:
    for number, line in enumerate(text.split("\n")):
        if re.match("[^#'\"]*\N{NO-BREAK SPACE}", line):
            raise _refusal(number, "it has a no-break space, as copied text can; use a plain one")
    loader = yaml.SafeLoader(text)
    if root := loader.get_single_node():
        _size(root, {})
        _resolve_types(root)
        return loader.construct_document(root)
    return None


def _refusal(line: int, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=yaml.Mark("", 0, line, 0, None, 0))


def _size(node: yaml.Node, sizes: dict[int, int]) -> int:
    """Count the values in it, with each use of an anchor."""
    if sizes.get(id(node)) == 0:
        raise _refusal(node.start_mark.line, "this anchor contains itself")
    if id(node) not in sizes:
        sizes[id(node)] = 0
        inner = [] if isinstance(node, yaml.ScalarNode) else node.value
        inner = [value for _, value in inner] if isinstance(node, yaml.MappingNode) else inner
        sizes[id(node)] = 1 + sum(_size(each, sizes) for each in inner)
    if sizes[id(node)] > MAX_VALUES:
        raise _refusal(node.start_mark.line, f"its anchors make more than {MAX_VALUES:,} values")
    return sizes[id(node)]


def _resolve_types(node: yaml.Node, key: str = "") -> None:
    """Read each value as it was meant, given the key that it stands under."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for name, value in node.value:
            exact = key in _PASSED_ON or key == "studies"
            if (word := (name.tag, str(name.value)) if exact else as_word(name.value)) in seen:
                raise _refusal(name.start_mark.line, f"{name.value} is given twice; keep one")
            seen.add(word)
            if name.tag == f"{_TAG}merge" or key in _PASSED_ON:
                _resolve_types(value, key)
            elif key in _NAMED:
                name.tag = f"{_TAG}str"
                _resolve_types(value)
            else:
                _resolve_types(value, as_word(name.value))
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _resolve_types(item, key)
    elif isinstance(node, yaml.ScalarNode) and node.style is None:  # not in quotes
        _resolve_type(node, key)


def _resolve_type(node: yaml.ScalarNode, key: str) -> None:
    # YAML reads 010 as 8, 1:20 as 80, and 10.000 as 10.
    ambiguous = r"0\d+|\d+(:\d+)+|\d+\.000" if key in _COUNTS else r"0\d+|\d+(:\d+)+"
    if key in _COUNTS | _PASSED_ON and re.fullmatch(ambiguous, node.value):
        quote = ", or put text in quotes" if key in _PASSED_ON else ""
        advice = f"write plain digits, with no leading zero or separator{quote}"
        raise _refusal(node.start_mark.line, f"{key} = {node.value} is ambiguous; {advice}")
    if key.startswith("train_") and not node.value:  # `null` is for choosing the other budget
        raise _refusal(node.start_mark.line, f"{key} has no value; give a number, or write null")
    if key in _NAMES and node.tag != f"{_TAG}null":
        node.tag = f"{_TAG}str"
    elif key in _PASSED_ON and re.fullmatch(_EXPONENT, node.value):
        node.tag = f"{_TAG}float"
