"""A report's JSON: its schema, and reading it back."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from kgbot.reports.report import SCHEMA, RunReport


@cache
def _adapter() -> TypeAdapter[RunReport]:
    return TypeAdapter(RunReport)


def read_report(text: str | bytes) -> RunReport:
    """Raises `ValueError`."""
    return _adapter().validate_json(text)


def json_schema() -> dict[str, Any]:
    """Other keys are allowed, since a later version may add some."""
    schema = _adapter().json_schema(mode="serialization")
    schema["properties"] = {"schema": {"const": SCHEMA}, **schema["properties"]}
    for table in (schema, *schema["$defs"].values()):
        for key in table.get("properties", {}).values():
            key.pop("title", None)
            key.pop("default", None)
        table |= {"required": list(table["properties"])} if "properties" in table else {}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
