"""`find`: every place that has some exact words, each with what is needed to read and to cite it."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..markdown.outline import Layout, shortened
from ..models.positions import Positions, Span
from ..text.printable import printable_line
from .csv_rows import head_of, one_row_per_line
from .exact import Hits, exact_hits
from .json_lines import hit_lines, json_root
from .lead_ins import LeadIns
from .passages.quote import GAP, Quotation
from .passages.split import block_edges, line_end, piece_of

# A hit is shown with its line, but with no more of it than this on each side. A row is worth little unless it is whole.
_CONTEXT_CHARS = 200
_ROW_CONTEXT_CHARS = 10_000
_SENTENCE_END = re.compile(r"[.!?] (?=[^a-z])|[。！？]")
# Definitions nest, but seldom deeply.
_TERMS_TRIED = 5


class Places(NamedTuple):
    text: str
    positions: Positions
    matches: int
    #: Says how often the words are only a part of longer ones; "" if they never are.
    note: str


def find_places(layout: Layout, wanted: str, format_name: str) -> Places:
    hits = exact_hits(layout, wanted, format_name)
    # Lines in this text are rows, if it is CSV.
    lines = one_row_per_line(layout.lines) if format_name == "csv" else layout.lines
    # The last cell of one row and the first of the next are no phrase.
    spans = [hit for hit in hits.spans if format_name != "csv" or "\n" not in lines[hit.start : hit.end]]
    note = _longer_words_note(layout, hits)
    if not spans:
        return Places("", Positions(), 0, note)
    if format_name == "json" and (root := json_root(layout)):
        return Places("\n".join(hit_lines(layout, root, spans)), Positions(), len(spans), note)

    shown = {head_of(layout.lines)} if format_name == "csv" else set()
    row_starts = set()
    lead_ins = LeadIns(layout)
    for hit in spans:
        layout.deadline.check()
        is_row = format_name == "csv" or layout.table_around(hit.start + 1) is not None
        place = _around(lines, hit, _ROW_CONTEXT_CHARS if is_row else _CONTEXT_CHARS)
        shown.update((place, *_context(layout, place)))
        if lead_in := lead_ins.of_block_at(place.start):
            shown.add(lead_in)
        if is_row and lines[place.start - 1 : place.start] == "\n":
            row_starts.add(place.start)
    quotation = Quotation()
    quotation.add((piece_of(layout, span) for span in shown), sys.maxsize)
    text, sources = quotation.write(row_starts)
    last = max(span.end for span in shown)
    if lines[last : last + _CONTEXT_CHARS].partition("\n")[0].strip():
        text += f" {GAP}"
    return Places(text, layout.positions.of_excerpt(sources), len(spans), note)


def _around(lines: str, hit: Span, chars: int) -> Span:
    """The lines of the hit. Long ones are cut at a sentence, or else at a word."""
    earliest, latest = max(hit.start - chars, 0), min(hit.end + chars, len(lines))
    start, end = lines.rfind("\n", earliest, hit.start) + 1, lines.find("\n", hit.end, latest)
    if not start and earliest:
        sentence = _SENTENCE_END.search(lines, earliest, hit.start)
        start = sentence.end() if sentence else lines.find(" ", earliest, hit.start) + 1 or earliest
    if end < 0 and latest < len(lines):
        sentence_ends = [match.end() for match in _SENTENCE_END.finditer(lines, hit.end, latest)]
        end = sentence_ends[-1] if sentence_ends else lines.rfind(" ", hit.end, latest)
    return Span(start, latest if end < 0 else end)


def _context(layout: Layout, place: Span) -> Iterator[Span]:
    """Its headings, its defined term, its page's marker, and the head of its table or the fences of its code."""
    if section := layout.section_at(place.start):
        yield from (each.heading_span for each in section.path())
    terms = layout.positions.terms
    count = bisect_right(terms, place.start, key=lambda term: term.start)
    if term := next(
        (each for each in reversed(terms[max(count - _TERMS_TRIED, 0) : count]) if each.end > place.start), None
    ):
        yield Span(term.start, line_end(layout.lines, term.start))
    page = layout.positions.page_at(place.start)
    if page and page.marker.end > page.marker.start:
        yield page.marker
    # One character further in, the first line of a table counts as inside it too, and gets the rule below it.
    yield from block_edges(layout, Span(place.start + 1, place.end), starts_inside=True)


def _longer_words_note(layout: Layout, hits: Hits) -> str:
    if not hits.inside_longer:
        return ""
    start, end = hits.inside_longer[0]
    before = re.split(r"[^\w.]", layout.text[max(start - 20, 0) : start])[-1]
    after = re.split(r"[^\w.]", layout.text[end : end + 20])[0]
    example = shortened(printable_line(before + layout.text[start:end] + after).strip("."))
    return f'Not counted: {len(hits.inside_longer):,} inside a longer word or number, such as "{example}".'
