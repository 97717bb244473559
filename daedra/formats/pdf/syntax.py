"""A content stream as operations. pypdf's parser builds an object for every number, and cannot be interrupted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...models.deadline import Deadline

#: A string, or a name with its slash, after the numbers and brackets that precede it.
Operand = tuple[bytes, bytes]

# Numbers stay unparsed, as most belong to drawing operators. Some branch always matches, so nothing is scanned twice.
_TOKEN = re.compile(
    rb"""([^A-Za-z'"(</%]*)
    (?: \(([^()\\]*(?:\\.[^()\\]*){0,500})\)
      | ([A-Za-z'"][A-Za-z*]*)
      | <([0-9A-Fa-f\s]*)>
      | (/[^\s\0()<>\[\]{}/%]*)
      | (\()
      | %[^\r\n]* | <<? | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_STRING, _OPERATOR, _HEX, _NAME, _NESTED_STRING = range(2, 7)
_IN_STRING = re.compile(rb"\\.|[()]", re.DOTALL)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b"", b"\r": b"", b"\r\n": b""}
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_IMAGE_END = re.compile(rb"EI(?<=[\s\0>]EI)(?=\s[\s!-~]{8}|[\s!-~]{0,8}\Z)")
_NUMBER = re.compile(rb"[-+]?(?:\d{1,15}\.?\d*|\.\d+)")
_MAX_OPERANDS = 100_000
_MAX_NUMBER_BYTES = 1000
_MAX_STRING_BYTES = 1_000_000


def operations(data: bytes, deadline: Deadline) -> Iterator[tuple[bytes, list[Operand], bytes]]:
    """Each operator, with its strings and names, and the numbers after those."""
    operands: list[Operand] = []
    position: int | None = 0
    while position is not None:
        deadline.check()
        tokens, position = enumerate(_TOKEN.finditer(data, position), 1), None
        for count, token in tokens:
            kind = token.lastindex
            if kind == _STRING:
                string = token[_STRING]
                operands.append((token[1], _unescape(string) if b"\\" in string else string))
            elif kind == _OPERATOR:
                yield token[_OPERATOR], operands, token[1]
                operands = []
                if token[_OPERATOR] == b"ID":
                    end = _IMAGE_END.search(data, token.end())
                    position = end.end() if end else None
                    break
            elif kind == _HEX:
                digits = token[_HEX].translate(None, b" \t\r\n\f\v").decode()
                operands.append((token[1], bytes.fromhex(digits + "0" * (len(digits) % 2))))
            elif kind == _NAME:
                operands.append((token[1], token[_NAME]))
            elif kind == _NESTED_STRING:
                position = _string_end(data, token.end(), deadline)
                operands.append((token[1], _unescape(data[token.end() : position - 1])))
                break
            if not count % 512:
                deadline.check()
                del operands[_MAX_OPERANDS:]


def _string_end(data: bytes, start: int, deadline: Deadline) -> int:
    depth = 1
    for mark in _IN_STRING.finditer(data, start):
        deadline.check()
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if not depth:
            return mark.end()
    raise ValueError("a string in a page is never closed")


def _unescape(string: bytes) -> bytes:
    return _ESCAPE.sub(_escaped_byte, string[:_MAX_STRING_BYTES])


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 8) & 0xFF]) if code[0] in b"01234567" else _ESCAPED.get(code, code)


def parse_numbers(raw: bytes) -> list[float]:
    return list(map(float, _NUMBER.findall(raw[-_MAX_NUMBER_BYTES:])))


def parse_name(raw: bytes) -> str:
    name = _NAME_ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), raw[:_MAX_NUMBER_BYTES])
    try:
        return name.decode()
    except UnicodeDecodeError:
        # pypdf's reading of such a name, under which it files the resource.
        return name.decode("gbk", "replace")
