"""Serving a page in parts that join, also when the ordinary cache may not hold it.

That goes for a page that the site forbids storing, and for a long document of which only the start is converted. Such
a document is converted further when a caller needs more of it. Its text only grows, so every index stays valid.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace

from ..errors import DeadlineError, InvalidInputError
from ..excerpts.bookmarks import BookmarkedPages, find_bookmarked_pages
from ..excerpts.view import View, WholePage, narrow
from ..formats.extraction import continued, other_pages
from ..models.page import LoadedPage, Page, Part
from ..runtime.cache import Cache
from ..runtime.deadline import Deadline
from .whole_page import whole_page_of

#: Gets the page, given how many characters would be enough, or None if all are wanted.
LoadPage = Callable[[int | None], LoadedPage]

# How long a page waits for the request for its next part: one that must not be stored, and a long document.
_NO_STORE_SECONDS = 120.0
_DOCUMENT_SECONDS = 1800.0
# A call that has used more than this share of its time does not open the document again.
_MAX_USED_SHARE = 0.5

_HOW_TO_GO_ON = (
    "Only the start of the document is converted so far. "
    "The same client carries on from there when start_index reaches that point, or when a call needs all the text."
)
_CONVERTED_ANEW = "The earlier parts were not kept, so this one may not start exactly where the last one ended."


class PartServer:
    """Thread-safe. A page is named by a key that holds every choice which can change it."""

    def __init__(self, cache: Cache, cache_seconds: Callable[[Page], float]) -> None:
        self._cache = cache
        self._cache_seconds = cache_seconds
        # Calls that need the same text share one conversion. Two would stop at different pages, and not join.
        self._continue_once = cache.cached(lambda loaded: 0)(self._continue)

    def excerpt(
        self,
        key: Hashable,
        load: LoadPage,
        view: View,
        deadline: Deadline,
        fragment_of: Callable[[Page], str] | None = None,
        read_whole: Callable[[Page], Page | None] | None = None,
    ) -> Page:
        """`read_whole` gives all the text of a page that was kept without its HTML; None if it has all already."""
        seconds = deadline.remaining()
        loaded = self._kept(key) if view.start_index or self._is_fresh(key) else None
        is_new = loaded is None
        if loaded is None:
            loaded = load(_enough_chars(view))
            self._start_keeping(key, loaded)
        fragment = fragment_of(loaded.page) if fragment_of else ""
        if loaded.remainder and view.section:
            found = find_bookmarked_pages(loaded.remainder.bookmarks, view.section)
            if found:
                self._keep(key, loaded)
                return self._bookmarked_section(key, loaded, found, view, deadline)

        excerpt = _excerpt_if_complete(loaded, view, fragment) if loaded.remainder else None
        can_keep = not loaded.remainder or self._kept(key) is not None
        if loaded.remainder and not (excerpt and can_keep) and deadline.remaining() > _MAX_USED_SHARE * seconds:
            # If no more can be converted in time, what there is may still answer the call.
            with suppress(DeadlineError):
                enough = _enough_chars(view) if can_keep and not view.section else None
                call = (key, loaded.remainder.notes, len(loaded.page.content))
                loaded = self._continue_once(call, deadline, key, loaded, enough)
            excerpt = None
        if loaded.remainder and self._kept(key) is None:
            # With the cache off or too small, the next call could not carry on.
            loaded, excerpt = loaded._replace(remainder=None), None
        whole_page = whole_page_of(loaded, deadline, self._cache, self._cache_seconds(loaded.page), read_whole)
        excerpt = excerpt or _narrow(loaded, view, fragment, deadline, whole_page, was_kept=not is_new)

        has_next_part = excerpt.part is not None and excerpt.part.next_index is not None
        if loaded.no_store and not (has_next_part or loaded.remainder):
            self._cache.forget(PartServer._kept, key)
        elif loaded.no_store or not is_new or (loaded.page.partial and has_next_part):
            self._keep(key, loaded)
        notes = [_HOW_TO_GO_ON] if loaded.remainder else []
        if is_new and view.start_index and loaded.page.partial:
            notes.append(_CONVERTED_ANEW)
        return replace(excerpt, notes=(*excerpt.notes, *notes))

    def _bookmarked_section(
        self, key: Hashable, loaded: LoadedPage, found: BookmarkedPages, view: View, deadline: Deadline
    ) -> Page:
        """Convert only the section's pages, as a document of their own."""
        section_key = (key, loaded.page.timestamp, found.pages)

        def load(enough_chars: int | None) -> LoadedPage:
            return self._kept(section_key) or other_pages(loaded, found.pages, deadline, enough_chars)

        pages = load(_enough_chars(replace(view, section=None)))
        self._keep(section_key, pages)
        try:
            narrow(pages.page, View(section=found.title))
        except InvalidInputError:
            # The pages do not show the bookmark's title as a heading, so they are given whole.
            return self.excerpt(section_key, lambda _: pages, replace(view, section=None), deadline)
        return self.excerpt(section_key, lambda _: pages, replace(view, section=found.title), deadline)

    def _continue(
        self, _call: Hashable, deadline: Deadline, key: Hashable, loaded: LoadedPage, enough: int | None
    ) -> LoadedPage:
        kept = self._kept(key)
        if kept and len(kept.page.content) > len(loaded.page.content):
            return kept
        missing = None if enough is None else max(enough - len(loaded.page.content), 0)
        loaded = continued(loaded, deadline, missing)
        self._keep(key, loaded)
        return loaded

    def _start_keeping(self, key: Hashable, loaded: LoadedPage) -> None:
        kept = self._kept(key)
        if kept and kept.page.timestamp == loaded.page.timestamp and kept.page.content.startswith(loaded.page.content):
            # Another call shared this conversion, and may have carried it on already.
            return
        self._cache.forget(PartServer._kept, key)
        if loaded.remainder:
            self._keep(key, loaded)
            self._cache.put(PartServer._is_fresh, key, True, 0 if loaded.no_store else self._cache_seconds(loaded.page))

    def _keep(self, key: Hashable, loaded: LoadedPage) -> None:
        kept = self._kept(key)
        if kept and len(kept.page.content) > len(loaded.page.content):
            # Another call has got further in the meantime.
            loaded = kept
        seconds = self._cache_seconds(loaded.page)
        if loaded.no_store:
            seconds = min(seconds, _NO_STORE_SECONDS)
        elif seconds:
            seconds = max(seconds, _DOCUMENT_SECONDS)
        self._cache.put(PartServer._kept, key, loaded, seconds)

    def _kept(self, key: Hashable) -> LoadedPage | None:
        loaded: LoadedPage | None = self._cache.get(PartServer._kept, key)
        return loaded

    def _is_fresh(self, key: Hashable) -> bool:
        """A call that starts from the beginning gets no older a page than the ordinary cache would give it."""
        return bool(self._cache.get(PartServer._is_fresh, key))


