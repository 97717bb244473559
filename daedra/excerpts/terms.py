"""Finding a flag or a setting among the terms of a page's definition lists."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..markdown.inline_reader import plain
from ..markdown.outline import Layout
from ..models.positions import Span
from ..text.words import fold

_MAX_TERM_CHARS = 500
_CONTAINER_MARKS = re.compile(r"(?:[ >]|- |\d+\. )*")
_FLAG_SPAN = r"(?:\*\*`?|`)\\?-[^`*\n]{1,80}(?:`?\*\*|`)"
# A sentence may open with a flag too, so outside a list the flag must have the line to itself.
_FLAG_LINE = re.compile(
    rf"^(?P<indent> {{0,40}})(?P<item>[-*] )?(?P<term>{_FLAG_SPAN}(?:,? {_FLAG_SPAN})*)(?(item)|(?= *$))", re.MULTILINE
)
_BETWEEN_NAMES = re.compile(r", *| *\| *| or | / | (?=-)")
# What follows a name is its argument or its type: `--depth=<n>`, `-o file`, `work_mem (integer)`.
_AFTER_NAME = re.compile(r"[\s=\[(<:]")


class Definition(NamedTuple):
    term: str
    span: Span


def definitions_of(layout: Layout, name: str) -> list[Definition]:
    """Those whose term is `name`, or else lists it. Case counts if it can, since `-a` and `-A` are different flags."""
    definitions = []
    for span in layout.positions.terms:
        line = layout.lines[span.start : span.start + _MAX_TERM_CHARS].partition("\n")[0]
        definitions.append(Definition(plain(_CONTAINER_MARKS.sub("", line, count=1)).strip(), span))
    name = name.strip("`")
    matches = [each for each in definitions if name in _names(each.term)]
    if matches or name.startswith("-"):
        return matches
    return [each for each in definitions if _loosely(name) in map(_loosely, _names(each.term))]


def flags_in_prose(layout: Layout, name: str) -> list[Definition]:
    """Without a definition list: from a line that opens with the flag, in bold or as code, to the next flag."""
    name = name.strip("`")
    lines = [line for line in _FLAG_LINE.finditer(layout.lines) if not layout.fence_around(line.start())]
    for position, line in enumerate(lines):
        term = plain(line["term"])
        if name in _names(term):
            section = layout.section_at(line.start())
            # A flag that is indented further belongs to this one's description.
            later = (each.start() for each in lines[position + 1 :] if len(each["indent"]) <= len(line["indent"]))
            end = min(next(later, len(layout.text)), section.end if section else len(layout.text))
            return [Definition(term, Span(line.start(), end))]
    return []


def _loosely(name: str) -> str:
    """`dry run` is `--dry-run`."""
    return fold(name).lstrip("-").replace("-", " ")


def _names(term: str) -> set[str]:
    spellings = {term.replace("[no-]", ""), term.replace("[no-]", "no-")}
    names = {term.removesuffix(":")}
    for spelling in spellings:
        first, *others = _BETWEEN_NAMES.split(spelling)
        # In a signature, commas part the arguments, which are not what the term defines.
        parts = [first] if "(" in first and ")" not in first else [first, *others]
        names.update(_AFTER_NAME.split(part, maxsplit=1)[0] for part in parts if not _is_phrase(part))
    return names


def _is_phrase(part: str) -> bool:
    """Whether this is ordinary words, as in a glossary, whose first word names nothing."""
    words = part.split()
    return len(words) > 1 and words[0].isalpha() and words[1].isalpha()
