"""The structure of a Markdown text: its title, sections, fenced code, tables and links."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..models.page import Heading
from ..models.positions import Edits, Positions, Span
from ..models.source import Anchor
from ..runtime.deadline import Deadline
from .block_reader import Blocks, HeadingBlock, read_blocks
from .inline_reader import WrittenLink, anchors_in, plain, written_links

MAX_OUTLINE_HEADINGS = 40
MAX_OUTLINE_TEXT = 80
# Longer text is a paragraph, even if it is marked as a heading.
_MAX_HEADING_CHARS = 1000
# The title is looked for among this many headings at the start.
_TITLE_CANDIDATES = 3

_FRONT_MATTER = re.compile(r"--- *\n(?=[\w-]+:|#)(?:.*\n){1,200}?--- *$", re.M)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.M)
_TEXT = re.compile(r"[^\s>]")


@dataclass(eq=False)
class Section:
    """A heading with its text and its subsections."""

    heading: Heading
    #: Where the heading's own lines end.
    heading_end: int
    end: int
    #: The number of quotes and list items around the heading.
    depth: int
    parent: Section | None

    @property
    def span(self) -> Span:
        return Span(self.heading.start_index, self.end)

    @property
    def heading_span(self) -> Span:
        return Span(self.heading.start_index, self.heading_end)

    def path(self) -> list[Section]:
        """The sections that hold this one, outermost first, and then itself."""
        return [*self.parent.path(), self] if self.parent else [self]


class Layout:
    """The structure of a text. A text that is not Markdown has only lines.

    A section runs to the next heading of the same or a higher level. A heading in a list item or a quote is local to
    it: its section ends there, and it does not end the section that the list or quote is in.
    """

    def __init__(
        self, text: str, positions: Positions | None = None, *, markdown: bool = True, deadline: Deadline | None = None
    ) -> None:
        self.text = text
        self.positions = positions or Positions()
        self.markdown = markdown
        #: For work on this text, such as ranking its passages.
        self.deadline = deadline or Deadline(math.inf)
        #: The text with every kind of line end as "\n", and each character still at its index.
        self.lines = text.replace("\r\n", " \n").replace("\r", "\n")
        front_matter = _FRONT_MATTER.match(self.lines) if markdown else None
        self._front_matter = front_matter[0] if front_matter else ""
        blocks = read_blocks(self.lines, len(self._front_matter), deadline) if markdown else Blocks()
        self.fences = blocks.fences
        self.tables = blocks.tables
        self.sections = self._nest(blocks.headings, deadline)
        self.headings = [section.heading for section in self.sections]

    def title(self) -> str:
        """The title in the front matter, or else an early heading of level 1 outside lists and quotes."""
        if stated := _FRONT_MATTER_TITLE.search(self._front_matter):
            return stated[1].strip(" \t\"'")
        headings = [section.heading for section in self.sections if section.depth == 0]
        return next((heading.text for heading in headings[:_TITLE_CANDIDATES] if heading.level == 1), "")

    def anchors(self, base_url: str | None, deadline: Deadline) -> Iterator[Anchor]:
        """The links to web addresses, apart from those in code."""
        for start, end in self.outside_code():
            yield from anchors_in(self.lines[start:end], base_url, deadline)

    def without_links(self) -> Layout:
        """With each link replaced by its label. Code stays as it is."""
        edits = Edits(self.written_links())
        return Layout(edits.apply(self.text), edits.move(self.positions), deadline=self.deadline)

    def written_links(self) -> list[WrittenLink]:
        """The links outside code, in order."""
        return [link for start, end in self.outside_code() for link in written_links(self.text, start, end)]

    def outside_code(self) -> list[Span]:
        """The stretches before, between and after the fenced code blocks."""
        edges = [0, *(edge for fence in self.fences for edge in fence), len(self.text)]
        return list(map(Span, edges[::2], edges[1::2]))

    def fence_around(self, index: int) -> Span | None:
        """The fenced code that a cut at `index` would split."""
        return _span_around(self.fences, index)

    def table_around(self, index: int) -> Span | None:
        """The table that a cut at `index` would split."""
        return _span_around(self.tables, index)

    def last_section_from(self, index: int) -> Section | None:
        """The last section that starts at or before `index`. It may have ended by then."""
        count = bisect_right(self.headings, index, key=lambda heading: heading.start_index)
        return self.sections[count - 1] if count else None

    def section_at(self, index: int) -> Section | None:
        """The innermost section that holds `index`."""
        section = self.last_section_from(index)
        while section and section.end <= index:
            section = section.parent
        return section

    def outline(self, near: int = 0) -> tuple[Heading, ...]:
        """The headings of the highest levels. If a level does not fit whole, those just after `near` come first."""

        def rank(heading: Heading) -> tuple[int, bool, int]:
            return heading.level, heading.start_index < near, abs(heading.start_index - near)

        chosen = sorted(self.headings, key=rank)[:MAX_OUTLINE_HEADINGS]
        chosen.sort(key=lambda heading: heading.start_index)
        return tuple(Heading(heading.level, shortened(heading.text), heading.start_index) for heading in chosen)

    def _nest(self, blocks: list[HeadingBlock], deadline: Deadline | None) -> list[Section]:
        sections: list[Section] = []
        for block in blocks:
            if deadline:
                deadline.check()
            text = plain(block.markup) if len(block.markup) <= _MAX_HEADING_CHARS else ""
            if not text:
                continue
            parent = sections[-1] if sections else None
            while parent and not _is_subsection(block, parent):
                parent.end = min(parent.end, block.span.start)
                parent = parent.parent
            end = parent.end if parent else len(self.text)
            # A heading that is alone in its list item, as a numbered step often is, heads the text after the item.
            if block.container and _TEXT.search(self.lines, block.span.end, block.container.end):
                end = min(end, block.container.end)
            heading = Heading(block.level, text, block.span.start)
            sections.append(Section(heading, block.span.end, end, block.depth, parent))
        return sections


def shortened(text: str) -> str:
    return text if len(text) <= MAX_OUTLINE_TEXT else text[: MAX_OUTLINE_TEXT - 1] + "…"


def _is_subsection(block: HeadingBlock, section: Section) -> bool:
    if block.span.start >= section.end:
        return False
    if block.depth != section.depth:
        return block.depth > section.depth
    return block.level > section.heading.level


def _span_around(spans: list[Span], index: int) -> Span | None:
    count = bisect_left(spans, (index,))
    return spans[count - 1] if count and index < spans[count - 1].end else None


def changed_outside_code(text: str, change: Callable[[str], str], deadline: Deadline | None = None) -> str:
    """The text with `change` applied to each stretch between its fenced code blocks."""
    spans = Layout(text, deadline=deadline).outside_code()
    return Edits((start, end, change(text[start:end])) for start, end in spans).apply(text)