def _enough_chars(view: View) -> int | None:
    if view.section:
        # The bookmarks may tell where it is.
        return 0
    if view.is_search or view.max_length is None:
        return None
    return (view.start_index or 0) + view.max_length


def _excerpt_if_complete(loaded: LoadedPage, view: View, fragment: str) -> Page | None:
    """None if more of the document could change the excerpt."""
    try:
        excerpt = narrow(loaded.page, view, remainder=loaded.remainder, fragment=fragment)
    except (InvalidInputError, DeadlineError):
        return None
    if view.is_search:
        # More text would change the passages, and so where the later parts of the answer start.
        return excerpt if view.start_index else None
    return excerpt if excerpt.part and excerpt.part.next_index != excerpt.part.total_length else None


def _narrow(
    loaded: LoadedPage, view: View, fragment: str, deadline: Deadline, whole_page: WholePage, *, was_kept: bool
) -> Page:
    end = len(loaded.page.content)
    if (
        was_kept
        and not loaded.remainder
        and view.start_index == end
        and not (view.section or view.is_search or fragment)
    ):
        # The last part pointed here for more, but the remaining pages turned out to have no text.
        return replace(loaded.page, content="", word_count=0, links=(), part=Part(end, None, end))
    try:
        # Converting the last pages may have used up the time.
        return narrow(
            loaded.page,
            view,
            remainder=loaded.remainder,
            fragment=fragment,
            deadline=None if was_kept else deadline,
            whole_page=whole_page,
        )
    except InvalidInputError as error:
        if not loaded.page.partial:
            raise
        again = " Repeat the call to convert more." if loaded.remainder else ""
        reason = " ".join(["Only a part of the document was read.", *loaded.page.notes]) + again
        raise InvalidInputError(f"{str(error).rstrip('.')}. {reason}") from error
