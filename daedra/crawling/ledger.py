"""What a crawl has seen so far, and the result that this adds up to."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable

from ..errors import DaedraError
from ..models.page import Page
from .options import MAX_PAGES, CrawlOptions
from .results import CrawledPage, CrawlResult, FailedPage
from .robots import KeptOutError
from .scope import Scope, page_key

_STOPS = {
    "timeout": "The time ran out",
    "cancelled": "The crawl was cancelled",
    "rate_limited": "The site asked for a long pause",
}


class Ledger:
    def __init__(self, options: CrawlOptions) -> None:
        self._options = options
        self._fingerprints: set[bytes] = set()
        self._errors: list[FailedPage] = []
        self._kept_out: dict[str, None] = {}
        #: The place of each page in the result, by its address.
        self.places: dict[str, int] = {}
        #: The keys of the pages that have been read, under any of their names.
        self.read: set[str] = set()
        self.sitemap_found = False
        self.stopped: DaedraError | None = None
        self.notes: list[str] = []

    @property
    def room(self) -> int:
        return self._options.max_pages - len(self.places)

    def is_new(self, page: Page, scope: Scope, is_coming: Callable[[str], bool]) -> bool:
        """Note the page as read; false if it repeats one, by its address, its canonical link or its content."""
        key, stated = page_key(page.url), page.canonical_url and scope.address(page.canonical_url)
        original = page_key(stated) if stated else key
        # Templates give every page of a folder the folder's front page as its canonical one.
        if key.startswith(f"{original}/"):
            original = key
        if original != key and is_coming(original):
            return False
        fingerprint = hashlib.blake2b(page.content.encode(), digest_size=16).digest()
        is_new = self.read.isdisjoint((key, original)) and fingerprint not in self._fingerprints
        self.read |= {key, original}
        self._fingerprints.add(fingerprint)
        return is_new

    def record_failure(self, url: str, error: DaedraError) -> None:
        if not isinstance(error, KeptOutError):
            self._errors.append(FailedPage(url, str(error), error.kind))
        elif len(self._kept_out) < MAX_PAGES:
            self._kept_out[error.url] = None

    def result(self, pages: Iterable[CrawledPage]) -> CrawlResult:
        stopped = self.stopped.kind if self.stopped else None
        ended = [f"{_STOPS[stopped]}, so these are only the pages found until then."] if stopped else []
        return CrawlResult(
            root_url=self._options.root_url,
            sitemap_found=self.sitemap_found,
            requested=self._options.max_pages,
            pages=tuple(sorted(pages, key=lambda page: self.places.get(page.url, 0))),
            errors=tuple(self._errors),
            blocked_by_robots=tuple(self._kept_out),
            stopped=stopped,
            notes=(*ended, *self.notes),
            query=self._options.query,
        )
