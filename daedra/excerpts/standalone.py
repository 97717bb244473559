"""A page's passages in a form that needs no page around it, for an index to keep and an answer to quote."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import quote

from ..formats.registry import gives_markdown
from ..markdown.inline_reader import WrittenLink, written_links
from ..markdown.outline import Layout, Section
from ..models.page import Page
from ..models.positions import Positions, Span
from .splitting import PASSAGE_CHARS, Passage, closing_of, opening_of, split_passages

# Large enough that every code block of a usual size stays in one passage.
_ANY_BUDGET = 100_000
# Generators number the elements that have no name. Such ids change with every edit of the page.
_GENERATED_ID = re.compile(r"(?:id|index)-?\d")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
_NOT_A_SPACE = re.compile(r"\S")


class StandalonePassage(NamedTuple):
    #: Markdown whose links are reduced to their text. It ends with the space that parts it from the next passage.
    text: str
    #: In plain text, outermost first.
    headings: tuple[str, ...]
    #: The defined term that it explains, as Markdown, or "".
    term: str
    #: Leads to the term or the nearest heading; "" for the top of the page.
    fragment: str
    #: Passages with the same number are under the same heading or term.
    division: int
    #: If it starts inside a table or a code block: the header row or the opening fence.
    opening: str
    #: If it ends inside a code block: the closing fence.
    closing: str
    #: How much of it is the text of links, from 0 to 1.
    link_share: float

    @property
    def own_heading(self) -> str:
        """The term or the nearest heading. One at the top of the page is like a title, and does not count."""
        return self.term or (self.headings[-1] if self.headings and self.fragment else "")

    @property
    def outer_headings(self) -> tuple[str, ...]:
        return self.headings if self.term or not self.fragment else self.headings[:-1]


class _UnlinkedText:
    """A text whose links are reduced to their labels. Addresses can take half of an answer, and say nothing in it."""

    def __init__(self, markdown: str, links: Iterable[WrittenLink]) -> None:
        pieces = []
        # For each link: where it was, where it is now, and the sums of the characters up to its end.
        self._old_starts: list[int] = []
        self._new_starts: list[int] = []
        self._removed = [0]
        self._label_chars = [0]
        position = 0
        for link in links:
            label = link.label
            pieces += [markdown[position : link.start], label]
            position = link.end
            self._old_starts.append(link.start)
            self._new_starts.append(link.start - self._removed[-1])
            self._removed.append(self._removed[-1] + link.end - link.start - len(label))
            self._label_chars.append(self._label_chars[-1] + len(label))
        self.text = "".join(pieces) + markdown[position:]

    def new_index(self, old_index: int) -> int:
        return old_index - self._removed[bisect_left(self._old_starts, old_index)]

    def count_links(self, span: Span) -> int:
        return bisect_left(self._new_starts, span.end) - bisect_left(self._new_starts, span.start)

    def link_share(self, span: Span) -> float:
        first, end = bisect_left(self._new_starts, span.start), bisect_left(self._new_starts, span.end)
        return min(1.0, (self._label_chars[end] - self._label_chars[first]) / (span.end - span.start))


class _Fragments:
    """Finds the fragment that leads to a heading or a defined term."""

    def __init__(self, layout: Layout, targets: Mapping[str, int]) -> None:
        self._id_of_line: dict[int, str] = {}
        ids = list(targets)
        for name in sorted(ids, key=lambda name: bool(_GENERATED_ID.match(name))):
            self._id_of_line.setdefault(layout.lines.rfind("\n", 0, targets[name]) + 1, name)
        self._slugs: dict[int, str] = {}
        uses: dict[str, int] = {}
        for heading in layout.headings:
            slug = _NOT_IN_SLUG.sub("", heading.text.lower()).replace(" ", "-")
            self._slugs[heading.start_index] = f"{slug}-{uses[slug]}" if slug in uses else slug
            uses[slug] = uses.get(slug, 0) + 1

    def leading_to(self, headings: tuple[Span, ...]) -> str:
        """The id of the innermost that has one. Failing that, its heading's slug, which `fetch` understands."""
        for names in (self._id_of_line, self._slugs):
            for span in reversed(headings):
                if span.start > 0 and names.get(span.start):
                    return quote(names[span.start], safe="/:@!$&'*+,;=")
        return ""


def standalone_passages(page: Page) -> list[StandalonePassage]:
    is_markdown = gives_markdown(page.format)
    # Finding the code blocks is the slow part. Few hold anything like a link, so it is first assumed that none does.
    unlinked = _UnlinkedText(page.content, written_links(page.content, 0, len(page.content)) if is_markdown else ())
    layout = Layout(unlinked.text, markdown=is_markdown)
    if any(map(unlinked.count_links, layout.fences)):
        unlinked = _UnlinkedText(page.content, Layout(page.content).written_links())
        layout = Layout(unlinked.text)
    terms = tuple(Span(unlinked.new_index(start), unlinked.new_index(end)) for start, end in page.positions.terms)
    layout.positions = Positions(terms=terms)
    fragments = _Fragments(layout, {name: unlinked.new_index(index) for name, index in page.positions.ids.items()})
    sections = {section.heading_span: section for section in layout.sections}
    passages = list(split_passages(layout, PASSAGE_CHARS, _ANY_BUDGET))
    result: list[StandalonePassage] = []
    for number, passage in enumerate(passages):
        span = passage.span
        following = passages[number + 1] if number + 1 < len(passages) else None
        end = following.span.start if following and _continues(layout, passage, following) else span.end
        if number == 0 or not _continues(layout, passages[number - 1], passage):
            place = _place(layout, passage, sections, fragments, division=number)
        result.append(
            StandalonePassage(
                text=layout.text[span.start : end],
                headings=place.headings,
                term=place.term,
                fragment=place.fragment,
                division=place.division,
                opening=_text_of(layout, opening_of(layout, span)),
                closing=_text_of(layout, closing_of(layout, span)),
                link_share=unlinked.link_share(span),
            )
        )
    return result


def _continues(layout: Layout, passage: Passage, following: Passage) -> bool:
    is_adjacent = not _NOT_A_SPACE.search(layout.lines, passage.span.end, following.span.start)
    return is_adjacent and passage.headings == following.headings


class _PassagePlace(NamedTuple):
    headings: tuple[str, ...]
    term: str
    fragment: str
    division: int


def _place(
    layout: Layout, passage: Passage, sections: Mapping[Span, Section], fragments: _Fragments, division: int
) -> _PassagePlace:
    above = passage.headings
    headings = tuple(sections[span].heading.text for span in above if span in sections)
    term = _text_of(layout, above[-1]) if above and above[-1] not in sections else ""
    # A heading or term with no text of its own is itself the passage.
    return _PassagePlace(headings, term, fragments.leading_to((*above, passage.span)), division)


def _text_of(layout: Layout, span: Span | None) -> str:
    return layout.text[span.start : span.end] if span else ""
