"""Narrowing a page that has been read: to a section, to the passages for a query, and to one part."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import DeadlineError, InvalidInputError
from ..formats.registry import gives_markdown
from ..markdown.inline_reader import count_words, links_within
from ..markdown.outline import Layout, shortened
from ..models.page import Page, Part
from ..models.positions import Edits, Span
from ..models.source import Remainder
from ..runtime.arguments import texts
from ..runtime.deadline import Deadline
from .bookmarks import bookmarks_ahead
from .paging import end_of_part
from .passages import passages_of
from .passages.question import MAX_PHRASINGS, Question
from .passages.quote import GAP
from .sections import find_fragment, find_section

MAX_ARGUMENT_CHARS = 2000
# By default a query gets a tenth of the text, but enough for an answer and no more than a model wants at once.
_MIN_DEFAULT_BUDGET = 1500
_MAX_DEFAULT_BUDGET = 10_000
_INDENT = re.compile(r"^ *(?=\S)", re.M)


@dataclass(frozen=True)
class View:
    """What to show of a page. Each field applies to the result of the one before. Blank text counts as not given."""

    section: str | None = None
    query: str | None = None
    #: Other wordings of `query`.
    phrasings: Sequence[str] = ()
    start_index: int | None = None
    max_length: int | None = None
    #: False leaves out where links lead. It applies before `query`.
    links: bool = True

    def __post_init__(self) -> None:
        for name in ("section", "query"):
            text = getattr(self, name)
            if text is not None and (not isinstance(text, str) or len(text) > MAX_ARGUMENT_CHARS):
                raise InvalidInputError(f"{name} must be a text of at most {MAX_ARGUMENT_CHARS:,} characters")
            object.__setattr__(self, name, (text or "").strip() or None)
        object.__setattr__(self, "phrasings", texts("phrasings", self.phrasings, MAX_PHRASINGS, MAX_ARGUMENT_CHARS))
        if self.phrasings and not self.query:
            raise InvalidInputError("phrasings are other wordings of a query, so give query too")
        for name, minimum in (("start_index", 0), ("max_length", 1)):
            number = getattr(self, name)
            if number is not None and (type(number) is not int or number < minimum):
                raise InvalidInputError(f"{name} must be a whole number of at least {minimum}, not {number!r}")


def narrow(
    page: Page,
    view: View,
    *,
    fragment: str | None = None,
    deadline: Deadline | None = None,
    remainder: Remainder | None = None,
) -> Page:
    """Reduce a whole page to what `view` asks for. If it names no section, the URL's `fragment` is used as one.

    `remainder` is what is still to be converted of a partial page.
    Raises InvalidInputError for an unknown section, or a `start_index` past the end.
    """
    if view == View() and not fragment:
        return page
    markdown = gives_markdown(page.format)
    if page.partial:
        deadline = None  # It has passed already, and what was read by then is still to be shown.
    layout = Layout(page.content, page.positions, markdown=markdown, deadline=deadline)

    found = find_fragment(layout, fragment) if fragment and not view.section else None
    if view.section:
        found = find_section(layout, view.section)
    section = found.span if found else None
    notes = [*page.notes, found.note] if found else list(page.notes)
    # More may follow the text of a document that is converted only in part.
    is_open_ended = bool(remainder) and not view.query and (not section or section.end == len(layout.text))
    if section:
        layout = _section_layout(layout, section)
    if not view.links and markdown:
        layout = layout.without_links()
    if view.query:
        budget = view.max_length or min(max(len(layout.text) // 10, _MIN_DEFAULT_BUDGET), _MAX_DEFAULT_BUDGET)
        layout, note = _answer(layout, view.query, view.phrasings, budget, page.format)
        notes.append(note)
    content, part = _part(layout, view, is_open_ended=is_open_ended)
    if part and remainder and not section:
        part = replace(part, bookmarks=bookmarks_ahead(remainder))

    if content != page.content:
        links = links_within(content, page.links, page.url)
        start = part.start_index if part else 0
        positions = layout.positions.within(Span(start, start + len(content)))
        page = replace(
            page, content=content, word_count=count_words(content, deadline), links=links, positions=positions
        )
    return replace(page, notes=tuple(notes), part=part)


def shortened_part(page: Page, max_length: int) -> Page:
    """An excerpt cut to `max_length`, with a `part` that still counts from the start of the whole text."""
    if len(page.content) <= max_length:
        return page
    shorter = narrow(page, View(max_length=max_length))
    if page.part is None:
        return shorter
    return replace(shorter, part=replace(page.part, next_index=page.part.start_index + len(shorter.content)))


def _section_layout(layout: Layout, span: Span) -> Layout:
    """Without the indentation that all lines share, which would make a section from a nested list read as code."""
    text = layout.text[span.start : span.end].rstrip()
    positions = layout.positions.within(Span(span.start, span.start + len(text)))
    indent = min(map(len, _INDENT.findall(text)), default=0) if layout.markdown else 0
    edits = Edits((*match.span(), "") for match in (re.finditer(rf"(?m)^ {{{indent}}}", text) if indent else ()))
    return Layout(edits.apply(text), edits.move(positions), markdown=layout.markdown, deadline=layout.deadline)


def _answer(layout: Layout, query: str, phrasings: Sequence[str], budget: int, format_name: str) -> tuple[Layout, str]:
    """The text to show for a query, and a note on what it is."""
    total = f"{len(layout.text):,} characters"
    text, positions = passages_of(layout, Question(query, phrasings), budget, with_first_line=format_name == "csv")
    note = f'Only the passages that best match "{shortened(query)}" are shown, of {total}; {GAP} is a gap.'
    if not text:
        end = end_of_part(layout, 0, min(budget, _MIN_DEFAULT_BUDGET))
        text, positions = layout.text[:end], layout.positions.within(Span(0, end))
        note = f'Nothing matches "{shortened(query)}", so the text is shown from its start, of {total}.'
    return Layout(text, positions, markdown=layout.markdown), note


def _part(layout: Layout, view: View, *, is_open_ended: bool) -> tuple[str, Part | None]:
    if view.start_index is None and view.max_length is None:
        return layout.text, None
    start, total = view.start_index or 0, len(layout.text)
    if is_open_ended and start >= total:
        raise DeadlineError(
            f"timed out with {total} characters of the document converted, before start_index {start}; "
            "repeat the call with the same client to carry on, or give a longer timeout or, for a PDF, pages"
        )
    if start and start >= total:
        raise InvalidInputError(f"start_index {start} is past the end: the text has {total} characters")
    end = end_of_part(layout, start, view.max_length or total)
    next_index = end if end < total or is_open_ended else None
    part = Part(start_index=start, next_index=next_index, total_length=total, outline=layout.outline(start))
    return layout.text[start:end], part
