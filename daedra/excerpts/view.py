"""Narrowing a page that has been read: to a section, to what `query` or `find` asks for, and to one part."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from ..errors import CancelledError, DaedraError, DeadlineError, InvalidInputError
from ..formats.json import OUTLINE_NOTE
from ..formats.registry import gives_markdown
from ..markdown.inline_reader import count_words, links_within
from ..markdown.outline import Layout, shortened
from ..models.page import Page, Part
from ..models.positions import Edits, Positions, Span, page_name
from ..models.source import Remainder
from ..runtime.arguments import texts
from ..runtime.deadline import Deadline
from .answer import MIN_DEFAULT_BUDGET, answer
from .bookmarks import bookmarks_ahead
from .find import Places, find_places
from .paging import end_of_part
from .passages.question import MAX_PHRASINGS, Question
from .sections import find_fragment, find_section

#: Gives all that a visitor sees of a page, or None if there is no more. If it is given terms, it may also give None
#: when the page has none of them, which is much quicker to find out.
WholePage = Callable[[Collection[str]], Page | None]

MAX_ARGUMENT_CHARS = 2000
# By default a query gets a tenth of the text, but no more than a model wants at once.
_MAX_DEFAULT_BUDGET = 10_000
_MAX_PAGES_NAMED = 20
_MIN_QUOTATION_WORDS = 3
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
    #: Exact words, in place of `query`.
    find: str | None = None

    @property
    def is_search(self) -> bool:
        return bool(self.query or self.find)

    def __post_init__(self) -> None:
        for name in ("section", "query", "find"):
            text = getattr(self, name)
            if text is not None and (not isinstance(text, str) or len(text) > MAX_ARGUMENT_CHARS):
                raise InvalidInputError(f"{name} must be a text of at most {MAX_ARGUMENT_CHARS:,} characters")
            object.__setattr__(self, name, (text or "").strip() or None)
        object.__setattr__(self, "phrasings", texts("phrasings", self.phrasings, MAX_PHRASINGS, MAX_ARGUMENT_CHARS))
        if self.query and self.find:
            raise InvalidInputError(
                "give either query, for the best passages, or find, for every place with exact words"
            )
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
    whole_page: WholePage | None = None,
) -> Page:
    """Reduce a whole page to what `view` asks for. If it names no section, the URL's `fragment` is used as one.

    `remainder` is what is still to be converted of a partial page. `whole_page` widens `query` and `find`.
    Raises InvalidInputError for an unknown section, or a `start_index` past the end.
    """
    if view == View() and not fragment:
        return page
    if page.partial:
        deadline = None  # It has passed already, and what was read by then is still to be shown.
    notes = list(page.notes)
    links = list(page.links)

    def layout_of(source: Page) -> Layout:
        return Layout(source.content, source.positions, markdown=gives_markdown(source.format), deadline=deadline)

    def as_shown(layout: Layout) -> Layout:
        return layout.without_links() if not view.links and layout.markdown else layout

    def whole_text(terms: Collection[str]) -> Layout | None:
        whole = _whole_or_none(whole_page, terms, notes) if whole_page else None
        if whole is None:
            return None
        links.extend(whole.links)
        return as_shown(layout_of(whole))

    layout = layout_of(page)
    found = find_fragment(layout, fragment) if fragment and not view.section else None
    if view.section:
        found = find_section(layout, view.section)
    section = found.span if found else None
    notes += [found.note] if found else []
    # More may follow the text of a document that is converted only in part.
    is_open_ended = bool(remainder) and not view.is_search and (not section or section.end == len(layout.text))
    layout = as_shown(_section_layout(layout, section) if section else layout)
    if view.find:
        # The main text may have what the whole page lacks, such as text from its embedded data.
        texts = filter(None, (None if section else whole_text(()), layout))
        places = max((find_places(text, view.find, page.format) for text in texts), key=lambda each: each.matches)
        # Any note but an outline, or that on the section, may say that something was not read.
        is_certain = not page.partial and sum(not note.startswith(OUTLINE_NOTE) for note in notes) == bool(found)
        scope = "this section" if section else "the text" if is_certain else "the text that was read"
        notes.append(_found_note(view.find, places, scope))
        if page.partial:
            notes.append("Only a part of the document was read, so the rest may have more.")
        layout, page = (
            Layout(places.text, places.positions, markdown=layout.markdown),
            replace(page, matches=places.matches),
        )
    elif view.query:
        budget = view.max_length or min(max(len(layout.text) // 10, MIN_DEFAULT_BUDGET), _MAX_DEFAULT_BUDGET)
        question = Question(view.query, view.phrasings)
        layout, answer_notes = answer(layout, question, budget, page.format, None if section else whole_text)
        notes += answer_notes
    content, part = _part(layout, view, is_open_ended=is_open_ended)
    if part and remainder and not section:
        part = replace(part, bookmarks=bookmarks_ahead(remainder))

    if content != page.content:
        start = part.start_index if part else 0
        positions = layout.positions.within(Span(start, start + len(content)))
        if positions.pages and (part or section or view.is_search):
            notes.append(_pages_note(positions, is_continuous=not view.is_search or start > 0))
        page = replace(
            page,
            content=content,
            word_count=count_words(content, deadline),
            links=links_within(content, tuple(dict.fromkeys(links)), page.url),
            positions=positions,
        )
    return replace(page, notes=tuple(notes), part=part)


def shortened_part(page: Page, max_length: int) -> Page:
    """An excerpt cut to `max_length`, with a `part` that still counts from the start of the whole text."""
    if len(page.content) <= max_length:
        return page
    shorter = narrow(page, View(max_length=max_length))
    # An excerpt has said already on which page it starts.
    shorter = replace(shorter, notes=tuple(dict.fromkeys(shorter.notes)))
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


def _whole_or_none(whole_page: WholePage, terms: Collection[str], notes: list[str]) -> Page | None:
    """The main text is still worth searching if the rest cannot be had."""
    try:
        return whole_page(terms)
    except CancelledError:
        raise
    except DaedraError as error:
        notes.append(f"Only the main text was searched, because the rest of the page could not be read: {error}.")
        return None


def _found_note(wanted: str, places: Places, scope: str) -> str:
    count = {0: "does not occur", 1: "occurs once"}.get(places.matches, f"occurs {places.matches:,} times")
    sentences = [f'"{shortened(wanted)}" {count} in {scope}.']
    if places.matches:
        sentences.append("Only the places that have it are shown.")
    elif len(wanted.split()) >= _MIN_QUOTATION_WORDS:
        sentences.append("The words may stand apart, or others be used; to see, give it as query.")
    return " ".join([*sentences, places.note]).rstrip()


def _pages_note(positions: Positions, *, is_continuous: bool) -> str:
    """Where an excerpt of a PDF is from. A piece that is quoted only for its heading has no marker, and is left out."""
    if is_continuous:
        return f"This text starts on page {page_name(positions.pages[0].number, positions.pages[0].printed)}."
    pages = [page for page in positions.pages if page.marker.end > page.marker.start] or positions.pages
    names = ", ".join(page_name(page.number, page.printed) for page in pages[:_MAX_PAGES_NAMED])
    more = f" and {len(pages) - _MAX_PAGES_NAMED:,} more" if len(pages) > _MAX_PAGES_NAMED else ""
    return f"This text is from page{'s' if len(pages) > 1 else ''} {names}{more}."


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
