"""One page or several as a tool's reply, within the byte limit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..client import Client
from ..errors import DaedraError, InvalidInputError
from ..excerpts.view import View, shortened_part
from ..models.page import Page, Part
from ..text.fitting import byte_length, cut, fit, share
from ..text.printable import printable_line, short_line
from ..text.urls import without_credentials
from .framing import header_lines, one_text, several_texts
from .sources import read_page, read_pages
from .tool import error_text

# A header that would take more than this part of the reply loses its outline, then the ends of its title and author.
_MAX_HEADER_FRACTION = 0.25
_SHORTENED_FIELD_LENGTH = 80
# With less room, a page of a batch would be little more than its header.
_MIN_BYTES_PER_PAGE = 750
# What a page of a batch needs for the line before it, and for its share of the reply's own header.
_FRAMING_BYTES = 100


def page_reply(client: Client, url: str, arguments: dict[str, Any], max_bytes: int) -> str:
    page = read_page(client, url, arguments)

    def render(max_length: int) -> str:
        return _page_with_short_header(_shortened(page, max_length, client, url, arguments), arguments, max_bytes)

    return fit(render, len(page.content), max_bytes, byte_length)


def _shortened(page: Page, max_length: int, client: Client, url: str, arguments: dict[str, Any]) -> Page:
    if max_length < len(page.content) and "query" in arguments and not page.partial:
        # The passages are in the page's order, so cutting their end could lose the best one. Choose fewer instead.
        fewer: dict[str, Any] = arguments | {"max_length": max_length}
        page = read_page(client, url, fewer)
    return shortened_part(page, max_length)


def batch_reply(client: Client, urls: Sequence[str], arguments: dict[str, Any], max_bytes: int) -> str:
    """Short pages are whole, and the others share the rest. It is an error only if no page could be read."""
    if arguments.pop("start_index", 0):
        raise InvalidInputError("start_index continues one page, so give it with a single url")
    view = View(max_length=arguments.pop("max_length"))
    room_for = max_bytes // _MIN_BYTES_PER_PAGE
    urls, left_out = urls[:room_for], urls[room_for:]
    if "query" in arguments:
        # The passages are chosen while each page is read, since only then is the rest of the page at hand.
        arguments["max_length"] = max(1, min(view.max_length or 1, max_bytes) // len(urls))
    outcomes = list(read_pages(client, urls, arguments))
    lengths = [len(outcome.content) if isinstance(outcome, Page) else 0 for outcome in outcomes]

    header = []
    if left_out:
        header.append(
            f"Note: Only the first {len(urls)} urls fit in a reply. Call again for the other {len(left_out)}."
        )

    def render(max_length: int) -> str:
        shares = share(lengths, [1] * len(urls), max_length)
        texts = []
        for url, outcome, length in zip(urls, outcomes, shares, strict=True):
            if isinstance(outcome, Page):
                excerpt = _shortened(outcome, max(1, length), client, url, arguments)
                texts.append(_page_with_short_header(excerpt, arguments, max_bytes // len(urls)))
            else:
                failure = f"URL: {short_line(without_credentials(url), 200)}\n{printable_line(error_text(outcome))}"
                texts.append(cut(failure, max_bytes // len(urls) - _FRAMING_BYTES, notice="…"))
        return several_texts(header, "page", texts)

    text = fit(render, min(view.max_length or 1, sum(lengths)), max_bytes, byte_length)
    if all(isinstance(outcome, DaedraError) for outcome in outcomes):
        raise DaedraError(f"none of the pages could be read.\n\n{text}")
    return text


def _page_with_short_header(page: Page, arguments: dict[str, Any], max_bytes: int) -> str:
    show_via = arguments["fallback"] or page.via != "local"

    def has_long_header(page: Page) -> bool:
        return byte_length(_page_text(replace(page, content=""), show_via=show_via)) > max_bytes * _MAX_HEADER_FRACTION

    if page.part and has_long_header(page):
        page = replace(page, part=replace(page.part, outline=(), bookmarks=()))
    if has_long_header(page):
        title, author = (short_line(text or "", _SHORTENED_FIELD_LENGTH) for text in (page.title, page.author))
        page = replace(page, title=title, author=author)
    return _page_text(page, show_via=show_via)


def _page_text(page: Page, *, show_via: bool) -> str:
    """A page as a model reads it: a short header, a rule, and then exactly its Markdown."""
    facts = [
        ("Title", page.title),
        ("URL", page.url),
        ("Author", page.author),
        ("Published", page.published),
        ("Read by", page.via if show_via else None),
        *(("Note", note) for note in page.notes),
    ]
    lines = header_lines(facts)
    if page.part:
        lines += _paging(page.part, partial=page.partial)
    return one_text(lines, page.content)


def _paging(part: Part, *, partial: bool) -> Iterator[str]:
    total = f"the {part.total_length} read so far" if partial else part.total_length
    if part.next_index is None:
        if part.start_index:
            yield f"Last part: characters {part.start_index} to {part.total_length} of {total}."
        return
    yield (
        f"Part: characters {part.start_index} to {part.next_index} of {total}. "
        f"For the next, keep the other arguments and pass start_index={part.next_index}; "
        "or narrow with section, query or find."
    )
    if part.outline:
        yield "Outline, with where each heading starts:"
        top_level = min(heading.level for heading in part.outline)
        for heading in part.outline:
            yield f"{'  ' * (heading.level - top_level)}- {printable_line(heading.text)} ({heading.start_index})"
    if part.bookmarks:
        yield "Further on, to be read with section or pages:"
        top_level = min(bookmark.level for bookmark in part.bookmarks)
        for bookmark in part.bookmarks:
            yield f"{'  ' * (bookmark.level - top_level)}- {printable_line(bookmark.title)} (page {bookmark.page})"
