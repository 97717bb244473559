"""The members of a JSON text with their places in it, so that a value can be quoted exactly as it is written.

`json.loads` and `json.dumps` would turn 1.10 into 1.1 and round long decimals.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .printable import printable_json, without_tag_characters

# Numbers stay text, since Python refuses to convert very long ones. Real replies have raw line breaks in strings.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")
_SPACE = re.compile(r"\s*")
_UNICODE_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
# Without the look behind, a long run of spaces would be tried again from each of them.
_STRING_OR_INDENT = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")|(?<!\s)\s*[\r\n]\s*')


class JsonValue(NamedTuple):
    #: As in RFC 6901. It is empty for the whole text.
    pointer: str
    start: int
    end: int
    #: Where its key starts. Outside an object, that is `start`.
    key_start: int
    #: `object`, `array`, `scalar`, or `lines` for JSON Lines, which is treated as an array.
    kind: str

    @property
    def last_step(self) -> str:
        return self.pointer.rpartition("/")[2]


def root_of(text: str, pointer: str = "") -> JsonValue:
    """Raises ValueError unless the text is JSON or JSON Lines. `pointer` is its place in a larger text."""
    values = _top_values(text, pointer)
    first = next(values, None)
    if first is None:
        raise ValueError("it has no value")
    more = sum(1 for _ in values)
    return JsonValue(pointer, 0, len(text), 0, "lines") if more else first._replace(pointer=pointer)


def parsed(text: str) -> Any:
    """The value of JSON, or the list of values of JSON Lines, with numbers as text. Raises ValueError."""
    values, index = [], 0
    while (start := _after(_SPACE, text, index)) < len(text):
        value, index = _decode(text, start)
        values.append(value)
    return values[0] if len(values) == 1 else values


def step_for(key: str) -> str:
    """A key as a pointer spells it."""
    return key.replace("~", "~0").replace("/", "~1")


def members(text: str, value: JsonValue) -> Iterator[JsonValue]:
    """The members of an object or the items of an array, in order."""
    if value.kind == "lines":
        yield from _top_values(text, value.pointer)
    if value.kind not in ("object", "array"):
        return
    index, number = value.start + 1, 0
    while (key_start := _after(_BETWEEN_VALUES, text, index)) < value.end - 1:
        step, start = str(number), key_start
        if value.kind == "object":
            key, key_end = _DECODER.raw_decode(text, key_start)
            step, start = step_for(key), _after(_BETWEEN_VALUES, text, key_end)
        member = _value_at(text, start, f"{value.pointer}/{step}")._replace(key_start=key_start)
        yield member
        index, number = member.end, number + 1


def readable(text: str) -> str:
    """The same JSON with its letters in place of their `\\u` escapes. What cannot be shown stays an escape."""

    def letters(match: re.Match[str]) -> str:
        if match[0] == "\\\\":
            return match[0]
        decoded: str = json.loads(f'"{match[0]}"')
        return printable_json(decoded) if without_tag_characters(decoded) == decoded else match[0]

    return _UNICODE_ESCAPES.sub(letters, text) if "\\u" in text else text


def on_one_line(text: str) -> str:
    """A whole value without its line breaks and indentation."""
    return _STRING_OR_INDENT.sub(lambda match: match[1] or " ", text) if "\n" in text or "\r" in text else text


def _top_values(text: str, pointer: str) -> Iterator[JsonValue]:
    index = number = 0
    while (start := _after(_SPACE, text, index)) < len(text):
        value = _value_at(text, start, f"{pointer}/{number}")
        yield value
        index, number = value.end, number + 1


def _value_at(text: str, start: int, pointer: str) -> JsonValue:
    _, end = _decode(text, start)
    return JsonValue(pointer, start, end, start, {"{": "object", "[": "array"}.get(text[start], "scalar"))


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _after(pattern: re.Pattern[str], text: str, index: int) -> int:
    match = pattern.match(text, index)
    return match.end() if match else index
