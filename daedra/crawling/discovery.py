"""Finding the pages that a site lists, in its sitemaps and in llms.txt."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice

from ..errors import DaedraError, InvalidInputError
from ..models.arguments import shown
from ..models.deadline import Deadline
from ..models.source import Anchor
from ..models.urls import clean_url, without_credentials
from ..net.messages import Reply
from .scope import Scope
from .sitemaps import MAX_ENTRIES, IncompleteSitemapError, SitemapEntry, llms_entries, sitemap_entries
from .visitor import Visitor

MAX_SITEMAPS = 50
# Discovery may take this share of the crawl's time, and this long at most.
_TIME_SHARE, _LONGEST = 0.25, 60.0
_INCOMPLETE = "The sitemaps are too many or too slow; only a part of them was read."
_MOST_NOTES = 3
_LLMS = "/llms.txt"
_USUAL_PLACES = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap-index.xml", "/sitemap.xml.gz", "/sitemap.txt")
# With a longer delay between requests, each guess costs a page's time.
_DELAY_THAT_LIMITS_GUESSES = 0.2


class Discovery:
    _scope: Scope
    _deadline: Deadline

    def __init__(self, visitor: Visitor, pool: Executor, at_once: int, deadline: Deadline) -> None:
        self._visitor, self._pool, self._at_once, self._crawl_deadline = visitor, pool, at_once, deadline
        self._queue: deque[str] = deque()
        self._known: set[str] = set()
        self._guessed: set[str] = set()
        self._asked_ahead: dict[str, Future[Reply | None]] = {}
        self.sitemap_found = False
        #: What kept pages from being listed.
        self.notes: dict[str, None] = {}

    def ask_ahead(self, likely_scope: Scope) -> None:
        """Use the connections that are idle while the root is read."""
        self._begin(likely_scope)
        if not self._visitor.throttle.delay:
            guesses = self._allowed(self._first_guesses())[: self._at_once - 1]
            self._asked_ahead = {url: self._pool.submit(self._download, url) for url in guesses}

    def listed_pages(self, scope: Scope, root_sitemap: Reply | None) -> Iterator[Anchor]:
        """Those in scope. With `root_sitemap`, no other place is tried."""
        self._begin(scope)
        count, outside = 0, None
        try:
            for entry in self._entries(root_sitemap):
                if not self._scope.covers(entry.url):
                    outside = outside or entry.url
                elif (count := count + 1) > MAX_ENTRIES:
                    self.notes[_INCOMPLETE] = None
                    return
                else:
                    yield Anchor(entry.url, entry.text)
        except DaedraError:
            self.notes |= {_INCOMPLETE: None} if self.sitemap_found else {}
        if root_sitemap and outside and not count:
            self.notes[f"The sitemap lists only pages of other sites, such as {shown(outside)}."] = None

    def _entries(self, root_sitemap: Reply | None) -> Iterator[SitemapEntry]:
        if root_sitemap:
            self._known.add(root_sitemap.url)
            yield from self._read(root_sitemap)
            yield from self._read_queue()
            return
        self._enqueue(self._visitor.robots(self._scope.origin).sitemaps)
        self._enqueue(self._allowed(self._first_guesses()))
        yield from self._read_queue()
        if not self.sitemap_found:
            self._enqueue(self._allowed(self._usual_places()))
            yield from self._read_queue()

    def _begin(self, scope: Scope) -> None:
        self._scope = scope
        self._deadline = Deadline(min(self._crawl_deadline.remaining() * _TIME_SHARE, _LONGEST), self._crawl_deadline)

    def _first_guesses(self) -> list[str]:
        origin, path = self._scope.origin, self._scope.path
        # A project's folder may have lists of its own, which those of the whole site do not name.
        own = [origin + path + _USUAL_PLACES[0], origin + path + _LLMS] if path else []
        return [*own, *([] if self._visitor.robots(origin).sitemaps else self._usual_places()), origin + _LLMS]

    def _usual_places(self) -> list[str]:
        sparing = self._visitor.throttle.delay > _DELAY_THAT_LIMITS_GUESSES
        return [self._scope.origin + place for place in _USUAL_PLACES[: 1 if sparing else None]]

    def _allowed(self, guesses: Iterable[str]) -> list[str]:
        allowed = [url for url in guesses if url not in self._known and self._visitor.allows(url)]
        self._guessed.update(allowed)
        return allowed

    def _enqueue(self, urls: Iterable[str]) -> None:
        for url in urls:
            with suppress(InvalidInputError):
                if (address := clean_url(url)) not in self._known:
                    if len(self._known) >= MAX_SITEMAPS:
                        self.notes[_INCOMPLETE] = None
                        return
                    self._known.add(address)
                    self._queue.append(address)

    def _read_queue(self) -> Iterator[SitemapEntry]:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), self._at_once))]
            for download in [self._asked_ahead.get(url) or self._pool.submit(self._download, url) for url in batch]:
                if reply := download.result():
                    yield from self._read(reply)
            if self._queue:
                self._deadline.check()

    def _download(self, url: str) -> Reply | None:
        guessed = url in self._guessed
        try:
            # A guess that hangs must leave time for the sitemaps that exist.
            deadline = Deadline(self._deadline.seconds / (3 if guessed else 1), self._deadline)
            return self._visitor.download_list(url, deadline)
        except DaedraError as error:
            if not guessed and len(self.notes) < _MOST_NOTES:
                self.notes[f"The sitemap {shown(without_credentials(url))} could not be read: {error}."] = None
            return None

    def _read(self, reply: Reply) -> Iterator[SitemapEntry]:
        if reply.request.url.endswith(_LLMS):
            yield from llms_entries(reply.body, reply.url, self._crawl_deadline)
            return
        children = []
        try:
            for entry in islice(sitemap_entries(reply.body, self._crawl_deadline), MAX_ENTRIES):
                self.sitemap_found = True
                if entry.is_sitemap:
                    children.append(entry.url)
                else:
                    yield entry
        except IncompleteSitemapError as error:
            if len(self.notes) < _MOST_NOTES:
                name = shown(without_credentials(reply.url))
                self.notes[f"The sitemap {name} is {error}: only the entries before that point were read."] = None
        # Of a large index, the sitemaps that are named after the folder are likeliest to list it.
        folder_name = self._scope.path.rpartition("/")[2]
        self._enqueue(sorted(children, key=lambda url: folder_name not in url))
