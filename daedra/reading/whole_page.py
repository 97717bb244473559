"""All that a visitor sees of a page, for `find` and `query`. It is converted only when one of them needs it."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace

from ..excerpts.view import WholePage
from ..formats.extraction import extract_page
from ..models.page import LoadedPage, Page
from ..models.source import RawPage
from ..runtime.cache import Cache
from ..runtime.deadline import Deadline
from ..text.words import fold


def whole_page_of(
    loaded: LoadedPage,
    deadline: Deadline,
    cache: Cache,
    seconds: float,
    read_whole: Callable[[Page], Page | None] | None = None,
) -> WholePage:
    """`seconds` is how long the conversion may be cached. `read_whole` is asked if the page came without its HTML."""
    source = loaded.html
    if source is None:
        return lambda terms: read_whole(loaded.page) if read_whole else None
    convert = cache.cached(lambda page: 0 if loaded.no_store else seconds)(_convert)

    def whole_page(terms: Collection[str]) -> Page | None:
        key = (hashlib.sha256(source.body).digest(), *source[1:])
        if terms and not cache.get(_convert, key):
            markup = fold(html.unescape(source.body.decode(loaded.page.encoding or "utf-8", "replace")))
            if not any(term in markup for term in terms):
                return None
        return convert(key, deadline, source)

    return whole_page


def _convert(_key: Hashable, deadline: Deadline, source: RawPage) -> Page:
    options = replace(source.options, full=True)
    return extract_page(
        source.body, content_type=source.content_type, url=source.url, options=options, deadline=deadline
    )
