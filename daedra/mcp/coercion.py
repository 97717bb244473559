"""A tool's arguments as hosts really send them, turned into their declared types. The client checks their values."""

from __future__ import annotations

import json
import re
from typing import Any

from ..errors import InvalidInputError
from ..models.arguments import shown
from .tools.base import Tool

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_USUAL_READ = 3
_EXPECTED = {"string": "text", "integer": "a whole number", "boolean": "true or false", "array": "a list of strings"}


def coerce(tool: Tool, sent: object) -> dict[str, Any]:
    """What was not given, or is null or empty, is left out. Raises InvalidInputError."""
    given = _object("arguments", sent)
    # Scripts written for the Rust daedra put all but the query in here.
    given = _object("options", given.pop("options", None)) | given
    arguments = {}
    for typed, value in given.items():
        name = tool.aliases.get(typed, typed)
        if name not in tool.properties:
            raise InvalidInputError(f"{tool.name} has no argument {shown(typed)}; valid: {', '.join(tool.properties)}")
        arguments[name] = _typed(typed, tool.properties[name]["type"], _as_meant(name, value))
    for name in tool.required:
        if name not in arguments:
            raise InvalidInputError(f"{tool.name} needs the argument {name}, which is missing or empty")
    return arguments


def _object(name: str, value: object) -> dict[str, Any]:
    value = _unpacked(value, "{")
    if value not in (None, "") and not isinstance(value, dict):
        raise InvalidInputError(f"{name} must be an object, not {shown(value)}")
    return {key: entry for key, entry in value.items() if entry not in (None, "")} if isinstance(value, dict) else {}


def _unpacked(value: object, opening: str) -> object:
    """An array or object may arrive as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(opening):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _as_meant(name: str, value: object) -> object:
    """Two slips of models that have only one meaning."""
    if name == "read" and str(value).lower() in ("true", "false"):
        return _USUAL_READ if str(value).lower() == "true" else 0
    return ",".join(map(str, value)) if name == "pages" and isinstance(value, list) else value


def _typed(name: str, type_name: str, value: object) -> object:
    spelled = json.dumps(value) if isinstance(value, int | float) else value
    word = spelled.strip().lower() if isinstance(spelled, str) else ""
    match type_name:
        case "string" if isinstance(spelled, str):
            return spelled
        case "integer" if re.fullmatch(r"-?\d{1,18}(?:\.0*)?", word):
            return int(word.partition(".")[0])
        case "boolean" if word in _TRUTH:
            return _TRUTH[word]
        case "array" if isinstance(items := _unpacked(value, "["), str | list):
            return [items] if isinstance(items, str) else items
    raise InvalidInputError(f"{name} must be {_EXPECTED[type_name]}, not {shown(value)}")
