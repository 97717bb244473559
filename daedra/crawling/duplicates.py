"""Recognising a page that a crawl already has: by its address, its canonical link or its content."""

from __future__ import annotations

import hashlib

from ..errors import DaedraError
from ..models.crawl import CandidateStatus
from ..models.page import Page
from .scope import Scope, page_key
from .state import CrawlState


class AlreadyReadError(DaedraError):
    """A redirect leads to `url`, a page that the crawl has already read."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


class DuplicateFilter:
    def __init__(self, state: CrawlState, scope: Scope) -> None:
        self._state = state
        self._scope = scope

    def was_read(self, url: str) -> bool:
        """Safe to call from any thread."""
        return page_key(url) in self._state.read_keys

    def accept(self, page: Page) -> bool:
        """Record the page as read, and return whether it is new."""
        key = page_key(page.url)
        canonical_key = self._canonical_key(page, key)
        if canonical_key != key and self.will_be_read(canonical_key):
            return False
        content_hash = hashlib.blake2b(page.content.encode(), digest_size=16).hexdigest()
        read_keys, content_hashes = self._state.read_keys, self._state.content_hashes
        is_duplicate = key in read_keys or canonical_key in read_keys or content_hash in content_hashes
        read_keys.add(key)
        read_keys.add(canonical_key)
        content_hashes.add(content_hash)
        return not is_duplicate

    def _canonical_key(self, page: Page, own_key: str) -> str:
        url = self._scope.address(page.canonical_url) if page.canonical_url else None
        if url is None:
            return own_key
        key = page_key(url)
        # Some templates give every page of a folder the folder's front page as its canonical link.
        return own_key if own_key.startswith(f"{key}/") else key

    def will_be_read(self, key: str) -> bool:
        candidate = self._state.candidates.get(key)
        return candidate is not None and candidate.status is not CandidateStatus.DONE
