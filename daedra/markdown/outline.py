"""Where the headings and code blocks of a text are."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..models.page import Heading
from .inline_reader import plain

MAX_OUTLINE_HEADINGS = 40
MAX_OUTLINE_TEXT = 80
# A longer line is a paragraph, whatever marks it has.
_MAX_HEADING_CHARS = 1000

_MARKED_LINE = re.compile(
    r"^(?:(?P<indent>[ \t>]{0,80}(?:(?:[-*+]|\d{1,9}[.)]) {1,4}){0,8})(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?P<info>.*)"
    r"| {0,3}(?P<marks>#{1,6})[ \t](?P<text>.*)"
    r"|(?P<underline>={2,}|-{2,})[ \t]*$)",
    re.M,
)
_FRONT_MATTER = re.compile(r"--- *\n(?=[\w-]+:|#)(?:.*\n){1,200}?--- *$", re.M)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.M)
_NOT_A_PARAGRAPH = re.compile(r"[#>|<]|[-*+] |\s{4}|```|~~~|--|==")


class Span(NamedTuple):
    start: int
    end: int


def span_around(spans: list[Span], index: int) -> Span | None:
    """The one of some spans in order that a cut at `index` would split."""
    before = bisect_left(spans, (index,))
    return spans[before - 1] if before and index < spans[before - 1].end else None


class Layout:
    """The structure of a text. One that is not Markdown has lines, but neither headings nor fences."""

    def __init__(self, text: str, *, markdown: bool = True) -> None:
        self.text = text
        self.markdown = markdown
        #: The text with every kind of line end as "\n", and each character still at its index.
        self.lines = text.replace("\r\n", " \n").replace("\r", "\n")
        self.headings: list[Heading] = []
        #: Where each heading's markup ends, by its `start_index`.
        self.heading_ends: dict[int, int] = {}
        self.fences: list[Span] = []
        self._front_matter = ""
        if markdown:
            self._scan()

    def title(self) -> str:
        if stated := _FRONT_MATTER_TITLE.search(self._front_matter):
            return stated[1].strip(" \t\"'")
        return next((heading.text for heading in self.headings[:3] if heading.level == 1), "")

    def prose(self) -> str:
        """The text outside fences."""
        edges = [0, *(edge for fence in self.fences for edge in fence), len(self.lines)]
        return "".join(self.lines[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def fence_around(self, index: int) -> Span | None:
        return span_around(self.fences, index)

    def heading_before(self, index: int) -> Heading | None:
        """The last heading that starts at or before `index`."""
        before = bisect_right(self.headings, index, key=lambda heading: heading.start_index)
        return self.headings[before - 1] if before else None

    def section_of(self, heading: Heading) -> Span:
        """The heading with its text and its subsections."""
        later = (other for other in self.headings if other.start_index > heading.start_index)
        end = next((other.start_index for other in later if other.level <= heading.level), len(self.text))
        return Span(heading.start_index, end)

    def trails(self) -> Iterator[tuple[Heading, ...]]:
        """Each heading, after those that it stands under."""
        trail: tuple[Heading, ...] = ()
        for heading in self.headings:
            trail = (*(above for above in trail if above.level < heading.level), heading)
            yield trail

    def outline(self, near: int = 0) -> tuple[Heading, ...]:
        """The highest headings; of a level that does not fit whole, those next after `near`."""

        def rank(heading: Heading) -> tuple[int, bool, int]:
            return heading.level, heading.start_index < near, abs(heading.start_index - near)

        chosen = sorted(sorted(self.headings, key=rank)[:MAX_OUTLINE_HEADINGS], key=lambda each: each.start_index)
        return tuple(Heading(each.level, shortened(each.text), each.start_index) for each in chosen)

    def _scan(self) -> None:
        if front_matter := _FRONT_MATTER.match(self.lines):
            self._front_matter = front_matter[0]
        opening: re.Match[str] | None = None
        for line in _MARKED_LINE.finditer(self.lines, len(self._front_matter)):
            if opening:
                if _closes(line, opening):
                    self.fences.append(Span(opening.start(), line.end()))
                    opening = None
            elif line["fence"]:
                opening = line
            elif line["marks"]:
                self._add_heading(len(line["marks"]), _without_closing_marks(line["text"]), Span(*line.span()))
            else:
                self._add_underlined_heading(line)
        if opening:
            self.fences.append(Span(opening.start(), len(self.lines)))

    def _add_underlined_heading(self, underline: re.Match[str]) -> None:
        end = max(underline.start() - 1, 0)
        start = self.lines.rfind("\n", 0, end) + 1
        text = self.lines[start:end]
        line_above = self.lines[self.lines.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        if not line_above.strip(" \t\n-=") and not _NOT_A_PARAGRAPH.match(text):
            self._add_heading(1 if "=" in underline[0] else 2, text, Span(start, underline.end()))

    def _add_heading(self, level: int, markup: str, span: Span) -> None:
        if len(markup) <= _MAX_HEADING_CHARS and (text := plain(markup)):
            self.headings.append(Heading(level, text, span.start))
            self.heading_ends[span.start] = span.end


def shortened(text: str) -> str:
    return text if len(text) <= MAX_OUTLINE_TEXT else text[: MAX_OUTLINE_TEXT - 1] + "…"


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    return (
        (line["fence"] or "").startswith(opening["fence"])
        and not line["info"].strip()
        and "".join(line["indent"].split()) == ">" * opening["indent"].count(">")
        and len(line["indent"]) <= len(opening["indent"]) + 3
    )


def _without_closing_marks(text: str) -> str:
    bare = text.rstrip().rstrip("#")
    return bare if bare.endswith(" ") else text
