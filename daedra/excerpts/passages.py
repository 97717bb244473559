"""The passages of a text that best answer a query."""

from __future__ import annotations

import re

from ..markdown.inline_reader import without_addresses
from ..markdown.outline import Layout
from ..markdown.page_markers import read_page_markers
from ..models.positions import Positions, Span
from .bm25 import HEADING_WEIGHT, NEXT_WEIGHT, OUTER_HEADING_WEIGHT, PREVIOUS_WEIGHT, TermCounter, bm25
from .paging import end_of_part
from .splitting import PASSAGE_CHARS, Passage, closing_of, line_end, opening_of, split_passages

GAP = "[…]"
_MIN_PASSAGE_CHARS = 100
MIN_DEFAULT_BUDGET = 1500
MAX_DEFAULT_BUDGET = 10_000

# Drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.15
_BLOCK_GAP = f"\n\n{GAP}\n\n"
_VISIBLE = re.compile(r"\S")
# In a printed table of contents or index, a line ends with leader dots and page numbers.
_CONTENTS_LINE = re.compile(r"… [\divx, ]{1,40}$", re.MULTILINE)
_MIN_CONTENTS_LINES = 3
_CONTENTS_WEIGHT = 0.2


def default_budget(text: str) -> int:
    """A tenth of the text, but enough for an answer and no more than a model wants at once."""
    return min(max(len(text) // 10, MIN_DEFAULT_BUDGET), MAX_DEFAULT_BUDGET)


def best_passages(markdown: str, query: str, budget: int) -> str:
    """At most `budget` characters, in page order and under their headings; empty if no word of the query occurs."""
    return passages_of(Layout(markdown, read_page_markers(markdown)), query, budget)[0]


def passages_of(layout: Layout, query: str, budget: int, *, with_first_line: bool = False) -> tuple[str, Positions]:
    """As `best_passages`. `with_first_line` adds the text's first line, which in CSV names the columns."""
    if budget < 1:
        return "", Positions()
    passages = list(split_passages(layout, min(PASSAGE_CHARS, max(budget // 2, _MIN_PASSAGE_CHARS)), budget))
    scores = _scores(layout, passages, TermCounter(query))
    threshold = _MIN_SHARE_OF_BEST * max(scores, default=0)
    ranked = sorted(
        (index for index, score in enumerate(scores) if score > threshold), key=lambda index: -scores[index]
    )
    if not ranked:
        return "", Positions()
    excerpt = _Excerpt(layout, budget)
    if not excerpt.add(passages[ranked[0]]):
        return _best_piece(layout, passages[ranked[0]].span, query, budget), Positions()
    if with_first_line:
        excerpt.add(Passage(Span(0, line_end(layout.lines, 0)), ()))
    for index in ranked[1:]:
        excerpt.add(passages[index])
    return excerpt.render(), Positions()


def _scores(layout: Layout, passages: list[Passage], counter: TermCounter) -> list[float]:
    every_heading = {heading for passage in passages for heading in passage.headings}
    in_headings = {each: counter.count(without_addresses(layout.text[each.start : each.end])) for each in every_heading}
    counts, lengths = [], []
    for span, headings in passages:
        layout.deadline.check()
        text = without_addresses(layout.text[span.start : span.end])
        count = counter.count(text)
        for heading in headings:
            weight = HEADING_WEIGHT if heading is headings[-1] else OUTER_HEADING_WEIGHT
            for term in in_headings[heading]:
                count[term] = count.get(term, 0) + weight
        counts.append(count)
        lengths.append(len(text))
    own_scores = bm25(counts, lengths)
    for index, passage in enumerate(passages):
        if own_scores[index] and _is_contents(layout, passage.span):
            own_scores[index] *= _CONTENTS_WEIGHT
    scores = own_scores.copy()
    for index in range(1, len(passages)):
        if passages[index].headings == passages[index - 1].headings:
            scores[index] += PREVIOUS_WEIGHT * own_scores[index - 1]
            scores[index - 1] += NEXT_WEIGHT * own_scores[index]
    return scores


def _is_contents(layout: Layout, span: Span) -> bool:
    return len(_CONTENTS_LINE.findall(layout.lines, span.start, span.end)) >= _MIN_CONTENTS_LINES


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
    """Pieces of a text within a budget. Each brings along its headings, table head, code fences and page marker."""

    def __init__(self, layout: Layout, budget: int) -> None:
        self._layout = layout
        self._chars_left = budget - len(_BLOCK_GAP)
        self._spans: set[Span] = set()

    def add(self, passage: Passage) -> bool:
        """Add the passage if it fits, and return whether it did."""
        if passage.span.end - passage.span.start > self._chars_left:
            return False
        span = passage.span
        context = (opening_of(self._layout, span), closing_of(self._layout, span), self._page_marker_of(span))
        new = {*passage.headings, *filter(None, context), span} - self._spans
        cost = sum(end - start + len(_BLOCK_GAP) for start, end in new)
        if cost > self._chars_left:
            return False
        self._chars_left -= cost
        self._spans |= new
        return True

    def _page_marker_of(self, span: Span) -> Span | None:
        """Without its own marker, a passage would seem to be on the page of the last marker that is shown."""
        page = self._layout.positions.page_at(span.start)
        return page.marker if page and page.marker.end > page.marker.start else None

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
