"""What a converter knows about places in its text, and Markdown cannot say."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple


class Span(NamedTuple):
    """The characters of a text from `start` up to `end`."""

    start: int
    end: int


class PageStart(NamedTuple):
    number: int
    #: The line that names the page. Where the text has no such line, this is an empty span at the page's start.
    marker: Span
    #: The number that is printed on the page, such as `iv`, if it is known and differs from `number`.
    printed: str = ""


def page_name(number: int, printed: str | None) -> str:
    """A page's number as a citation gives it."""
    return f"{number} (printed as {printed})" if printed else str(number)


@dataclass(frozen=True)
class Positions:
    """Indexes into one text. Whoever changes the text gets the new positions from a method here, or from `Edits`."""

    #: For each id that a URL's fragment can name, where its block starts.
    ids: Mapping[str, int] = field(default_factory=dict, hash=False)
    #: From each term of a definition list to the end of its definition, in order.
    terms: tuple[Span, ...] = ()
    #: Of a PDF, in order.
    pages: tuple[PageStart, ...] = ()

    def page_at(self, index: int) -> PageStart | None:
        count = bisect_right(self.pages, index, key=lambda page: page.marker.start)
        return self.pages[count - 1] if count else None

    def followed_by(self, more: Positions, length: int) -> Positions:
        """For this text, of `length` characters, with the text of `more` appended."""
        more = Edits([(0, 0, " " * length)]).move(more)
        return Positions({**more.ids, **self.ids}, self.terms + more.terms, self.pages + more.pages)

    def within(self, span: Span) -> Positions:
        """For the text that is cut down to `span`."""
        return self.of_excerpt([(span, 0)])

    def of_excerpt(self, pieces: Sequence[tuple[Span, int]]) -> Positions:
        """For a text made of pieces of this one. Each is given by its span here and its start there, in order."""
        ends = [span.end for span, _ in pieces]

        def first_kept(index: int) -> int | None:
            """The new index of the first character from `index` on that is kept."""
            number = bisect_right(ends, index)
            return pieces[number][1] + max(index - pieces[number][0].start, 0) if number < len(pieces) else None

        def kept(span: Span) -> Span | None:
            """What is left of the span; None if its first character is cut."""
            start = first_kept(span.start)
            if start is None or start == first_kept(span.start + 1):
                return None
            last, new_start = pieces[bisect_right(pieces, span.end - 1, key=lambda piece: piece[0].start) - 1]
            return Span(start, max(start, new_start + min(span.end, last.end) - last.start))

        # Of the pages that now start at one index, only the last has text left.
        pages = {}
        for number, marker, printed in self.pages:
            if (start := first_kept(marker.start)) is not None:
                new_marker = (marker.end > marker.start and kept(marker)) or Span(start, start)
                pages[start] = PageStart(number, new_marker, printed)
        ids = {name: span.start for name, index in self.ids.items() if (span := kept(Span(index, index + 1)))}
        return Positions(ids, tuple(filter(None, map(kept, self.terms))), tuple(pages.values()))


class Edits:
    """Replacements in a text, each a start, an end and the new characters. They are in order and do not overlap."""

    def __init__(self, edits: Iterable[tuple[int, int, str]]) -> None:
        self._edits = list(edits)
        self._ends = [end for _, end, _ in self._edits]
        self._growth = [0, *accumulate(len(new) - (end - start) for start, end, new in self._edits)]

    def apply(self, text: str) -> str:
        pieces, position = [], 0
        for start, end, new in self._edits:
            pieces += [text[position:start], new]
            position = end
        return "".join(pieces) + text[position:]

    def new_index(self, index: int) -> int:
        """An index inside replaced characters moves to the start of their replacement."""
        before = bisect_right(self._ends, index)
        if before < len(self._edits):
            index = min(index, self._edits[before][0])
        return index + self._growth[before]

    def new_span(self, span: Span) -> Span:
        return Span(self.new_index(span.start), self.new_index(span.end))

    def move(self, positions: Positions) -> Positions:
        return Positions(
            {name: self.new_index(index) for name, index in positions.ids.items()},
            tuple(map(self.new_span, positions.terms)),
            tuple(page._replace(marker=self.new_span(page.marker)) for page in positions.pages),
        )
