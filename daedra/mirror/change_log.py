"""What a mirror's pass did to each page. It is kept in the store, so that a resumed run tells of the whole pass."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..crawling.recorder import PageChange
from ..crawling.results import CrawledPage
from ..crawling.scope import page_key
from ..crawling.store.pages import PageRecord, PageStatus
from ..crawling.store.site_store import SiteStore
from ..crawling.store.sqlite_crawl_state import failed_pages
from ..markdown.diff import page_diff
from ..models.change import Change, ChangeStatus
from ..models.crawl import FailedPage

# The result is in memory, and a new footer changes every page of a site.
_MAX_DIFF_CHARS = 4_000_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS changes (key TEXT PRIMARY KEY, status TEXT NOT NULL) WITHOUT ROWID"


class ChangeLog:
    """Only the store's writer may make one. Nothing here commits."""

    def __init__(self, store: SiteStore) -> None:
        self._database = store.database
        self._pages = store.pages
        self._database.execute(_SCHEMA)
        #: How many of the `changes` have no diff, because the diffs had reached their limit.
        self.diffs_left_out = 0

    def clear(self) -> None:
        self._database.execute("DELETE FROM changes")

    def add(self, change: PageChange) -> None:
        if change.status != "unchanged":
            self._database.execute("INSERT OR REPLACE INTO changes VALUES (?, ?)", change.record.key, change.status)

    def count(self, status: ChangeStatus) -> int:
        return int(self._database.value("SELECT count(*) FROM changes WHERE status = ?", status))

    def changes(self, pages: Iterable[CrawledPage], failures: list[FailedPage]) -> Iterator[Change]:
        """By status, and then by address. Of the `failures`, broken links are left out."""
        # A first run adds every page, so to save memory a Change shares its address with the page.
        for page in sorted(pages, key=lambda page: page.url):
            if self._database.value("SELECT status FROM changes WHERE key = ?", page_key(page.url)) == "added":
                yield Change(page.url, "added")
        diff_chars = 0
        for record in self._records("changed"):
            has_room = diff_chars < _MAX_DIFF_CHARS
            diff = self._diff(record) if has_room else ""
            diff_chars += len(diff)
            self.diffs_left_out += not has_room
            yield Change(record.url, "changed", diff)
        yield from (Change(record.url, "gone") for record in self._records("gone"))
        failed = failed_pages(self._database)
        for failure in sorted(failures, key=lambda failure: failure.url):
            if failure.url in failed or self.is_stale(failure):
                yield Change(failure.url, "failed", reason=failure.error)

    def is_stale(self, failure: FailedPage) -> bool:
        """Whether the mirror has the page, in a copy that could not be checked."""
        record = self._pages.get(page_key(failure.url))
        return record is not None and record.status is PageStatus.KEPT and record.url == failure.url

    def _records(self, status: ChangeStatus) -> Iterator[PageRecord]:
        rows = self._database.scan("changes", "key", "", f"status = '{status}'")
        return filter(None, (self._pages.get(key) for key, _ in rows))

    def _diff(self, record: PageRecord) -> str:
        title, markdown = self._pages.previous(record) or ("", "")
        page = self._pages.page(record)
        return page_diff(record.url, (title, markdown), (page.title, page.content))
