"""Splitting a content stream into operations.

pypdf's parser is not used, because it builds an object for every number and cannot be stopped at a deadline.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....runtime.deadline import Deadline

#: `(numbers_before, value)`. The value is a string, or a name with its slash; the numbers before it are unparsed.
#: This is a plain pair because a page has thousands, and a named tuple takes several times as long to make.
Operand = tuple[bytes, bytes]

# Numbers stay unparsed, as most belong to drawing operators. Some branch always matches, so nothing is scanned twice.
_TOKEN = re.compile(
    rb"""(?P<numbers>[^A-Za-z'"(</%]*)
    (?: \((?P<string>[^()\\]*(?:\\.[^()\\]*){0,500})\)
      | (?P<operator>[A-Za-z'"][A-Za-z*]*)
      | <(?P<hex_string>[0-9A-Fa-f\s]*)>
      | (?P<name>/[^\s\0()<>\[\]{}/%]*)
      | (?P<nested_string>\()
      | %[^\r\n]* | <<? | \Z )""",
    re.VERBOSE | re.DOTALL,
)
# A group is found faster by its number than by its name.
_NUMBERS = _TOKEN.groupindex["numbers"]
_STRING = _TOKEN.groupindex["string"]
_OPERATOR = _TOKEN.groupindex["operator"]
_HEX_STRING = _TOKEN.groupindex["hex_string"]
_NAME = _TOKEN.groupindex["name"]
_NESTED_STRING = _TOKEN.groupindex["nested_string"]

_ESCAPE_OR_PARENTHESIS = re.compile(rb"\\.|[()]", re.DOTALL)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b"", b"\r": b"", b"\r\n": b""}
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
# An image's data may contain "EI" by chance, so the real end must be followed by printable text.
_INLINE_IMAGE_END = re.compile(rb"EI(?<=[\s\0>]EI)(?=\s[\s!-~]{8}|[\s!-~]{0,8}\Z)")
_NUMBER = re.compile(rb"[-+]?(?:\d{1,15}\.?\d*|\.\d+)")
_MAX_OPERANDS = 100_000
_MAX_NUMBER_BYTES = 1000
_MAX_PLAIN_NUMBER_BYTES = 80
_MAX_NAME_BYTES = 1000
_MAX_STRING_BYTES = 1_000_000
_TOKENS_PER_CHECK = 512


def operations(data: bytes, deadline: Deadline) -> Iterator[tuple[bytes, list[Operand], bytes]]:
    """Each operator, with its strings and names, and the unparsed numbers that follow those."""
    operands: list[Operand] = []
    # The pattern cannot get past an inline image or nested parentheses. Scanning starts again after them.
    restart_at: int | None = 0
    while restart_at is not None:
        deadline.check()
        tokens = _TOKEN.finditer(data, restart_at)
        restart_at = None
        for count, token in enumerate(tokens, 1):
            kind = token.lastindex
            if kind == _STRING:
                string = token[_STRING]
                operands.append((token[_NUMBERS], _unescape(string) if b"\\" in string else string))
            elif kind == _OPERATOR:
                yield token[_OPERATOR], operands, token[_NUMBERS]
                operands = []
                if token[_OPERATOR] == b"ID":
                    image_end = _INLINE_IMAGE_END.search(data, token.end())
                    restart_at = image_end.end() if image_end else None
                    break
            elif kind == _HEX_STRING:
                digits = token[_HEX_STRING].translate(None, b" \t\r\n\f\v").decode()
                operands.append((token[_NUMBERS], bytes.fromhex(digits + "0" if len(digits) % 2 else digits)))
            elif kind == _NAME:
                operands.append((token[_NUMBERS], token[_NAME]))
            elif kind == _NESTED_STRING:
                restart_at = _string_end(data, token.end(), deadline)
                operands.append((token[_NUMBERS], _unescape(data[token.end() : restart_at - 1])))
                break
            if count % _TOKENS_PER_CHECK == 0:
                deadline.check()
                del operands[_MAX_OPERANDS:]


def _string_end(data: bytes, start: int, deadline: Deadline) -> int:
    depth = 1
    for match in _ESCAPE_OR_PARENTHESIS.finditer(data, start):
        deadline.check()
        if match[0] == b"(":
            depth += 1
        elif match[0] == b")":
            depth -= 1
        if depth == 0:
            return match.end()
    raise ValueError("a string in a page is never closed")


def _unescape(string: bytes) -> bytes:
    return _ESCAPE.sub(_escaped_byte, string[:_MAX_STRING_BYTES])


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 8) & 0xFF]) if code[0] in b"01234567" else _ESCAPED.get(code, code)


def parse_numbers(raw: bytes) -> list[float]:
    # Nearly always there are a few short numbers with spaces between them, which need no pattern.
    if len(raw) <= _MAX_PLAIN_NUMBER_BYTES and b"_" not in raw:
        try:
            return list(map(float, raw.split()))
        except ValueError:
            pass
    return list(map(float, _NUMBER.findall(raw[-_MAX_NUMBER_BYTES:])))


def parse_name(raw: bytes) -> str:
    name = _NAME_ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), raw[:_MAX_NAME_BYTES])
    try:
        return name.decode()
    except UnicodeDecodeError:
        # pypdf decodes such a name as GBK, and we must find the resource under the key that pypdf gave it.
        return name.decode("gbk", "replace")
