import pytest

from rso.workflow import process

process.prepare()  # which makes compiling faster here too
pytest.register_assert_rewrite("tests.helpers")

from tests.helpers import SIGNATURE, Folder  # noqa: E402


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "study")


@pytest.fixture
def own_operator(tmp_path):
    """Write `def mine(...): return EXPRESSION` to a file, and give its target."""

    def write(expression, header="", signature=SIGNATURE):
        path = tmp_path / "ops.py"
        path.write_text(f"{header}\ndef mine{signature}:\n    return {expression}\n")
        return f"{path}:mine"

    return write
