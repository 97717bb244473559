"""Dividing a text into passages, each with all that is needed to score it and to quote it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple
from urllib.parse import quote

from ...formats.registry import gives_markdown
from ...markdown.inline_reader import WrittenLink, address_of, written_links
from ...markdown.outline import Layout, Section
from ...models.page import Page
from ...models.positions import Edits, PageStart, Span
from ...text.urls import hash_route, without_credentials
from ..csv_rows import head_of
from ..lead_ins import LeadIns
from ..paging import end_of_part

PASSAGE_CHARS = 600
# A code block is kept whole up to this many times the size of a passage.
_WHOLE_FENCE_FACTOR = 3
# A table's header or a fence's line is cut to this length when it is repeated with a passage.
_MAX_CONTEXT_CHARS = 2000
# More white space than this after a piece is quoted as one blank line.
_MAX_SPACE_CHARS = 7

# A defined term is a block's first line that is all code or all bold, such as a signature. It acts as a heading.
# Further lines of that kind are other names for the same thing, as `--force` is for `-f`.
_TERM_LINE = r"(?:`[^`\n]{1,300}`|\*\*(?:[^*\\\n]|\\.){1,300}\*\*)"
_DEFINED_TERM = re.compile(rf"\n\n({_TERM_LINE}(?: *\n{_TERM_LINE}){{0,5}}) *$", re.M)
_BLANK_LINES = re.compile(r"(?:[ \t]{0,200}\n){0,200}")
_SPACE = re.compile(r"\s*\n|[ \t]*")
# Generators number the elements that have no name. Such ids change with every edit of the page.
_GENERATED_ID = re.compile(r"(?:id|index)-?\d")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")

# In a printed table of contents or index, a line ends with leader dots and page numbers.
_CONTENTS_LINE = re.compile(r"… [\divx, ]{1,40}$", re.MULTILINE)
_MIN_CONTENTS_LINES = 3
_PRINTED_CONTENTS_WEIGHT = 0.2
# A passage with more of its text in links than this is a list of contents too.
_MAX_LINK_SHARE = 0.6
_LINKED_CONTENTS_WEIGHT = 0.5


class Piece(NamedTuple):
    """Some characters of a text with the white space after them, so that it ends where the next piece starts."""

    start: int
    end: int
    text: str
    #: It starts inside a table or a code block.
    is_inside_block: bool = False


class Link(NamedTuple):
    #: Where its label is in the passage's body.
    start: int
    end: int
    address: str


class Passage(NamedTuple):
    body: Piece
    #: What must be quoted with it: its defined term, its lead-in, the head of its table, and the fences of its code.
    context: tuple[Piece, ...]
    #: The lines of its headings and its page's marker, for a quotation that does not name them in another way.
    above: tuple[Piece, ...]
    #: In plain text, outermost first.
    headings: tuple[str, ...]
    #: The defined term that it explains, as Markdown, or "".
    term: str
    #: Leads to the term or the nearest heading; "" for the top of the page.
    fragment: str
    #: Passages with the same number follow one another under the same heading or term.
    division: int
    #: A factor for its score. It is under 1 for a table of contents, which names a topic but says nothing on it.
    weight: float
    #: In a PDF, the number of its page, and the one printed there if that differs. A passage lies on one page.
    page: int | None = None
    printed_page: str = ""
    #: Only in an index, whose text has no addresses: its links that lead to a fragment.
    links: tuple[Link, ...] = ()

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return (*self.context, self.body)

    @property
    def own_heading(self) -> str:
        """The term or the nearest heading. One at the top of the page is like a title, and does not count."""
        return self.term or (self.headings[-1] if self.headings and self.fragment else "")

    @property
    def outer_headings(self) -> tuple[str, ...]:
        return self.headings if self.term or not self.fragment else self.headings[:-1]

    def address(self, page_url: str) -> str:
        """The page's address, with a fragment that leads here."""
        fragment = f"page={self.page}" if self.page else quote(self.fragment, safe="/:@!$&'*+,;=")
        url = without_credentials(page_url).partition("#")[0] + hash_route(page_url)
        return f"{url}#{fragment}" if fragment else url


class _Division(NamedTuple):
    """A place from which the text is under other headings than before."""

    start: int
    #: After the heading or term, if the division starts with one.
    text_start: int
    section: Section | None
    term: Span | None = None


