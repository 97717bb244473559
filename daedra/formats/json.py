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
from ..text.json_text import JsonValue, members, parsed, readable, root_of, step_for
from ..text.printable import short_line
from . import text as plain_text

OUTLINE_NOTE = "Outline of the JSON; give such a pointer as selector to get one value"

_MIN_OUTLINED_CHARS = 5000
_ENOUGH_OUTLINE_CHARS = 700
_KEYS_IN_OUTLINE = 15
_KEYS_IN_ERROR = 60
_MAX_KEY_CHARS = 60


def convert(source: Source) -> Conversion:
    conversion = plain_text.convert(source)
    text, pointer = conversion.content, ""
    if source.options.selector:
        value = _resolve(text, source.options.selector, source.deadline)
        text, pointer = readable(_unindented(text, value)), value.pointer
        # A pointer is what a fragment names in JSON. It lets `query` and `find` give pointers into the whole text.
        conversion = replace(conversion, content=text, positions=Positions(ids={pointer: 0}))
    if len(text) >= _MIN_OUTLINED_CHARS and (outline := _outline(text, pointer)):
        conversion = replace(conversion, notes=(*conversion.notes, f"{OUTLINE_NOTE}: {outline}."))
    return conversion


def _resolve(text: str, selector: str, deadline: Deadline) -> JsonValue:
    try:
        value = root_of(text)
    except ValueError as error:
        raise ExtractionError(f"selector needs valid JSON, and this is not: {error}; use find or query") from error
    # RFC 6901 also has the form of a URL's fragment.
    pointer = unquote(selector[1:]) if selector.startswith("#/") else selector
    if not pointer.startswith("/"):
        raise InvalidInputError(
            f"in JSON, selector is a JSON Pointer such as /items/0/name, not {shown(selector)}; "
            + _description("", parsed(text), _KEYS_IN_ERROR)
        )
    for step in pointer.split("/")[1:]:
        found = None
        for member in members(text, value):
            deadline.check()
            # Of two equal keys, the last one counts, as in most parsers.
            found = member if member.last_step == step else found
        if found is None:
            there = _description(value.pointer, parsed(text[value.start : value.end]), _KEYS_IN_ERROR, near=step)
            raise InvalidInputError(f"the JSON has nothing at {shown(f'{value.pointer}/{step}')}; {there}")
        value = found
    return value


def _description(pointer: str, value: object, max_keys: int, near: str = "") -> str:
    """If not all keys can be listed, those that hold `near` come first."""
    name = short_line(pointer, 4 * _MAX_KEY_CHARS) or "the top"
    if not isinstance(value, dict | list):
        return f"{name} is a single value"
    if not value:
        return f"{name} is empty"
    if isinstance(value, list):
        return f"{name} has the items 0 to {len(value) - 1}"
    keys, more = list(value), ""
    if len(keys) > max_keys:
        keys.sort(key=lambda key: near.lower() not in key.lower())
        more = f" and {len(keys) - max_keys:,} more"
    listed = ", ".join(short_line(step_for(key), _MAX_KEY_CHARS) for key in keys[:max_keys])
    return f"{name} has the keys {listed}{more}"


def _outline(text: str, pointer: str) -> str:
    """Level by level. In an array, or an object with many keys, the first member stands for the others."""
    try:
        root = parsed(text)
    except ValueError:
        return ""
    outline = ""
    waiting = deque([(pointer, root)] if isinstance(root, dict | list) else [])
    while waiting and len(outline) < _ENOUGH_OUTLINE_CHARS:
        pointer, value = waiting.popleft()
        outline += f"; {_description(pointer, value, _KEYS_IN_OUTLINE)}"
        inside = value.items() if isinstance(value, dict) else enumerate(value)
        containers = (
            (f"{pointer}/{step_for(str(key))}", each) for key, each in inside if isinstance(each, dict | list)
        )
        is_record = isinstance(value, dict) and len(value) <= _KEYS_IN_OUTLINE
        waiting += containers if is_record else islice(containers, 1)
    return outline.removeprefix("; ")


def _unindented(text: str, value: JsonValue) -> str:
    """Without the indentation that the value has for its depth, which is that of its closing bracket."""
    written = text[value.start : value.end]
    indent = re.fullmatch(r"([ \t]+)[\]}]", written.rpartition("\n")[2])
    return written.replace(f"\n{indent[1]}", "\n") if indent else written
