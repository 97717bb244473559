"""Dividing a text into passages, each under its headings. A page's `query` and site search share this."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..markdown.outline import Layout, Section
from ..models.positions import Span
from .paging import end_of_part

PASSAGE_CHARS = 600
# A code block is kept whole up to this many times the size of a passage.
_WHOLE_FENCE_FACTOR = 3
# A table's header or a fence's line is cut to this length when it is repeated with a passage.
_MAX_CONTEXT_CHARS = 2000

# A defined term is a block's first line that is all code or all bold, such as a signature. It acts as a heading.
# Further lines of that kind are other names for the same thing, as `--force` is for `-f`.
_TERM_LINE = r"(?:`[^`\n]{1,300}`|\*\*(?:[^*\\\n]|\\.){1,300}\*\*)"
_DEFINED_TERM = re.compile(rf"(?:(?<=\n\n)|\A)({_TERM_LINE}(?: *\n{_TERM_LINE}){{0,5}}) *$", re.M)
_BLANK_LINES = re.compile(r"(?:[ \t]{0,200}\n){0,200}")


class Passage(NamedTuple):
    span: Span
    #: The headings and the defined term that it is under, outermost first.
    headings: tuple[Span, ...]


class _Division(NamedTuple):
    """A place from which the text is under other headings than before."""

    start: int
    #: After the heading or term, if the division starts with one.
    text_start: int
    headings: tuple[Span, ...]


def _heading_spans(section: Section | None) -> tuple[Span, ...]:
    return tuple(each.heading_span for each in section.path()) if section else ()


def _divisions(layout: Layout) -> list[_Division]:
    """The text divides at each heading, at each defined term, and where a section ends with its list item or quote."""
    divisions = {0: _Division(0, 0, ())}
    for section in layout.sections:
        divisions[section.span.start] = _Division(section.span.start, section.heading_end, _heading_spans(section))
    for end in {section.end for section in layout.sections} - divisions.keys():
        divisions[end] = _Division(end, end, _heading_spans(layout.section_at(end)))
    for term in _DEFINED_TERM.finditer(layout.lines) if layout.markdown else ():
        above = _heading_spans(layout.section_at(term.start()))
        is_in_heading = bool(above) and term.start() < above[-1].end
        if not is_in_heading and not layout.fence_around(term.start()):
            span = Span(term.start(), term.end(1))
            divisions[span.start] = _Division(span.start, span.end, (*above, span))
    _end_definitions(layout, layout.positions.terms, divisions)
    return sorted(divisions.values())


def _end_definitions(layout: Layout, definitions: Iterable[Span], divisions: dict[int, _Division]) -> None:
    """The text after a definition is not under its term, but under the term or the heading around it."""
    enclosing: list[Span] = []
    for definition in sorted(each for each in definitions if each.start in divisions):
        while enclosing and enclosing[-1].end <= definition.start:
            enclosing.pop()
        if not enclosing:
            headings = _heading_spans(layout.section_at(definition.end))
            divisions.setdefault(definition.end, _Division(definition.end, definition.end, headings))
        elif definition.end < enclosing[-1].end:
            headings = divisions[enclosing[-1].start].headings
            divisions.setdefault(definition.end, _Division(definition.end, definition.end, headings))
        enclosing.append(definition)


def split_passages(layout: Layout, size: int, budget: int) -> Iterator[Passage]:
    """The whole text as passages of up to `size` characters, or more to keep a code block whole."""
    divisions = _divisions(layout)
    ends = [*(division.start for division in divisions[1:]), len(layout.text)]
    for division, division_end in zip(divisions, ends, strict=True):
        start = _after_blank_lines(layout, division.text_start)
        # A heading with no text of its own can still be the answer.
        if division.text_start > division.start and start >= division_end:
            yield Passage(division.headings[-1], division.headings[:-1])
        while start < division_end:
            layout.deadline.check()
            end = division_end if division_end - start <= size else end_of_part(layout, start, size)
            fence = layout.fence_around(end)
            if fence and fence.end - start <= min(_WHOLE_FENCE_FACTOR * size, budget // 2):
                end = fence.end
            if text := layout.lines[start:end].rstrip():
                yield Passage(Span(start, start + len(text)), division.headings)
            start = _after_blank_lines(layout, end)


def _after_blank_lines(layout: Layout, index: int) -> int:
    blank = _BLANK_LINES.match(layout.lines, index)
    return blank.end() if blank else index


def opening_of(layout: Layout, span: Span) -> Span | None:
    """The fence line or the header row that a later piece of a code block or of a table needs to stay valid."""
    lines = layout.lines
    if fence := layout.fence_around(span.start):
        return Span(fence.start, line_end(lines, fence.start))
    if table := layout.table_around(span.start):
        return Span(table.start, line_end(lines, line_end(lines, table.start) + 1))
    return None


def closing_of(layout: Layout, span: Span) -> Span | None:
    """The fence line that an earlier piece of a code block needs."""
    fence = layout.fence_around(span.end)
    if fence is None:
        return None
    earliest = max(fence.start, fence.end - _MAX_CONTEXT_CHARS)
    last_line_start = layout.lines.rfind("\n", earliest, fence.end) + 1
    return Span(max(last_line_start, earliest), fence.end)


def line_end(lines: str, index: int) -> int:
    """Where the line ends, or is cut if it is too long to repeat."""
    end = lines.find("\n", index, index + _MAX_CONTEXT_CHARS)
    return min(len(lines), index + _MAX_CONTEXT_CHARS) if end < 0 else end