def split_page(page: Page) -> list[Passage]:
    """For an index. Links are reduced to their labels, since addresses can take half of an answer."""
    # Finding the code blocks is the slow part. Few hold anything like a link, so it is first assumed that none does.
    links = list(written_links(page.content, 0, len(page.content))) if gives_markdown(page.format) else []
    layout, labels = _without_links(page, links)
    if any(layout.fence_around(label.start) for label in labels):
        links = Layout(page.content).written_links()
        layout, labels = _without_links(page, links)

    def with_links(passage: Passage) -> Passage:
        start, end = passage.body.start, passage.body.end
        own = range(bisect_left(labels, (start,)), bisect_left(labels, (end,)))
        addresses = {labels[number]: address_of(page.content, links[number]) for number in own}
        found = (Link(label.start - start, label.end - start, to) for label, to in addresses.items() if "#" in to)
        return passage._replace(links=tuple(found)) if addresses else passage

    # The links of a table of contents say nothing about their targets.
    passages = with_csv_head(split_text(layout, PASSAGE_CHARS, link_labels=labels), layout, page.format)
    return [with_links(passage) if passage.weight == 1 else passage for passage in passages]


def with_csv_head(passages: list[Passage], layout: Layout, format_name: str) -> list[Passage]:
    """The rows of a CSV text mean little without the names of their columns, so those are quoted with them."""
    if format_name != "csv" or not passages:
        return passages
    head = piece_of(layout, head_of(layout.lines))
    if len(head.text) > _MAX_CONTEXT_CHARS:
        return passages
    return [
        each._replace(context=(head,), body=each.body._replace(is_inside_block=True)) if number else each
        for number, each in enumerate(passages)
    ]


def _without_links(page: Page, links: list[WrittenLink]) -> tuple[Layout, list[Span]]:
    edits = Edits(links)
    layout = Layout(edits.apply(page.content), edits.move(page.positions), markdown=gives_markdown(page.format))
    return layout, [edits.new_span(Span(link.start, link.end)) for link in links]


