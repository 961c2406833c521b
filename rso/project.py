"""The files that ship with rso, and the study folder made from them."""

from pathlib import Path

from rso.errors import RsoError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package. A checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
WORKFLOW = str(SHIPPED / "workflow" / "Snakefile")

_SNAKEFILE = """\
from rso.project import WORKFLOW


# The rules come with the installed package, so that they always match its code.
include: WORKFLOW


workflow.default_target = "all"
"""


def init(folder: Path) -> list[Path]:
    """Write a study folder, and return the files that were there already and were left alone."""
    files = {Path("Snakefile"): _SNAKEFILE.encode()}
    for source in sorted([*SHIPPED.glob("config/*.*"), *SHIPPED.glob("profiles/*/*.yaml")]):
        files[source.relative_to(SHIPPED)] = source.read_bytes()
    kept = []
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                with (folder / name).open("xb") as file:
                    file.write(content)
            except FileExistsError:
                kept.append(folder / name)
    except OSError as error:
        raise RsoError(f"cannot write {error.filename}: {error.strerror}") from None
    return kept
