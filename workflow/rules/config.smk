# Find and validate the config and the data files.

import os
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.common.configfile import load_configfile

from rso.config.loading import load
from rso.errors import RsoError
from rso.planning.plan import Plan
from rso.project import SHIPPED

# With --directory, a user's files may lie beside a --configfile or beside the Snakefile.
FOLDERS = [
    Path.cwd(),
    *(Path(file).parent for file in workflow.overwrite_configfiles),
    Path(workflow.main_snakefile).absolute().parent,
]
sys.path[:0] = [str(folder) for folder in FOLDERS]


def find(name):
    paths = [folder / name for folder in (FOLDERS[0], FOLDERS[-1], SHIPPED)]
    return os.path.relpath(next(filter(Path.is_file, paths), paths[0]))


configfile: find("config/config.yaml")


@contextmanager
def refusing():
    """Stop with the message alone. Snakemake would wrap it in a traceback."""
    try:
        yield
    except RsoError as error:
        sys.exit(f"Error: {error}")


with refusing():
    DEFAULTS = load_configfile(find("config/config.yaml"))
    CONFIG = load(DEFAULTS, workflow.config_settings.overwrite_config, workflow.configfiles)
PLAN = Plan(CONFIG, warn=logger.warning)
PUBLISHED = find("config/published.csv")
ORCHARD = find("config/orchard.csv")
