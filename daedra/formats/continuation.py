"""Converting more of a document whose conversion stopped before its end."""

from __future__ import annotations

from dataclasses import replace

from ..markdown.inline_reader import count_words
from ..models.page import LoadedPage, Page
from ..models.source import Conversion, Remainder, Source
from ..runtime.deadline import Deadline
from .extraction import make_page, translating_errors, without_hidden_text, without_surrogates
from .registry import FORMATS


def continued(loaded: LoadedPage, deadline: Deadline, enough_chars: int | None) -> LoadedPage:
    """The page with more text at its end. The text that it had does not change."""
    page, remainder, no_store = loaded
    assert remainder
    options = replace(remainder.source.options, enough_chars=enough_chars)
    more = without_hidden_text(_convert(page.format, replace(remainder.source, deadline=deadline, options=options)))
    longer = replace(
        page,
        content=page.content + without_surrogates(more.content),
        positions=page.positions.followed_by(more.positions, len(page.content)),
        word_count=page.word_count + count_words(more.content),
        links=tuple(dict.fromkeys((*page.links, *map(without_surrogates, more.links)))),
        notes=_with_notes_of(more, page, remainder),
        partial=more.partial,
    )
    return LoadedPage(longer, more.remainder, no_store)


def other_pages(loaded: LoadedPage, pages: str, deadline: Deadline, enough_chars: int | None) -> LoadedPage:
    """A range of the same PDF."""
    page, remainder, no_store = loaded
    assert remainder
    options = replace(remainder.source.options, pages=pages, enough_chars=enough_chars)
    conversion = _convert(page.format, replace(remainder.source, deadline=deadline, options=options, checkpoint=None))
    made = make_page(conversion, format=page.format, url=page.url)
    notes = _with_notes_of(conversion, page, remainder)
    return LoadedPage(replace(made, title=page.title, notes=notes, via=page.via), conversion.remainder, no_store)


def _convert(format_name: str, source: Source) -> Conversion:
    with translating_errors(FORMATS[format_name].label):
        return FORMATS[format_name].convert(source)


def _with_notes_of(conversion: Conversion, page: Page, remainder: Remainder) -> tuple[str, ...]:
    """The notes on how the page was obtained stay. Those of its conversion are replaced."""
    outdated = set(map(without_surrogates, remainder.notes))
    kept = (note for note in page.notes if note not in outdated)
    return tuple(dict.fromkeys((*kept, *map(without_surrogates, conversion.notes))))
