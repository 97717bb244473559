"""The passages of a text that best answer a query."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..markdown.block_reader import Span
from ..markdown.inline_reader import without_addresses
from ..markdown.outline import Layout, Section
from .bm25 import TermCounter, bm25
from .paging import end_of_part

GAP = "[…]"
PASSAGE_CHARS = 600
_MIN_PASSAGE_CHARS = 100
MIN_DEFAULT_BUDGET = 1500
MAX_DEFAULT_BUDGET = 10_000

# The weight of a query term in a passage's own heading, and in the headings above that.
_HEADING_WEIGHT = 1.0
_OUTER_HEADING_WEIGHT = 0.2
# A passage gains these shares of its neighbours' scores, because an answer is often next to the words of the
# question: an example follows its description, and a rule follows its name.
_PREVIOUS_WEIGHT = 0.3
_NEXT_WEIGHT = 0.15
# Drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.15
# A code block is kept whole up to this many times the size of a passage.
_WHOLE_FENCE_FACTOR = 3
# A table's header or a fence's line is cut to this length when it is repeated with a passage.
_MAX_CONTEXT_CHARS = 2000

_BLOCK_GAP = f"\n\n{GAP}\n\n"
# A defined term is a block's first line that is all code or all bold, such as a signature. It acts as a heading.
_DEFINED_TERM = re.compile(r"(?:(?<=\n\n)|\A)(`[^`\n]{1,300}`|\*\*[^*\n]{1,300}\*\*) *$", re.M)
_BLANK_LINES = re.compile(r"(?:[ \t]{0,200}\n){0,200}")
_VISIBLE = re.compile(r"\S")


class _Passage(NamedTuple):
    span: Span
    #: The headings and the defined term that it is under, outermost first.
    headings: tuple[Span, ...]


class _Division(NamedTuple):
    """A place from which the text is under other headings than before."""

    start: int
    #: After the heading or term, if the division starts with one.
    text_start: int
    headings: tuple[Span, ...]


def default_budget(text: str) -> int:
    """A tenth of the text, but enough for an answer and no more than a model wants at once."""
    return min(max(len(text) // 10, MIN_DEFAULT_BUDGET), MAX_DEFAULT_BUDGET)


def best_passages(markdown: str, query: str, budget: int) -> str:
    """At most `budget` characters, in page order and under their headings; empty if no word of the query occurs."""
    return passages_of(Layout(markdown), query, budget)


def passages_of(layout: Layout, query: str, budget: int, *, with_first_line: bool = False) -> str:
    """As `best_passages`. `with_first_line` adds the text's first line, which in CSV names the columns."""
    if budget < 1:
        return ""
    passages = list(_split(layout, min(PASSAGE_CHARS, max(budget // 2, _MIN_PASSAGE_CHARS)), budget))
    scores = _scores(layout, passages, TermCounter(query))
    threshold = _MIN_SHARE_OF_BEST * max(scores, default=0)
    ranked = sorted(
        (index for index, score in enumerate(scores) if score > threshold), key=lambda index: -scores[index]
    )
    if not ranked:
        return ""
    excerpt = _Excerpt(layout, budget)
    if not excerpt.add(passages[ranked[0]]):
        return _best_piece(layout, passages[ranked[0]].span, query, budget)
    if with_first_line:
        excerpt.add(_Passage(Span(0, _line_end(layout.lines, 0)), ()))
    for index in ranked[1:]:
        excerpt.add(passages[index])
    return excerpt.render()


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
    return sorted(divisions.values())


def _split(layout: Layout, size: int, budget: int) -> Iterator[_Passage]:
    """The whole text as passages of up to `size` characters, or more to keep a code block whole."""
    divisions = _divisions(layout)
    ends = [*(division.start for division in divisions[1:]), len(layout.text)]
    for division, division_end in zip(divisions, ends, strict=True):
        start = _after_blank_lines(layout, division.text_start)
        # A heading with no text of its own can still be the answer.
        if division.text_start > division.start and start >= division_end:
            yield _Passage(division.headings[-1], division.headings[:-1])
        while start < division_end:
            end = division_end if division_end - start <= size else end_of_part(layout, start, size)
            fence = layout.fence_around(end)
            if fence and fence.end - start <= min(_WHOLE_FENCE_FACTOR * size, budget // 2):
                end = fence.end
            if text := layout.lines[start:end].rstrip():
                yield _Passage(Span(start, start + len(text)), division.headings)
            start = _after_blank_lines(layout, end)


def _after_blank_lines(layout: Layout, index: int) -> int:
    blank = _BLANK_LINES.match(layout.lines, index)
    return blank.end() if blank else index


def _scores(layout: Layout, passages: list[_Passage], counter: TermCounter) -> list[float]:
    every_heading = {heading for passage in passages for heading in passage.headings}
    in_headings = {each: counter.count(without_addresses(layout.text[each.start : each.end])) for each in every_heading}
    counts, lengths = [], []
    for span, headings in passages:
        text = without_addresses(layout.text[span.start : span.end])
        count = counter.count(text)
        for heading in headings:
            weight = _HEADING_WEIGHT if heading is headings[-1] else _OUTER_HEADING_WEIGHT
            for term in in_headings[heading]:
                count[term] = count.get(term, 0) + weight
        counts.append(count)
        lengths.append(len(text))
    own_scores = bm25(counts, lengths)
    scores = own_scores.copy()
    for index in range(1, len(passages)):
        if passages[index].headings == passages[index - 1].headings:
            scores[index] += _PREVIOUS_WEIGHT * own_scores[index - 1]
            scores[index - 1] += _NEXT_WEIGHT * own_scores[index]
    return scores


def _best_piece(layout: Layout, span: Span, query: str, budget: int) -> str:
    """The best piece of a passage, for a budget too small to hold it with its headings."""
    counter = TermCounter(query)
    pieces = []
    start = span.start
    while start < span.end:
        end = min(end_of_part(layout, start, budget), span.end)
        pieces.append(layout.text[start:end].strip())
        start = end
    return max(filter(None, pieces), key=lambda piece: len(counter.count(piece)))


class _Excerpt:
    """Pieces of a text within a budget. Each brings along its headings, its table's head and its code fences."""

    def __init__(self, layout: Layout, budget: int) -> None:
        self._layout = layout
        self._chars_left = budget - len(_BLOCK_GAP)
        self._spans: set[Span] = set()

    def add(self, passage: _Passage) -> bool:
        """Add the passage if it fits, and return whether it did."""
        if passage.span.end - passage.span.start > self._chars_left:
            return False
        new = {*passage.headings, *self._context(passage.span), passage.span} - self._spans
        cost = sum(end - start + len(_BLOCK_GAP) for start, end in new)
        if cost > self._chars_left:
            return False
        self._chars_left -= cost
        self._spans |= new
        return True

    def render(self) -> str:
        text = self._layout.text
        written = []
        position = 0
        for start, end in sorted(self._spans):
            if start > position:
                written.append(self._between(position, start))
            written.append(text[max(start, position) : end])
            position = max(position, end)
        written.append(_BLOCK_GAP if _VISIBLE.search(text, position) else "")
        return "".join(written).strip("\r\n")

    def _between(self, end: int, start: int) -> str:
        """What to write between the end of one piece and the start of the next."""
        layout = self._layout
        if not _VISIBLE.search(layout.text, end, start):
            return layout.text[end:start] if start - end <= len(_BLOCK_GAP) else "\n\n"
        # A blank line would end a table.
        inside = layout.fence_around(end) or layout.table_around(start)
        return f"\n{GAP}\n" if inside else _BLOCK_GAP

    def _context(self, span: Span) -> Iterator[Span]:
        """The header row or the fence lines that a piece of a table or of a code block needs to stay valid."""
        lines = self._layout.lines
        if fence := self._layout.fence_around(span.start):
            yield Span(fence.start, _line_end(lines, fence.start))
        elif table := self._layout.table_around(span.start):
            yield Span(table.start, _line_end(lines, _line_end(lines, table.start) + 1))
        if fence := self._layout.fence_around(span.end):
            earliest = max(fence.start, fence.end - _MAX_CONTEXT_CHARS)
            last_line_start = lines.rfind("\n", earliest, fence.end) + 1
            yield Span(max(last_line_start, earliest), fence.end)


def _line_end(lines: str, index: int) -> int:
    """Where the line ends, or is cut if it is too long to repeat."""
    end = lines.find("\n", index, index + _MAX_CONTEXT_CHARS)
    return min(len(lines), index + _MAX_CONTEXT_CHARS) if end < 0 else end
