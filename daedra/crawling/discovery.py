"""Finding the pages that a site lists, in its sitemaps and in llms.txt."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from itertools import islice

from ..errors import CancelledError, DaedraError, DeadlineError, InvalidInputError
from ..models.source import Anchor
from ..net.messages import Reply
from ..runtime.arguments import shown
from ..runtime.deadline import Deadline
from ..text.urls import clean_url, without_credentials
from .scope import Scope
from .sitemaps import MAX_ENTRIES, IncompleteSitemapError, SitemapEntry, llms_entries, sitemap_entries
from .visitor import Visitor

MAX_SITEMAPS = 50
# Discovery may take this fraction of the crawl's time, up to a limit.
_TIME_FRACTION = 0.25
_MAX_SECONDS = 60.0
_SIGNAL_POLL_SECONDS = 0.5
_INCOMPLETE_NOTE = "The sitemaps are too many or too slow; only a part of them was read."
# No further broken sitemap is named once there are this many notes.
_MAX_NOTES = 3
_LLMS_PATH = "/llms.txt"
# The most common comes first.
_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap-index.xml", "/sitemap.xml.gz", "/sitemap.txt")
# With more seconds than this between requests, trying every usual path takes too long, so only the first is tried.
_MAX_DELAY_FOR_ALL_PATHS = 0.2


class Discovery:
    """Reads the sitemaps that robots.txt names, and guesses at others by trying the usual paths."""

    # `_begin` sets these.
    _scope: Scope
    _deadline: Deadline

    def __init__(self, visitor: Visitor, pool: Executor, concurrency: int, deadline: Deadline) -> None:
        self._visitor = visitor
        self._pool = pool
        self._concurrency = concurrency
        self._crawl_deadline = deadline
        self._queue: deque[str] = deque()
        self._known: set[str] = set()
        self._guessed: set[str] = set()
        self._prefetched: dict[str, Future[Reply | None]] = {}
        self.sitemap_found = False
        #: The time for discovery ended before every sitemap had been read.
        self.timed_out = False
        #: Why some pages may be missing from the list.
        self.notes: list[str] = []

    def prefetch(self, likely_scope: Scope) -> None:
        """Start on the first guesses, using the connections that are idle while the root is read."""
        self._begin(likely_scope)
        if not self._visitor.throttle.delay:
            guesses = self._accept_guesses(self._first_guesses())[: self._concurrency - 1]
            self._prefetched = {url: self._pool.submit(self._download, url) for url in guesses}

    def listed_pages(self, scope: Scope, root_sitemap: Reply | None, max_pages: int) -> Iterator[Anchor]:
        """The listed pages that are in scope. If the crawl's root is itself a sitemap, no other is looked for."""
        self._begin(scope)
        in_scope = 0
        first_out_of_scope = None
        try:
            for entry in self._entries(root_sitemap):
                if not self._scope.covers(entry.url):
                    first_out_of_scope = first_out_of_scope or entry.url
                    continue
                if in_scope == max(MAX_ENTRIES, max_pages):
                    self._note(_INCOMPLETE_NOTE)
                    return
                in_scope += 1
                yield Anchor(entry.url, entry.text)
        except DaedraError:
            # The time for discovery is over. The crawl goes on with what was listed until now.
            self.timed_out = True
            if self.sitemap_found:
                self._note(_INCOMPLETE_NOTE)
        if root_sitemap and first_out_of_scope and in_scope == 0:
            self._note(f"The sitemap lists only pages of other sites, such as {shown(first_out_of_scope)}.")

    def _entries(self, root_sitemap: Reply | None) -> Iterator[SitemapEntry]:
        if root_sitemap:
            self._known.add(root_sitemap.url)
            yield from self._read(root_sitemap)
            yield from self._read_queue()
            return
        self._enqueue(self._visitor.robots(self._scope.origin).sitemaps)
        self._enqueue(self._accept_guesses(self._first_guesses()))
        yield from self._read_queue()
        if not self.sitemap_found:
            self._enqueue(self._accept_guesses(self._usual_urls()))
            yield from self._read_queue()

    def _begin(self, scope: Scope) -> None:
        self._scope = scope
        seconds = min(self._crawl_deadline.remaining() * _TIME_FRACTION, _MAX_SECONDS)
        self._deadline = Deadline(seconds, self._crawl_deadline)

    def _first_guesses(self) -> list[str]:
        origin = self._scope.origin
        guesses = []
        if self._scope.path:
            # A project's folder may have a sitemap and llms.txt of its own, which those of the site do not name.
            folder = origin + self._scope.path
            guesses += [folder + _USUAL_PATHS[0], folder + _LLMS_PATH]
        if not self._visitor.robots(origin).sitemaps:
            guesses += self._usual_urls()
        return [*guesses, origin + _LLMS_PATH]

    def _usual_urls(self) -> list[str]:
        is_slow = self._visitor.throttle.delay > _MAX_DELAY_FOR_ALL_PATHS
        paths = _USUAL_PATHS[:1] if is_slow else _USUAL_PATHS
        return [self._scope.origin + path for path in paths]

    def _accept_guesses(self, guesses: Iterable[str]) -> list[str]:
        """The new ones that robots.txt allows. They are remembered as guesses, whose failure deserves no note."""
        allowed = [url for url in guesses if url not in self._known and self._visitor.allows(url)]
        self._guessed.update(allowed)
        return allowed

    def _enqueue(self, urls: Iterable[str]) -> None:
        for written in urls:
            try:
                url = clean_url(written)
            except InvalidInputError:
                continue
            if url in self._known:
                continue
            if len(self._known) >= MAX_SITEMAPS:
                self._note(_INCOMPLETE_NOTE)
                return
            self._known.add(url)
            self._queue.append(url)

    def _read_queue(self) -> Iterator[SitemapEntry]:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), self._concurrency))]
            downloads = [self._prefetched.get(url) or self._pool.submit(self._download, url) for url in batch]
            for download in downloads:
                # On Windows, Ctrl-C is noticed only when a wait ends.
                while not download.done():
                    wait([download], _SIGNAL_POLL_SECONDS)
                reply = download.result()
                if reply:
                    yield from self._read(reply)
            if self._queue:
                self._deadline.check()

    def _download(self, url: str) -> Reply | None:
        is_guess = url in self._guessed
        # A guess that hangs must leave time for the sitemaps that exist.
        seconds = self._deadline.seconds / 3 if is_guess else self._deadline.seconds
        try:
            return self._visitor.download_list(url, Deadline(seconds, self._deadline))
        except DaedraError as error:
            if isinstance(error, DeadlineError | CancelledError) and (not is_guess or self._deadline.expired):
                self.timed_out = True
            if not is_guess:
                self._note_broken(url, f"could not be read: {error}")
            return None

    def _read(self, reply: Reply) -> Iterator[SitemapEntry]:
        if reply.request.url.endswith(_LLMS_PATH):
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
            self._note_broken(reply.url, f"is {error}: only the entries before that point were read")
        # An index may name more sitemaps than are read. Those named after the crawled folder are likeliest to list it.
        folder_name = self._scope.path.rpartition("/")[2]
        self._enqueue(sorted(children, key=lambda url: folder_name not in url))

    def _note_broken(self, url: str, problem: str) -> None:
        if len(self.notes) < _MAX_NOTES:
            self._note(f"The sitemap {shown(without_credentials(url))} {problem}.")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
