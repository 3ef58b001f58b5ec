"""A reply's JSON Schema, cut down to what a server accepts.

A bound that cannot be enforced goes into the description, where a model may still see it.
"""

from collections.abc import Callable, Mapping
from typing import Any

_REPEATS = ("minLength", "maxLength", "minItems", "maxItems")
_TOO_MANY_REPEATS = 2000
_ANNOTATIONS = ("default", "discriminator", "examples")


def strict_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """For OpenAI's strict mode, which bounds numbers and arrays but not strings."""
    return _without(schema, lambda key, _: key in ("minLength", "maxLength", "uniqueItems"))


def grammar_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """For llama.cpp's own grammars, which fail the request on a bound of 2,000 or more."""
    return _without(schema, lambda key, value: key in _REPEATS and value >= _TOO_MANY_REPEATS)


def _without(schema: Mapping[str, Any], refused: Callable[[str, Any], bool]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = {key: schema[key] for key in ("$ref", "$defs") if key in schema}
    result: dict[str, Any] = {}
    hints = []
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            result[key] = {name: _without(part, refused) for name, part in value.items()}
        elif key in ("anyOf", "oneOf"):
            result["anyOf"] = [_without(part, refused) for part in value]
        elif key == "items":
            result[key] = _without(value, refused)
        elif refused(key, value):
            hints.append(f"{key}: {value}")
        elif key not in _ANNOTATIONS:
            result[key] = value
    if hints:
        result["description"] = f"{schema.get('description', '')} ({', '.join(hints)})".strip()
    return result
