"""JSON and JSON Lines: the text as it is, or the value that a JSON Pointer names. A large one gets an outline."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from ..errors import ExtractionError, InvalidInputError
from ..models.positions import Positions
from ..models.source import Conversion, Source
from ..runtime.arguments import shown
from ..runtime.deadline import Deadline
from ..text.json_text import JsonValue, members, readable, root_of
from ..text.printable import printable_line, short_line
from . import text as plain_text

_MIN_OUTLINED_CHARS = 5000
_MAX_OUTLINE_CHARS = 900
_MAX_OUTLINED_VALUES = 12
_KEYS_IN_OUTLINE = 15
_KEYS_IN_ERROR = 60
_MAX_KEY_CHARS = 60
_MAX_POINTER_STEPS = 100


def convert(source: Source) -> Conversion:
    conversion = plain_text.convert(source)
    text, selector = conversion.content, source.options.selector
    if not selector and len(text) < _MIN_OUTLINED_CHARS:
        return conversion
    try:
        value = root_of(text)
    except ValueError as error:
        if selector:
            raise ExtractionError(f"selector needs valid JSON, and this is not: {error}; use find or query") from error
        return conversion
    if selector:
        value = _resolve(text, value, selector, source.deadline)
        # A pointer is what a fragment names in JSON. It lets `query` and `find` give pointers into the whole text.
        positions = Positions(ids={value.pointer: 0})
        conversion = replace(conversion, content=readable(_unindented(text, value)), positions=positions)
    if len(conversion.content) < _MIN_OUTLINED_CHARS or value.kind == "scalar":
        return conversion
    outline = _outline(text, value, source.deadline)
    note = f"Outline of the JSON; give such a pointer as selector to get one value: {outline}."
    return replace(conversion, notes=(*conversion.notes, note))


def _resolve(text: str, value: JsonValue, selector: str, deadline: Deadline) -> JsonValue:
    # RFC 6901 also has the form of a URL's fragment.
    pointer = unquote(selector[1:]) if selector.startswith("#/") else selector
    if not pointer.startswith("/") or pointer.count("/") > _MAX_POINTER_STEPS:
        raise InvalidInputError(
            f"in JSON, selector is a JSON Pointer such as /items/0/name, not {shown(selector)}; "
            + _description(value, _members(text, value, deadline), _KEYS_IN_ERROR)
        )
    for step in pointer.split("/")[1:]:
        inside = _members(text, value, deadline)
        # Of two equal keys, the last one counts, as in most parsers.
        found = next((member for member in reversed(inside) if member.last_step == step), None)
        if found is None:
            there = _description(value, inside, _KEYS_IN_ERROR, near=step)
            raise InvalidInputError(f"the JSON has nothing at {shown(f'{value.pointer}/{step}')}; {there}")
        value = found
    return value


def _members(text: str, value: JsonValue, deadline: Deadline) -> list[JsonValue]:
    found = []
    for member in members(text, value):
        deadline.check()
        found.append(member)
    return found


def _description(value: JsonValue, inside: list[JsonValue], max_keys: int, near: str = "") -> str:
    """If not all keys can be listed, those that hold `near` come first."""
    name = short_line(value.pointer, 4 * _MAX_KEY_CHARS) or "the top"
    if value.kind == "scalar":
        return f"{name} is a single value"
    if not inside:
        return f"{name} is empty"
    if value.kind != "object":
        return f"{name} has the items 0 to {len(inside) - 1}"
    keys = [member.last_step for member in inside]
    if len(keys) > max_keys:
        keys.sort(key=lambda key: near.lower() not in key.lower())
    more = f" and {len(keys) - max_keys:,} more" if len(keys) > max_keys else ""
    return f"{name} has the keys {', '.join(short_line(key, _MAX_KEY_CHARS) for key in keys[:max_keys])}{more}"


def _outline(text: str, root: JsonValue, deadline: Deadline) -> str:
    """Level by level. In an array, or an object with many keys, one member stands for the others."""
    descriptions: list[str] = []
    waiting = deque([root])
    while waiting and len(descriptions) < _MAX_OUTLINED_VALUES:
        value = waiting.popleft()
        inside = _members(text, value, deadline)
        description = _description(value, inside, _KEYS_IN_OUTLINE)
        if descriptions and sum(map(len, descriptions)) + len(description) > _MAX_OUTLINE_CHARS:
            break
        descriptions.append(description)
        containers = [member for member in inside if member.kind != "scalar"]
        if value.kind == "object" and len(inside) <= _KEYS_IN_OUTLINE:
            waiting += sorted(containers, key=lambda member: member.start - member.end)
        elif value.kind == "object" and containers:
            waiting.append(max(containers, key=lambda member: member.end - member.start))
        else:
            waiting += islice(containers, 1)
    return printable_line("; ".join(descriptions))


def _unindented(text: str, value: JsonValue) -> str:
    """Without the indentation that the value has for its depth, which is that of its closing bracket."""
    written = text[value.start : value.end]
    indent = re.fullmatch(r"([ \t]+)[\]}]", written.rpartition("\n")[2])
    return written.replace(f"\n{indent[1]}", "\n") if indent else written
