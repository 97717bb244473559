"""Text without the characters that steer a terminal, reorder what is shown, or cannot be encoded."""

from __future__ import annotations

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# Tag characters mirror ASCII and show nothing, except in the flags of regions such as Scotland.
_TAG_CHARACTERS = re.compile("(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)|[\U000e0000-\U000e007f]+")
# Nearly no text has one, and this pattern finds that out several times as fast.
_ANY_TAG_CHARACTER = re.compile("[\U000e0000-\U000e007f]")


def without_tag_characters(text: str) -> str:
    return text if text.isascii() or not _ANY_TAG_CHARACTER.search(text) else _TAG_CHARACTERS.sub(r"\1", text)


def tag_character_spans(text: str) -> list[tuple[int, int]]:
    """The starts and ends of what `without_tag_characters` removes."""
    if text.isascii() or not _ANY_TAG_CHARACTER.search(text):
        return []
    return [match.span() for match in _TAG_CHARACTERS.finditer(text) if not match[1]]


def printable(text: str) -> str:
    """Keeps tabs and line breaks."""
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def printable_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", without_tag_characters(text)).split())


def short_line(text: str, limit: int) -> str:
    """One printable line of at most `limit` characters, cut at a word."""
    line = printable_line(text[: limit * 20])
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1] + "…"


def printable_json(encoded: str) -> str:
    """JSON with the same value, in which those characters are escapes."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)