def split_text(layout: Layout, size: int, budget: int | None = None, link_labels: Sequence[Span] = ()) -> list[Passage]:
    """The whole text as passages of up to `size` characters, or more to keep a code block whole within `budget`."""
    max_fence = min(_WHOLE_FENCE_FACTOR * size, budget // 2) if budget else _WHOLE_FENCE_FACTOR * size
    fragments = (_ids_by_line(layout), _slugs(layout))
    lead_ins, max_context = LeadIns(layout), min(size, budget // 4) if budget else size
    shared_piece = cache(partial(piece_of, layout))

    @cache
    def headings_of(section: Section | None) -> tuple[tuple[Piece, ...], tuple[str, ...]]:
        path = section.path() if section else []
        return tuple(shared_piece(each.heading_span) for each in path), tuple(each.heading.text for each in path)

    passages = []
    divisions = _divisions(layout)
    ends = [*(division.start for division in divisions[1:]), len(layout.text)]
    for (start, text_start, section, term), end in zip(divisions, ends, strict=True):
        # The fragment is the id of the innermost term or heading that has one, or else a slug.
        starts = [term.start if term else 0, *(piece.start for piece in reversed(headings_of(section)[0]))]
        fragment = next((names[each] for names in fragments for each in starts if each and names.get(each)), "")
        on_each_page = _by_page(layout.positions.pages, Span(text_start, end))
        spans = [span for on_page in on_each_page for span in cut(layout, on_page, size, max_fence)]
        # A heading or term with no text of its own can still be the answer.
        if not spans and text_start > start:
            spans, section, term = [Span(start, text_start)], section.parent if section and not term else section, None
        heading_lines, headings = headings_of(section)
        term_line, term_text = ((shared_piece(term),), layout.text[term.start : term.end]) if term else ((), "")
        for span in spans:
            # Without its own marker, a passage would seem to be on the page of the last marker that is shown.
            page = layout.positions.page_at(span.start)
            marker = (shared_piece(page.marker),) if page and page.marker.end > page.marker.start else ()
            body = piece_of(layout, span)
            edges = list(block_edges(layout, span, body.is_inside_block))
            lead_in = lead_ins.of_block_at(span.start)
            # In a small answer, a table's head is worth more than its caption.
            if lead_in and lead_in.start >= text_start and sum(b - a for a, b in (lead_in, *edges)) <= max_context:
                edges.insert(0, lead_in)
            context = (*term_line, *map(shared_piece, edges))
            weight = _weight(layout, span, link_labels)
            above, numbers = heading_lines + marker, (page.number, page.printed) if page else (None, "")
            passages.append(Passage(body, context, above, headings, term_text, fragment, start, weight, *numbers))
    return passages


def _by_page(pages: Sequence[PageStart], span: Span) -> Iterator[Span]:
    """The span's text on each page of a PDF, without the markers."""
    start = span.start
    first, last = (bisect_left(pages, index, key=lambda page: page.marker.start) for index in span) if pages else (0, 0)
    for page in pages[first:last]:
        yield Span(start, page.marker.start)
        start = page.marker.end
    yield Span(start, span.end)


def piece_of(layout: Layout, span: Span) -> Piece:
    space = _SPACE.match(layout.lines, span.end)
    end = space.end() if space else span.end
    is_short = end - span.end <= _MAX_SPACE_CHARS
    text = layout.text[span.start : end] if is_short else layout.text[span.start : span.end] + "\n\n"
    return Piece(span.start, end, text, bool(layout.fence_around(span.start) or layout.table_around(span.start)))


def line_end(lines: str, index: int) -> int:
    """Where the line ends, or is cut if it is too long to repeat."""
    end = lines.find("\n", index, index + _MAX_CONTEXT_CHARS)
    return min(len(lines), index + _MAX_CONTEXT_CHARS) if end < 0 else end


def _divisions(layout: Layout) -> list[_Division]:
    """The text divides at each heading and defined term, and where a section or a definition ends."""
    divisions = {0: _Division(0, 0, None)}
    for section in layout.sections:
        divisions[section.span.start] = _Division(section.span.start, section.heading_end, section)
    for end in {section.end for section in layout.sections} - divisions.keys():
        divisions[end] = _Division(end, end, layout.section_at(end))
    term_starts = []
    # With a blank line put first, each match starts at the index that its term has in the text.
    for match in _DEFINED_TERM.finditer("\n\n" + layout.lines) if layout.markdown else ():
        term, around = Span(match.start(), match.start() + len(match[1])), layout.section_at(match.start())
        if not (around and term.start < around.heading_end) and not layout.fence_around(term.start):
            divisions[term.start] = _Division(term.start, term.end, around, term)
            term_starts.append(term.start)

    # The text after a definition is not under its term, but under the term or the heading around it.
    enclosing: list[Span] = []
    for definition in layout.positions.terms:
        if bisect_left(term_starts, definition.start) == bisect_left(term_starts, definition.end):
            continue
        while enclosing and enclosing[-1].end <= definition.start:
            enclosing.pop()
        outer = next((each for each in reversed(enclosing) if each.end > definition.end), None)
        end, outer_term = definition.end, divisions[outer.start].term if outer else None
        divisions.setdefault(end, _Division(end, end, layout.section_at(end), outer_term))
        if definition.start in divisions:
            enclosing.append(definition)
    return [divisions[start] for start in sorted(divisions)]


def cut(layout: Layout, span: Span, size: int, max_fence: int = 0) -> Iterator[Span]:
    """Parts of up to `size` characters, or of up to `max_fence` where that keeps a code block whole."""
    end = span.start
    while True:
        blank = _BLANK_LINES.match(layout.lines, end)
        start = blank.end() if blank else end
        if start >= span.end:
            return
        layout.deadline.check()
        end = span.end if span.end - start <= size else end_of_part(layout, start, size)
        fence = layout.fence_around(end)
        if fence and fence.end - start <= max_fence:
            end = fence.end
        if text := layout.lines[start:end].rstrip():
            yield Span(start, start + len(text))


def block_edges(layout: Layout, span: Span, starts_inside: bool) -> Iterator[Span]:
    """The fence lines or the header row that a piece of a code block or of a table needs to stay valid."""
    lines = layout.lines
    if starts_inside and (fence := layout.fence_around(span.start)):
        yield Span(fence.start, line_end(lines, fence.start))
    elif starts_inside and (table := layout.table_around(span.start)):
        yield Span(table.start, line_end(lines, line_end(lines, table.start) + 1))
    if fence := layout.fence_around(span.end):
        earliest = max(fence.start, fence.end - _MAX_CONTEXT_CHARS)
        yield Span(max(lines.rfind("\n", earliest, fence.end) + 1, earliest), fence.end)


def _weight(layout: Layout, span: Span, link_labels: Sequence[Span]) -> float:
    if len(_CONTENTS_LINE.findall(layout.lines, span.start, span.end)) >= _MIN_CONTENTS_LINES:
        return _PRINTED_CONTENTS_WEIGHT
    labels = link_labels[bisect_left(link_labels, (span.start,)) : bisect_left(link_labels, (span.end,))]
    link_chars = sum(end - start for start, end in labels)
    return _LINKED_CONTENTS_WEIGHT if link_chars > _MAX_LINK_SHARE * (span.end - span.start) else 1.0


def _slugs(layout: Layout) -> dict[int, str]:
    """For each heading's start, the fragment that site generators make of its text, and that `fetch` understands."""
    slugs = {}
    uses: Counter[str] = Counter()
    for heading in layout.headings:
        slug = _NOT_IN_SLUG.sub("", heading.text.lower()).replace(" ", "-")
        slugs[heading.start_index] = f"{slug}-{uses[slug]}" if uses[slug] else slug
        uses[slug] += 1
    return slugs


def _ids_by_line(layout: Layout) -> dict[int, str]:
    """For the start of each line that has ids, the first of them that an author chose."""
    ids = sorted(layout.positions.ids.items(), key=lambda item: bool(_GENERATED_ID.match(item[0])))
    return {layout.lines.rfind("\n", 0, index) + 1: name for name, index in reversed(ids)}
