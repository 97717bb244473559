"""Paragraphs, headings, fences, quotes and lists."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .escaping import one_line, text_lines
from .spans import fence_length

#: Lists and quotes are indented no deeper, so that output stays proportional to input.
MAX_DEPTH = 10
RULE = "---"
# Matches up to the place where a backslash keeps a line from starting a block.
_BLOCK_START = re.compile(
    r"""\d{1,9}(?=[.)](?:\s|$))
      | (?=\#{1,6}(?:\s|$) | > | [-+*](?:\s|$) | ~~~ | `{3,}[^`]*$
          | =+$ | (?:\*\s*){3,}$ | (?:_\s*){3,}$ | [|:\s]*-[-|:\s]*$)""",
    re.VERBOSE,
)
_LINK_DEFINITION = re.compile(r"\[(?:[^\[\]\\]|\\.)*\]:", re.DOTALL)
_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+$)")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")


class Item(NamedTuple):
    """A list item of Markdown blocks. `level` counts from 0, and an item without a `number` has a bullet."""

    text: str
    level: int = 0
    number: int | None = None


class _OpenItem(NamedTuple):
    level: int
    #: The indentation of its content.
    indent: str


def _escape_block_start(line: str) -> str:
    start = _BLOCK_START.match(line)
    return f"{start.group()}\\{line[start.end() :]}" if start else line


def paragraph(text: str) -> str:
    """Inline Markdown as a block. Its lines stay lines, and none can start a heading, list, quote or table."""
    block = (
        _escape_block_start(text.strip())
        if text.isprintable()
        else "  \n".join(map(_escape_block_start, text_lines(text)))
    )
    return "\\" + block if _LINK_DEFINITION.match(block) else block


def heading(level: int, text: str) -> str:
    """A heading of inline Markdown; nothing if that is blank."""
    title = _CLOSING_HASHES.sub(r"\\", one_line(text))
    return f"{'#' * min(max(level, 1), 6)} {title}" if title else ""


def fence(code: str, language: str = "") -> str:
    """A block of code, exactly as given."""
    ticks = "`" * max(3, fence_length(code))
    body = code.removesuffix("\n")
    return f"{ticks}{language if _LANGUAGE.fullmatch(language) else ''}\n{body}\n{ticks}"


def prefixed(blocks: str, first: str, rest: str) -> str:
    """Blocks with `first` before their first line and `rest` before the others."""
    if not rest or "\n" not in blocks:
        return first + blocks
    head, *lines = blocks.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in lines)])


def quote(blocks: str) -> str:
    return prefixed(blocks, "> ", "> ") if blocks else ""


def list_marker(number: int | None) -> str:
    # A list number in Markdown has one to nine digits and no sign.
    return f"{number}. " if number is not None and 0 <= number < 10**9 else "- "


def nested_list(items: Iterable[Item]) -> str:
    """One list from items in reading order. Levels may skip; empty items are left out."""
    lines: list[str] = []
    parents: list[_OpenItem] = []
    for text, level, number in items:
        if not text:
            continue
        depth = len(parents)
        while parents and (parents[-1].level >= level or len(parents) >= MAX_DEPTH):
            parents.pop()
        # Only a list that starts at 1 may follow its parent's text without a blank line.
        if parents and len(parents) == depth and number not in (None, 1):
            lines.append("")
        indent = parents[-1].indent if parents else ""
        marker = list_marker(number)
        parents.append(_OpenItem(level, indent + " " * len(marker)))
        lines.append(prefixed(text, indent + marker, parents[-1].indent))
    return "\n".join(lines)


def document(blocks: Iterable[str]) -> str:
    """Blocks one after another, without the empty ones."""
    return "\n\n".join(filter(None, blocks))
