"""The stored pages of a site: their Markdown, and what is needed to ask the site whether they have changed."""

from __future__ import annotations

import hashlib
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ...markdown.page_markers import read_page_markers
from ...models.crawl import Validators
from ...models.page import Page
from ...models.positions import PageStart, Positions, Span
from ...models.source import Anchor
from .database import Database, damaged

#: The fields of Page that are kept as JSON, beside its anchors. A field that is missing there gets its default.
_DETAILS = (
    "word_count",
    "timestamp",
    "format",
    "author",
    "published",
    "language",
    "canonical_url",
    "via",
    "partial",
    "incomplete",
    "has_password_field",
    "noindex",
)


class PageStatus(Enum):
    #: It belongs to the site's result, and is searched.
    KEPT = "kept"
    #: A duplicate, a page that has moved, or one that was read only for its links.
    SKIPPED = "skipped"
    #: The site answered 404 or 410.
    GONE = "gone"


@dataclass(frozen=True)
class PageRecord:
    """What is known about a page, apart from its text. Times are in seconds since the epoch."""

    id: int
    #: The same for every spelling of the address.
    key: str
    url: str
    title: str
    status: PageStatus
    #: The SHA-256 of the Markdown, in hexadecimal.
    hash: str
    validators: Validators
    #: When this text was first read.
    changed_at: float
    #: When the site last sent or confirmed it.
    checked_at: float
    #: How many links lead from the root to it.
    depth: int


