"""A JSON Schema, cut down to what OpenAI's strict mode accepts."""

from collections.abc import Mapping
from typing import Any

_HINTED = ("minLength", "maxLength", "uniqueItems")
_DROPPED = ("default", "discriminator", "examples")


def strict_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """A bound that cannot be enforced goes into the description, where the model still sees it."""
    if "$ref" in schema:
        schema = {key: schema[key] for key in ("$ref", "$defs") if key in schema}
    result: dict[str, Any] = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            result[key] = {name: strict_schema(part) for name, part in value.items()}
        elif key in ("anyOf", "oneOf"):
            result["anyOf"] = [strict_schema(part) for part in value]
        elif key == "items":
            result[key] = strict_schema(value)
        elif key not in _HINTED + _DROPPED:
            result[key] = value
    if hints := ", ".join(f"{key}: {schema[key]}" for key in _HINTED if key in schema):
        result["description"] = f"{schema.get('description', '')} ({hints})".strip()
    return result
