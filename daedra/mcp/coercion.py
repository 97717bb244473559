"""A tool's arguments as hosts really send them, turned into their declared types. The client checks their values."""

from __future__ import annotations

import json
import re
from typing import Any

from ..errors import InvalidInputError
from ..runtime.arguments import shown
from .tool import Tool

_BOOLEANS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_READ_WHEN_TRUE = 3
_RENDER_MODES = {"true": "always", "false": "never"}
_EXPECTED = {"string": "text", "integer": "a whole number", "boolean": "true or false", "array": "a list of strings"}


def coerce(tool: Tool, sent: object) -> dict[str, Any]:
    """What was not given, or is null or empty, is left out. Raises InvalidInputError."""
    given = _given_entries("arguments", sent)
    # The manual allows arguments to stand inside an object named "options".
    given = _given_entries("options", given.pop("options", None)) | given
    arguments = {}
    for sent_name, value in given.items():
        name = tool.aliases.get(sent_name, sent_name)
        if name == "url" and "urls" in tool.properties and "urls" not in given and _is_list(value):
            name = "urls"
        if name not in tool.properties:
            raise InvalidInputError(
                f"{tool.name} has no argument {shown(sent_name)}; valid: {', '.join(tool.properties)}"
            )
        arguments[name] = _convert(sent_name, tool.properties[name]["type"], _correct_common_mistake(name, value))
    for name in tool.required:
        if name not in arguments:
            raise InvalidInputError(f"{tool.name} needs the argument {name}, which is missing or empty")
    return arguments


def _given_entries(name: str, value: object) -> dict[str, Any]:
    value = _parse_if_json(value, "{")
    if value in (None, ""):
        return {}
    if not isinstance(value, dict):
        raise InvalidInputError(f"{name} must be an object, not {shown(value)}")
    return {key: entry for key, entry in value.items() if entry not in (None, "")}


def _parse_if_json(value: object, opening: str) -> object:
    """An array or object may arrive as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(opening):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _is_list(value: object) -> bool:
    return isinstance(_parse_if_json(value, "["), list)


def _correct_common_mistake(name: str, value: object) -> object:
    """Models often send `read` or `render` as true or false, and `pages` as a list. None of these is ambiguous."""
    if name == "read" and str(value).lower() in ("true", "false"):
        return _READ_WHEN_TRUE if str(value).lower() == "true" else 0
    if name == "render":
        return _RENDER_MODES.get(str(value).lower(), value)
    if name == "pages" and isinstance(value, list):
        return ",".join(map(str, value))
    return value


def _convert(name: str, type_name: str, value: object) -> object:
    # Numbers and booleans become their JSON text, so that 5 and "5" are treated alike.
    text = json.dumps(value) if isinstance(value, int | float) else value
    word = text.strip().lower() if isinstance(text, str) else ""
    match type_name:
        case "string" if isinstance(text, str):
            return text
        case "integer" if re.fullmatch(r"-?\d{1,18}(?:\.0*)?", word):
            return int(word.partition(".")[0])
        case "boolean" if word in _BOOLEANS:
            return _BOOLEANS[word]
        case "array" if isinstance(value, str | list):
            items = _parse_if_json(value, "[")
            return items if isinstance(items, list) else [items]
    raise InvalidInputError(f"{name} must be {_EXPECTED[type_name]}, not {shown(value)}")