class PageTable:
    """Nothing here commits. Each change that matters to a search is noted in `unindexed`, for the index to follow."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> PageRecord | None:
        rows = self._database.execute("SELECT * FROM pages WHERE key = ?", key)
        return _record(rows[0]) if rows else None

    def by_id(self, page_id: int) -> PageRecord:
        return _record(self._database.execute("SELECT * FROM pages WHERE id = ?", page_id)[0])

    def kept_among(self, page_ids: Iterable[int]) -> dict[int, PageRecord]:
        query = f"SELECT * FROM pages WHERE id IN ({','.join(map(str, page_ids))}) AND +status = 'kept'"
        return {record.id: record for record in map(_record, self._database.execute(query))}

    def kept_keys(self, content: str) -> list[str]:
        """The keys of the kept pages that have this text."""
        rows = self._database.execute("SELECT key FROM pages WHERE hash = ? AND +status = 'kept'", text_hash(content))
        return [key for (key,) in rows]

    def kept_below(self, folder_key: str) -> frozenset[int]:
        """The ids of the kept pages at and below a folder."""
        # `0` is the character after `/`, and `@` the one after `?`.
        below = "key = ? OR (key >= ? AND key < ?) OR (key >= ? AND key < ?)"
        bounds = (folder_key + end for end in ("", "/", "0", "?", "@"))
        rows = self._database.execute(f"SELECT id FROM pages WHERE ({below}) AND +status = 'kept'", *bounds)
        return frozenset(page_id for (page_id,) in rows)

    def records(self) -> Iterator[PageRecord]:
        """The kept pages, in the order in which they were first stored."""
        # The plus sign keeps SQLite from using the index on status, which would sort every row for each batch.
        return map(_record, self._database.scan("pages", "id", 0, "+status = 'kept'"))

    def neighbours(self, record: PageRecord) -> Iterator[PageRecord]:
        """The kept pages that were stored just before and after this one. They are likely to share its template."""
        for condition in ("id < ? ORDER BY id DESC", "id > ? ORDER BY id"):
            query = f"SELECT * FROM pages WHERE +status = 'kept' AND {condition} LIMIT 1"
            yield from map(_record, self._database.execute(query, record.id))

    def count(self) -> int:
        """How many pages are kept."""
        return int(self._database.value("SELECT count(*) FROM pages WHERE status = 'kept'"))

    def oldest_check(self) -> float | None:
        """When the kept page that has gone longest without a check was last checked."""
        checked_at: float | None = self._database.value("SELECT min(checked_at) FROM pages WHERE status = 'kept'")
        return checked_at

    def page(self, record: PageRecord) -> Page:
        """The page as it was read, with its links, anchors and positions."""
        markdown, packed = self._database.execute("SELECT markdown, details FROM contents WHERE id = ?", record.id)[0]
        try:
            details = json.loads(zlib.decompress(packed))
        except (zlib.error, ValueError) as error:
            raise damaged(self._database.path, error) from error
        details["anchors"] = tuple(map(Anchor._make, details["anchors"]))
        details["links"] = tuple(details["links"])
        details["notes"] = tuple(details["notes"])
        details["data"] = tuple(details.get("data", ()))
        if "targets" in details:
            details["positions"] = _positions_of_format_1(details.pop("targets"), markdown)
        else:
            details["positions"] = _positions(**details["positions"])
        return Page(url=record.url, title=record.title, content=markdown, **details)

    def put(
        self, key: str, page: Page, *, status: PageStatus, validators: Validators, now: float, depth: int
    ) -> PageRecord:
        """Store a page that was downloaded, in place of any with the same key."""
        old = self.get(key)
        content_hash = text_hash(page.content)
        is_same = old is not None and (old.hash, old.title) == (content_hash, page.title)
        changed_at = old.changed_at if old and is_same else now
        page_id = old.id if old else self._database.value("SELECT coalesce(max(id), 0) + 1 FROM pages")
        row = (page_id, key, page.url, page.title, status.value, content_hash, *validators, changed_at, now, depth)
        self._database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        self._database.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)", page_id, page.content, _pack(page))
        if old is None or not is_same or old.status is not status:
            self._note_change(page_id)
        return _record(row)

    def update_keys(self, new_key: Callable[[str], str | None]) -> None:
        """Give pages, and a mirror's files, the key that `new_key` gives for their address, if it is free."""
        for (table,) in self._database.execute("SELECT name FROM sqlite_master WHERE name IN ('pages', 'files')"):
            query = f"SELECT key, url FROM {table} WHERE key IS NOT NULL AND url GLOB '*[?%;(]*'"
            for key, url in self._database.execute(query):
                changed = new_key(url)
                if changed and changed != key:
                    statement = f"UPDATE OR IGNORE {table} SET key = ? WHERE key = ? AND url = ?"
                    self._database.execute(statement, changed, key, url)

    def keep_as_previous(self, record: PageRecord) -> None:
        """Call it before the page's text is replaced. One earlier text is kept of each page."""
        statement = "INSERT OR REPLACE INTO previous SELECT id, ?, ?, markdown FROM contents WHERE id = ?"
        self._database.execute(statement, record.url, record.title, record.id)

    def previous(self, record: PageRecord) -> tuple[str, str] | None:
        """The title and the Markdown that the page had before its last change."""
        return next(iter(self._database.execute("SELECT title, markdown FROM previous WHERE id = ?", record.id)), None)

    def update(self, record: PageRecord, *, status: PageStatus, checked_at: float) -> PageRecord:
        """Record what the site said about a page whose text stays as it is."""
        statement = "UPDATE pages SET status = ?, checked_at = ? WHERE id = ?"
        self._database.execute(statement, status.value, checked_at, record.id)
        if status is not record.status:
            self._note_change(record.id)
        return self.by_id(record.id)

    def delete_gone(self) -> None:
        """Delete the text of the pages that are gone, once the index has dropped them."""
        gone = "SELECT id FROM pages WHERE status = 'gone' AND id NOT IN (SELECT id FROM unindexed)"
        for table in ("contents", "pages"):
            self._database.execute(f"DELETE FROM {table} WHERE id IN ({gone})")

    def _note_change(self, page_id: int) -> None:
        self._database.execute("INSERT OR IGNORE INTO unindexed VALUES (?)", page_id)


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _record(row: tuple[Any, ...]) -> PageRecord:
    page_id, key, url, title, status, content_hash, etag, last_modified, changed_at, checked_at, depth = row
    validators = Validators(etag, last_modified)
    return PageRecord(
        page_id, key, url, title, PageStatus(status), content_hash, validators, changed_at, checked_at, depth
    )


def _positions(ids: dict[str, int], terms: list[Any], pages: list[Any]) -> Positions:
    starts = tuple(PageStart(number, Span(*marker), *printed) for number, marker, *printed in pages)
    return Positions(ids, tuple(map(Span._make, terms)), starts)


def _positions_of_format_1(targets: dict[str, int], markdown: str) -> Positions:
    """Format 1 stored no page starts, and kept each definition's end among the ids, under a key like `term at 20`."""
    ids, terms = {}, []
    for key, index in targets.items():
        if term := re.fullmatch(r"term at (\d+)", key):
            terms.append(Span(int(term[1]), index))
        else:
            ids[key] = index
    return Positions(ids, tuple(sorted(terms)), read_page_markers(markdown).pages)


def _pack(page: Page) -> bytes:
    details = {name: getattr(page, name) for name in _DETAILS}
    details |= {"links": page.links, "notes": page.notes, "anchors": page.anchors, "positions": vars(page.positions)}
    if page.data:
        details["data"] = page.data
    # Addresses repeat so much that the fastest level already saves four fifths.
    return zlib.compress(json.dumps(details).encode(), level=1)
