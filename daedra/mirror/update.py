"""Updating a mirror: crawl into the store, and keep the folder in step with it."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..crawling.evidence import DoubtedError, is_large_share
from ..crawling.options import MAX_PAGES_IN_MEMORY, CrawlOptions
from ..crawling.recorder import PageChange, StoreRecorder
from ..crawling.results import CrawledPage, CrawlResult, crawled_page
from ..crawling.scope import page_key
from ..crawling.store.pages import PageRecord, PageStatus, PageTable
from ..crawling.store.site_store import MIRROR_FOLDER, SiteStore
from ..crawling.stored_crawl import StoredCrawl
from ..errors import CancelledError, InvalidInputError, StoreError
from ..markdown.inline_reader import rewrite_addresses
from ..markdown.outline import changed_outside_code
from ..models.change import Change
from ..models.page import Page
from ..models.positions import Positions
from ..reading.reader import Reader
from ..runtime.arguments import OnProgress
from ..runtime.deadline import Deadline
from ..text.urls import hash_route
from .change_log import ChangeLog
from .disk import make_folder
from .earlier_copies import PREVIOUS
from .file_table import FileRecord, FileTable
from .folder import MirrorFolder
from .index_file import write_index
from .page_file import PageFile

# How links are written in the folder's files: `absolute`, `relative`, `none` or `mixed`. At first they are absolute.
_LINK_STYLE_FACT = "link_style"
_LOGIN_FACT = "had_login"
_MAX_PAGES_FACT = "max_pages"
# It is set while a refresh runs, so the next run finds it set only after a kill or an error.
_REFRESHING_FACT = "is_refreshing"
_CACHE_KILOBYTES = 400


@dataclass(frozen=True)
class MirrorOptions:
    prune: bool = False
    relative_links: bool = False
    #: Accept what the site says, however much it looks like an outage.
    force: bool = False
    #: Whether any credentials go with the requests.
    has_login: bool = False
    #: Whether the caller chose the crawl's `max_pages`. If not, it is raised to suit the folder.
    has_max_pages: bool = True


@dataclass(frozen=True)
class MirrorResult:
    """The counts include the interrupted runs that this one went on from."""

    #: With a `max_pages` above 500, its pages have only their address and title.
    crawl: CrawlResult
    index: Path
    added: int
    changed: int
    unchanged: int
    #: The pages that were there before and now answered 404 or 410.
    gone: int
    #: The files that this run removed.
    pruned: int
    resumed: bool
    #: The pages of the folder that failed, and whose files therefore stay as they were.
    stale: int = 0
    #: One for each page that was added, changed, gone or failed.
    changes: tuple[Change, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "crawl"}
        fields |= {"index": str(self.index), "changes": [change.to_dict() for change in self.changes]}
        return self.crawl.to_dict() | {"mirror": fields}


def mirror_site(
    reader: Reader,
    path: str | os.PathLike[str],
    options: CrawlOptions,
    mirror_options: MirrorOptions,
    deadline: Deadline,
    update_search_index: Callable[[SiteStore], None],
    on_progress: OnProgress | None = None,
) -> MirrorResult:
    if options.urls_only:
        raise InvalidInputError("a mirror needs the pages' text, so it cannot be made with urls_only")
    if mirror_options.relative_links and not options.links:
        raise InvalidInputError("links cannot be both relative and left out; choose one")
    folder = make_folder(path, private=mirror_options.has_login)
    with SiteStore(folder / MIRROR_FOLDER, deadline) as store, store.writing():
        # A mirror seldom reads a row twice, so a cache of the default size would only take memory.
        store.database.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        update = _MirrorUpdate(reader, store, options, mirror_options, deadline)
        return update.apply(update_search_index, on_progress)


class _MirrorRecorder(StoreRecorder):
    """Keeps the folder steady: no file is left unchecked, and a page does not lose its file to a new copy of it."""

    def __init__(self, pages: PageTable, files: FileTable) -> None:
        super().__init__(pages)
        self._files = files

    def known_pages(self) -> Iterator[PageRecord]:
        """Every page that has a file: one that was gone may be back, and one that had moved may now be gone."""
        for file in self._files.pages():
            record = self.pages.get(page_key(file.url))
            if record and record.status is not PageStatus.KEPT:
                yield record
        yield from super().known_pages()

    def original_of(self, page: Page) -> str | None:
        keys = self.pages.kept_keys(page.content)
        return keys[0] if keys and page_key(page.url) not in keys else None


class _MirrorUpdate:
    def __init__(
        self, reader: Reader, store: SiteStore, options: CrawlOptions, mirror_options: MirrorOptions, deadline: Deadline
    ) -> None:
        self._store = store
        self._folder = MirrorFolder(store)
        self._folder.scan()
        if mirror_options.has_max_pages:
            store.set_fact(_MAX_PAGES_FACT, options.max_pages)
        else:
            last_given = store.fact(_MAX_PAGES_FACT) or 0
            options = options.with_max_pages(max(options.max_pages, last_given, store.pages.count()))
        self._options = options
        self._mirror_options = mirror_options
        self._deadline = deadline
        recorder = _MirrorRecorder(store.pages, self._folder.files)
        # A refresh that was killed asks again for the pages that it had checked, since they may have changed by now.
        was_killed = bool(store.fact(_REFRESHING_FACT))
        resume = False if was_killed else None
        self._crawl = StoredCrawl(
            reader, options, deadline, store, recorder=recorder, resume=resume, force=mirror_options.force
        )
        self._resumed = self._crawl.resumed or was_killed
        self._log = ChangeLog(store)
        if not self._resumed:
            self._log.clear()
        store.set_fact(_REFRESHING_FACT, not self._crawl.resumed and store.pages.count() > 0)
        self._link_style = "relative" if mirror_options.relative_links else "absolute" if options.links else "none"
        self._page_key = lru_cache(maxsize=2048)(page_key)
        self._notes: list[str] = []

    def apply(self, update_search_index: Callable[[SiteStore], None], on_progress: OnProgress | None) -> MirrorResult:
        crawl, store = self._crawl, self._store
        if self._folder_link_style != self._link_style:
            store.set_fact(_LINK_STYLE_FACT, "mixed")
        if self._mirror_options.has_login:
            store.set_fact(_LOGIN_FACT, True)
        if store.fact(_LOGIN_FACT):
            self._folder.make_private()
        with closing(self._changes()) as changes:
            for change in changes:
                self._log.add(change)
                if change.page:
                    self._write(change.record, change.page, has_changed=change.status != "unchanged")
                if on_progress:
                    on_progress(crawl.report.pages_found, crawl.report.pages_expected, change.record.url)
        pruned = 0
        if crawl.report.stopped:
            self._notes.append("The mirror is unfinished. Run the same command again to go on.")
        else:
            pruned = self._prune()
            self._update_links()
            self._folder.files.make_names_final()
            self._folder.remove_expired_copies()
        store.set_fact(_REFRESHING_FACT, False)
        store.database.commit()
        index = write_index(self._folder, crawl.report.result(()))
        self._update_search_index(update_search_index)
        return self._result(index, pruned)

    def _result(self, index: Path, pruned: int) -> MirrorResult:
        log, failures = self._log, self._crawl.state.failures
        result = self._crawl.report.result(self._pages())
        changes = tuple(log.changes(result.pages, failures))
        if log.diffs_left_out:
            self._notes.append(
                f"The diffs of {log.diffs_left_out:,} pages are left out, as there are too many. "
                f"Compare their files with those in {MIRROR_FOLDER}/{PREVIOUS}."
            )
        if doubted := sum(failure.kind == DoubtedError.kind for failure in failures):
            self._notes.append(
                f"Pages that look like an outage, and were neither written nor pruned: {doubted:,}. "
                "If the site has really changed so, --force accepts it."
            )
        added, changed = log.count("added"), log.count("changed")
        return MirrorResult(
            replace(result, notes=(*result.notes, *self._notes, *self._folder.notes())),
            index,
            added=added,
            changed=changed,
            unchanged=max(len(result.pages) - added - changed, 0),
            gone=log.count("gone"),
            pruned=pruned,
            resumed=self._resumed,
            stale=sum(map(log.is_stale, failures)),
            changes=changes,
        )

    def _changes(self) -> Generator[PageChange]:
        # A run that is cancelled before its first page has a result too: the folder as it was.
        with suppress(CancelledError):
            yield from self._crawl.changes()

    @property
    def _folder_link_style(self) -> str:
        return self._store.fact(_LINK_STYLE_FACT) or "absolute"

    def _write(self, record: PageRecord, page: Page, *, has_changed: bool = False) -> None:
        text = crawled_page(page, self._options).markdown
        if self._mirror_options.relative_links:
            text = changed_outside_code(text, lambda prose: rewrite_addresses(prose, self._relative_address))
        content = PageFile.of(record.url, record.title, text, page.notes, record.changed_at)
        self._folder.write(record.key, content, has_changed=has_changed)

    def _relative_address(self, address: str, is_image: bool) -> str:
        """A link to a mirrored page leads to its file. Other links and images stay as they are."""
        if is_image or not address.startswith(("http://", "https://")):
            return address
        file = self._folder.files.of_page(self._page_key(address), address)
        if file is None:
            return address
        # In a single-page app the fragment names the page itself.
        fragment = "" if hash_route(address) else address.partition("#")[2]
        return quote(file.name) + (f"#{fragment}" if fragment else "")

    def _update_links(self) -> None:
        """Rewrite the files that have links of another style, or that link to a page that has come or gone since."""
        if self._folder_link_style == self._link_style and not self._mirror_options.relative_links:
            return
        for file in self._folder.files.pages():
            if self._deadline.expired or self._deadline.cancelled:
                self._notes.append("The links in some files are not yet up to date. Run the same command again.")
                return
            record = self._store.pages.get(page_key(file.url))
            # Leave alone a file that the user has edited, and one whose page is stored without its text.
            if record and record.url == file.url and not file.is_edited:
                page = self._store.pages.page(record)
                if page.content:
                    self._write(record, page)
        self._store.set_fact(_LINK_STYLE_FACT, self._link_style)

    def _prune(self) -> int:
        """Remove the files of the pages that answered 404 or 410 in this pass, if that was asked for."""
        gone = []
        for file in self._folder.files.pages(PageStatus.GONE.value):
            record = self._store.pages.get(page_key(file.url))
            if record and record.checked_at >= self._crawl.current_pass.started_at:
                gone.append(file)
        if not gone:
            return 0
        if not self._mirror_options.prune:
            self._notes.append(f"Files kept for pages that are gone: {len(gone):,}. --prune removes them.")
        elif reason := None if self._mirror_options.force else self._reason_not_to_prune(gone):
            self._notes.append(f"Nothing was pruned: {reason}. --force prunes even so.")
        else:
            return len([file for file in gone if self._folder.remove(file)])
        return 0

    def _reason_not_to_prune(self, gone: list[FileRecord]) -> str | None:
        pages = self._store.pages
        if self._crawl.current_pass.root_failed:
            return "the root could not be read, so the site may be out of order"
        if self._store.fact(_LOGIN_FACT) and not self._mirror_options.has_login:
            return "an earlier run had a login, and without it pages may seem gone"
        # A page whose text is now at another address is not lost.
        records = filter(None, (pages.get(page_key(file.url)) for file in gone))
        lost = sum(not pages.kept_keys(pages.page(record).content) for record in records)
        if is_large_share(lost, lost + pages.count()):
            return f"{lost:,} of the folder's {lost + pages.count():,} pages are gone, which may be an outage"
        return None

    def _update_search_index(self, update: Callable[[SiteStore], None]) -> None:
        """Index now, because the folder may be read-only by the time it is searched."""
        try:
            update(self._store)
        except StoreError as error:
            self._store.database.rollback()
            self._notes.append(f"The files are written, but not indexed for searching: {error}.")

    def _pages(self) -> Iterator[CrawledPage]:
        no_positions = Positions()
        for url in self._crawl.state.positions:
            record = self._store.pages.get(page_key(url))
            if record and self._options.max_pages <= MAX_PAGES_IN_MEMORY:
                yield crawled_page(self._store.pages.page(record), self._options)
            elif record:
                yield CrawledPage(url, record.title, positions=no_positions)
