"""One page or several as a tool's reply, within the byte limit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..client import Client
from ..errors import DaedraError, InvalidInputError
from ..excerpts.sharing import share
from ..excerpts.view import View, narrow, shortened_part
from ..models.page import Page
from ..text.printable import short_line
from ..text.urls import without_credentials
from .page_text import error_text, page_text
from .size import byte_length, cut, shrink_to_fit
from .tools.visit_page import DEFAULT_MAX_LENGTH

_BETWEEN_PAGES = "\n\n======== Page {number} of {count} ========\n"
# A header that would take more than this part of the reply loses its outline, then the ends of its title and author.
_MAX_HEADER_FRACTION = 0.25
_SHORTENED_FIELD_LENGTH = 80
# With less room, a page of a batch would be little more than its header.
_MIN_BYTES_PER_PAGE = 750


def page_reply(client: Client, url: str, arguments: dict[str, Any], max_bytes: int) -> str:
    # With a query, the library chooses a length that suits the passages.
    if "query" not in arguments:
        arguments.setdefault("max_length", DEFAULT_MAX_LENGTH)
    page = client.fetch(url, **arguments)

    def render(max_length: int) -> str:
        return _text(shortened_part(page, max_length), arguments, max_bytes)

    size = byte_length(render(len(page.content)))
    if size > max_bytes and "query" in arguments and not page.partial:
        # The passages are in the page's order, so cutting their end could lose the best one. Choose fewer instead.
        fitting_length = max(1, int(len(page.content) * max_bytes / size * 0.9))
        arguments["max_length"] = fitting_length
        page = client.fetch(url, **arguments)
    return shrink_to_fit(render, len(page.content), max_bytes)


def batch_reply(client: Client, urls: Sequence[str], arguments: dict[str, Any], max_bytes: int) -> str:
    """Short pages are whole, and the others share the rest. It is an error only if no page could be read."""
    if arguments.pop("start_index", 0):
        raise InvalidInputError("start_index continues one page, so give it with a single url")
    view = View(query=arguments.pop("query", None), max_length=arguments.pop("max_length", DEFAULT_MAX_LENGTH))
    room_for = max_bytes // _MIN_BYTES_PER_PAGE
    urls, left_out = urls[:room_for], urls[room_for:]
    outcomes = list(client.fetch_many(urls, concurrency=len(urls), **arguments))
    lengths = [len(outcome.content) if isinstance(outcome, Page) else 0 for outcome in outcomes]

    def render(max_length: int) -> str:
        shares = share(lengths, [1] * len(urls), max_length)
        pieces = []
        if left_out:
            pieces.append(
                f"Note: Only the first {len(urls)} urls fit in a reply. Call again for the other {len(left_out)}."
            )
        for number, (url, outcome, length) in enumerate(zip(urls, outcomes, shares, strict=True), 1):
            pieces.append(_BETWEEN_PAGES.format(number=number, count=len(urls)))
            if isinstance(outcome, Page):
                excerpt = narrow(outcome, replace(view, max_length=max(1, length)))
                pieces.append(_text(excerpt, arguments, max_bytes // len(urls)))
            else:
                failure = f"URL: {short_line(without_credentials(url), 200)}\n{error_text(outcome)}"
                pieces.append(cut(failure, max_bytes // len(urls) - len(_BETWEEN_PAGES) * 2, notice="…"))
        return "".join(pieces).lstrip()

    text = shrink_to_fit(render, min(view.max_length or 1, sum(lengths)), max_bytes)
    if all(isinstance(outcome, DaedraError) for outcome in outcomes):
        raise DaedraError(f"none of the pages could be read.\n\n{text}")
    return text


def _text(page: Page, arguments: dict[str, Any], max_bytes: int) -> str:
    show_via = arguments["fallback"] or page.via != "local"

    def has_long_header(page: Page) -> bool:
        return byte_length(page_text(replace(page, content=""), show_via=show_via)) > max_bytes * _MAX_HEADER_FRACTION

    if page.part and has_long_header(page):
        page = replace(page, part=replace(page.part, outline=(), bookmarks=()))
    if has_long_header(page):
        title, author = (short_line(text or "", _SHORTENED_FIELD_LENGTH) for text in (page.title, page.author))
        page = replace(page, title=title, author=author)
    return page_text(page, show_via=show_via)
