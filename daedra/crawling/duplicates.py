"""Recognising a page that a crawl already has. An address or a canonical link is only a hint: the text decides."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable

from ..errors import DaedraError
from ..markdown.inline_reader import without_addresses
from ..models.crawl import CandidateStatus
from ..models.page import Page
from ..text.words import words
from .scope import Scope, page_key
from .state import CrawlState

# A crawl without a store remembers the texts of its latest pages, up to this many characters in all.
_REMEMBERED_CHARS = 2_000_000
# A copy, such as a version for printing, may add this many words to its original.
_MAX_ADDED_WORDS = 5


class AlreadyReadError(DaedraError):
    """A redirect leads to `url`, a page that the crawl has already read."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


class DuplicateFilter:
    """`stored_text` gives the text of the kept page that has a key, if the crawl has a store."""

    def __init__(self, state: CrawlState, scope: Scope, stored_text: Callable[[str], str | None]) -> None:
        self._state = state
        self._scope = scope
        self._stored_text = stored_text
        self._recent_texts: dict[str, str] = {}
        self._recent_chars = 0

    def was_read(self, url: str) -> bool:
        """Safe to call from any thread."""
        return page_key(url) in self._state.read_keys

    def will_be_read(self, key: str) -> bool:
        candidate = self._state.candidates.get(key)
        return candidate is not None and candidate.status is not CandidateStatus.DONE

    def canonical_key(self, page: Page) -> str | None:
        """The key of another page in scope that this one names as its original."""
        url = self._scope.address(page.canonical_url) if page.canonical_url else None
        return page_key(url) if url and page_key(url) != page_key(page.url) else None

    def accept(self, page: Page) -> bool:
        """Record the page as read, and return whether it is new."""
        key, content_hash = page_key(page.url), fingerprint(page.content)
        read_keys, content_hashes = self._state.read_keys, self._state.content_hashes
        is_new = key not in read_keys and content_hash not in content_hashes and not self._repeats_original(page, key)
        read_keys.add(key)
        if is_new:
            content_hashes.add(content_hash)
            self._remember(key, page.content)
        return is_new

    def _repeats_original(self, page: Page, key: str) -> bool:
        """Many templates give different pages one canonical link, so it counts only if the words agree."""
        named = self.canonical_key(page)
        observations = self._state.observations
        if named is None and f"is canonical: {key}" not in observations:
            return False
        original_key, own_words = named or key, _words(page.content)
        if named and (named in self._state.read_keys or self.will_be_read(named)):
            original = self._recent_texts.get(named) or self._stored_text(named)
            if original and _says_no_more(own_words, _words(original)):
                return True
        # The original may come after its copies, or never.
        wording = f"wording: {original_key} {fingerprint(' '.join(own_words))}"
        is_repeated = wording in observations
        observations.add(wording)
        observations.add(f"is canonical: {original_key}")
        return is_repeated

    def _remember(self, key: str, text: str) -> None:
        if self._state.is_resumable:
            return
        self._recent_texts[key] = text
        self._recent_chars += len(text)
        while self._recent_chars > _REMEMBERED_CHARS:
            self._recent_chars -= len(self._recent_texts.pop(next(iter(self._recent_texts))))


def fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _words(markdown: str) -> list[str]:
    return list(words(without_addresses(markdown)))


def _says_no_more(copy: list[str], original: list[str]) -> bool:
    """A word in place of another makes another page, as a product's colour does. So does an added number."""
    added, lost = set(copy) - set(original), set(original) - set(copy)
    if not added:
        # A short page may well have no word that a long overview lacks.
        return len(copy) >= 0.8 * len(original) and Counter(copy) <= Counter(original)
    return not lost and len(added) <= min(len(original) / 15, _MAX_ADDED_WORDS) and all(map(str.isalpha, added))
