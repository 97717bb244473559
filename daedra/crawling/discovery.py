"""Finding the pages that a site lists, in its sitemaps and in llms.txt."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from itertools import islice

from ..deadline import Deadline
from ..errors import DaedraError, InvalidInputError
from ..net.messages import Reply
from ..reading.source import Anchor
from ..urls import clean_url
from .scope import Scope
from .sitemaps import MAX_ENTRIES, Entry, llms_entries, sitemap_entries
from .visitor import Visitor

MAX_SITEMAPS = 50
# Discovery may take this share of the crawl's time, and this long at most.
_TIME_SHARE, _LONGEST = 0.25, 60.0
_LLMS = "/llms.txt"
_USUAL_PLACES = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap-index.xml", "/sitemap.xml.gz", "/sitemap.txt")
# With a longer delay between requests, each guess costs a page's time.
_DELAY_THAT_LIMITS_GUESSES = 0.2


class Discovery:
    def __init__(self, visitor: Visitor, scope: Scope, pool: Executor, at_once: int, deadline: Deadline) -> None:
        self._visitor, self._scope, self._pool, self._at_once = visitor, scope, pool, at_once
        self._crawl_deadline = deadline
        self._deadline = Deadline(min(deadline.remaining() * _TIME_SHARE, _LONGEST), deadline)
        self._queue: deque[str] = deque()
        self._known: set[str] = set()
        self.sitemap_found = False
        #: A limit ended the search while sitemaps were still unread.
        self.incomplete = False

    def listed_pages(self, root_sitemap: Reply | None = None) -> Iterator[Anchor]:
        """Those on the site. With `root_sitemap`, no other place is tried."""
        on_site = (entry for entry in self._entries(root_sitemap) if self._scope.on_site(entry.url))
        try:
            yield from (Anchor(entry.url, entry.text) for entry in islice(on_site, MAX_ENTRIES))
            self.incomplete |= next(on_site, None) is not None
        except DaedraError:
            self.incomplete = self.sitemap_found

    def _entries(self, root_sitemap: Reply | None) -> Iterator[Entry]:
        if root_sitemap:
            self._known.add(root_sitemap.url)
            yield from self._read(root_sitemap)
            yield from self._read_queue()
            return
        origin, folder = self._scope.origin, self._scope.origin + self._scope.path
        named = self._visitor.robots(origin).sitemaps
        sparing = self._visitor.throttle.delay > _DELAY_THAT_LIMITS_GUESSES
        usual = [origin + place for place in _USUAL_PLACES[: 1 if sparing else None]]
        # A project's folder may have lists of its own, which those of the whole site do not name.
        own = [folder + _USUAL_PLACES[0]] if self._scope.path else []
        self._enqueue(named)
        self._guess([*own, *([] if named else usual), folder + _LLMS, origin + _LLMS])
        yield from self._read_queue()
        if not self.sitemap_found:
            self._guess(usual)
            yield from self._read_queue()

    def _guess(self, urls: Iterable[str]) -> None:
        self._enqueue(filter(self._visitor.allows, urls))

    def _enqueue(self, urls: Iterable[str]) -> None:
        for url in urls:
            with suppress(InvalidInputError):
                if (address := clean_url(url)) not in self._known:
                    if len(self._known) >= MAX_SITEMAPS:
                        self.incomplete = True
                        return
                    self._known.add(address)
                    self._queue.append(address)

    def _read_queue(self) -> Iterator[Entry]:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), self._at_once))]
            for reply in list(self._pool.map(self._download, batch)):
                if reply:
                    yield from self._read(reply)
            if self._queue:
                self._deadline.check()

    def _download(self, url: str) -> Reply | None:
        with suppress(DaedraError):
            return self._visitor.request(url, self._deadline, retries=0)
        return None

    def _read(self, reply: Reply) -> Iterator[Entry]:
        if reply.request.url.endswith(_LLMS):
            yield from llms_entries(reply.body, reply.url)
            return
        children = []
        for entry in islice(sitemap_entries(reply.body, self._crawl_deadline), MAX_ENTRIES):
            self.sitemap_found = True
            if entry.is_sitemap:
                children.append(entry.url)
            else:
                yield entry
        # Of a large index, the sitemaps that are named after the folder are likeliest to list it.
        folder_name = self._scope.path.rpartition("/")[2]
        self._enqueue(sorted(children, key=lambda url: folder_name not in url))
