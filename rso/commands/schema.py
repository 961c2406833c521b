"""`rso schema`: the config's JSON schema, for editors."""

import json

from rso.papers.config import Config


def main() -> int:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | Config.model_json_schema(), indent=2))
    return 0
