"""Keeping the outcome of each visit in the stored pages, and telling what has changed since the last one."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..errors import DaedraError, NoTextError
from ..markdown.diff import reads_the_same
from ..models.change import ChangeStatus
from ..models.crawl import Candidate, Validators
from ..models.page import Page
from ..reading.http_errors import is_gone
from ..runtime.deadline import Clock
from .outcomes import Recorder
from .scope import OutOfScopeError, page_key
from .sessions import without_parameters
from .store.pages import PageRecord, PageStatus, PageTable, text_hash
from .visitor import Visit


class PageChange(NamedTuple):
    #: Never `failed`. A page is `gone` if the site answered 404 or 410.
    status: ChangeStatus
    record: PageRecord
    #: None for a page that is gone.
    page: Page | None


class StoreRecorder(Recorder):
    """Nothing here commits. `clock` gives the seconds since the epoch."""

    def __init__(self, pages: PageTable, clock: Clock = time.time) -> None:
        self.pages = pages
        self._clock = clock
        self._changes: list[PageChange] = []

    def take_changes(self) -> list[PageChange]:
        """Those since the last call."""
        changes, self._changes = self._changes, []
        return changes

    def known_pages(self) -> Iterable[PageRecord]:
        return self.pages.records()

    def stored_text(self, key: str) -> str | None:
        record = self.pages.get(key)
        return self.pages.page(record).content if record and _is_kept(record) else None

    def record_page(
        self, visit: Visit, page: Page, candidate: Candidate, *, is_accepted: bool, is_wanted: bool
    ) -> None:
        key = page_key(page.url)
        old = self.pages.get(key)
        # A pass with a narrower `include` does not take pages away from the store.
        status = PageStatus.KEPT if is_accepted or (_is_kept(old) and not is_wanted) else PageStatus.SKIPPED
        has_changed = False
        if old and visit.not_modified:
            record = self.pages.update(old, status=status, checked_at=self._clock())
        else:
            # Without validators, the next pass reads a partial page again.
            validators = Validators() if page.partial else visit.validators
            page = replace(page, anchors=visit.anchors)
            has_changed = self._keep_if_changed(old, page)
            record = self.pages.put(
                key, page, status=status, validators=validators, now=self._clock(), depth=candidate.rank.depth
            )
        if is_accepted:
            change: ChangeStatus = "added" if not _is_kept(old) else "changed" if has_changed else "unchanged"
            self._changes.append(PageChange(change, record, page))

    def _keep_if_changed(self, old: PageRecord | None, page: Page) -> bool:
        """Keep the stored text as the previous one, if a reader would notice that `page` differs."""
        if old is None or (old.title, old.hash) == (page.title, text_hash(page.content)):
            return False
        old_text = self.pages.page(old).content
        if not old_text or (old.title == page.title and reads_the_same(old_text, page.content)):
            return False
        self.pages.keep_as_previous(old)
        return True

    def record_session_parameters(self, names: list[str]) -> None:
        """A page that was stored with a session id keeps its record, and so its file."""
        self.pages.update_keys(lambda url: page_key(without_parameters(url, names)))

    def record_moved(self, candidate: Candidate) -> None:
        old = self.pages.get(candidate.key)
        if old:
            self.pages.update(old, status=PageStatus.SKIPPED, checked_at=self._clock())

    def record_error(self, visit: Visit, error: DaedraError, candidate: Candidate) -> None:
        if is_gone(error):
            self._record_gone(visit, candidate)
        elif gives_no_page(error) and _is_kept(self.pages.get(candidate.key)):
            # Its text stays in the store, and its file in the mirror.
            self.record_moved(candidate)
        elif isinstance(error, NoTextError):
            self._record_without_text(visit, candidate)

    def _record_gone(self, visit: Visit, candidate: Candidate) -> None:
        old = self.pages.get(candidate.key)
        # Another spelling of the address may fail while the stored one still works.
        if old and old.url == visit.url:
            record = self.pages.update(old, status=PageStatus.GONE, checked_at=self._clock())
            if _is_kept(old):
                self._changes.append(PageChange("gone", record, None))

    def _record_without_text(self, visit: Visit, candidate: Candidate) -> None:
        """Keep its links and validators, so that the next pass need not download it."""
        if visit.not_modified or page_key(visit.url) != candidate.key:
            return
        empty = Page(
            visit.url, title="", content="", word_count=0, links=(), timestamp="", format="html", anchors=visit.anchors
        )
        self._keep_if_changed(self.pages.get(candidate.key), empty)
        self.pages.put(
            candidate.key,
            empty,
            status=PageStatus.SKIPPED,
            validators=visit.validators,
            now=self._clock(),
            depth=candidate.rank.depth,
        )


def gives_no_page(outcome: Page | DaedraError) -> bool:
    """Whether the address is now empty, or leads out of the crawl."""
    return isinstance(outcome, NoTextError | OutOfScopeError)


def _is_kept(record: PageRecord | None) -> bool:
    return record is not None and record.status is PageStatus.KEPT
