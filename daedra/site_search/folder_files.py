"""Keeping a store's pages in step with the files of a folder, converting only those whose bytes are new.

The lists of files are compared in SQLite, so that memory does not grow with the folder.
"""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..crawling.store.database import BATCH_ROWS
from ..crawling.store.pages import PageStatus
from ..crawling.store.site_store import SiteStore
from ..errors import CancelledError, ConfigError, DaedraError, DeadlineError, InvalidInputError, TooLargeError
from ..formats.extraction import extract_page
from ..models.crawl import Validators
from ..models.source import ReadOptions
from ..reading.local_files import FolderEntry, address_of, path_of, read_file
from ..runtime.deadline import Deadline
from ..runtime.programs import find_program
from ..settings import OcrSettings
from ..version import VERSION

MAX_FILES = 100_000
#: The kind of problem of a file that has no bytes.
EMPTY = "empty"
_CONVERTERS_FACT = "converters"
# File systems keep times as coarsely as this, so a file that is this new could change again and keep its stamp.
_TIME_RESOLUTION_SECONDS = 2
# A file that ran out of time is tried again only by a call that has this many times as long for it.
_RETRY_FACTOR = 1.5
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp", ".jp2")

_CREATE_FILES = """
CREATE TABLE IF NOT EXISTS files (
    url TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT, kind TEXT, seconds REAL
) WITHOUT ROWID
"""
_CREATE_LISTING = """
CREATE TEMP TABLE listing (url TEXT PRIMARY KEY, stamp TEXT, is_picture INTEGER, size INTEGER, problem TEXT)
WITHOUT ROWID
"""
# OCR is slow, and most pictures have no text. So a call that runs out of time has read the documents, smallest first.
_CREATE_WAITING = f"""
CREATE TEMP TABLE waiting AS SELECT url, listing.stamp, listing.problem FROM listing LEFT JOIN files USING (url)
WHERE files.stamp IS NOT listing.stamp OR seconds * {_RETRY_FACTOR} < ?
ORDER BY seconds IS NOT NULL, is_picture, size, url
"""
_DELETED = "url NOT IN (SELECT url FROM listing)"


class _File(NamedTuple):
    """A row of the table `files`."""

    url: str
    #: Its size and times when it was read. If it is empty, the next call looks at the file again.
    stamp: str = ""
    #: The SHA-256 of the bytes that were converted.
    digest: str = ""
    #: Why it has no page, and the kind of that error.
    problem: str | None = None
    kind: str | None = None
    #: If its conversion ran out of time, how long that had.
    seconds: float | None = None

    def is_worth_retrying(self, seconds: float) -> bool:
        return self.seconds is not None and self.seconds * _RETRY_FACTOR < seconds


class Problem(NamedTuple):
    url: str
    message: str
    kind: str


class FolderFiles:
    """For one call: `list_files`, `compare`, and if that finds work, `follow_changes` as the store's writer."""

    def __init__(self, store: SiteStore, ocr: OcrSettings) -> None:
        self._store = store
        self._database = store.database
        self._ocr = ocr
        # Another release, or OCR that is newly installed, may make more of the same bytes.
        self._converters = repr((VERSION, tuple(ocr), bool(find_program(ocr.program or "tesseract"))))
        #: How many files are listed, and how many of those are new or changed and not read yet.
        self.total = 0
        self.waiting = 0

    def list_files(self, entries: Iterable[FolderEntry], deadline: Deadline) -> None:
        """Raises TooLargeError or DeadlineError, since without the whole list deleted files would seem to exist."""
        self._database.execute(_CREATE_LISTING)
        rows: list[tuple[object, ...]] = []
        for self.total, entry in enumerate(entries, 1):
            if self.total > MAX_FILES:
                raise TooLargeError(f"the folder has more than {MAX_FILES:,} files; give one of its subfolders")
            deadline.check()
            rows.append(_listing_row(entry))
            if len(rows) == BATCH_ROWS:
                self._database.execute_many("INSERT INTO listing VALUES (?, ?, ?, ?, ?)", rows)
                rows.clear()
        self._database.execute_many("INSERT INTO listing VALUES (?, ?, ?, ?, ?)", rows)
        self._database.commit()

    def compare(self, seconds: float) -> bool:
        """Whether the store is behind the list. `seconds` is how long this call can spend on one file."""
        if self._store.fact(_CONVERTERS_FACT) != self._converters:
            self.waiting = self.total
            return True
        self._database.execute("DROP TABLE IF EXISTS temp.waiting")
        self._database.execute(_CREATE_WAITING, seconds)
        self.waiting = self._database.value("SELECT count(*) FROM waiting")
        return bool(self.waiting or self._database.value(f"SELECT 1 FROM files WHERE {_DELETED} LIMIT 1"))

    def follow_changes(self, seconds: float, deadline: Deadline) -> Iterator[str]:
        """Yields each file's address once it is dealt with. The caller commits, and may stop at any time."""
        database = self._database
        if self._store.fact(_CONVERTERS_FACT) != self._converters:
            database.execute(_CREATE_FILES)
            database.execute("UPDATE files SET stamp = '', digest = ''")
            self._store.set_fact(_CONVERTERS_FACT, self._converters)
        # Another call may have done some of the work while this one waited to write.
        self.compare(seconds)
        for url, *_ in database.scan("files", "url", "", _DELETED):
            self._set_status(url, PageStatus.GONE)
            database.execute("DELETE FROM files WHERE url = ?", url)
        position = 0
        query = f"SELECT rowid, * FROM waiting WHERE rowid > ? ORDER BY rowid LIMIT {BATCH_ROWS}"
        while rows := database.execute(query, position):
            for position, url, stamp, problem in rows:
                if deadline.expired or deadline.cancelled:
                    return
                file = self._unlisted(url, problem) if problem else self._read(url, stamp, deadline)
                database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", *file)
                if not file.is_worth_retrying(seconds):
                    self.waiting -= 1
                database.execute("DELETE FROM waiting WHERE rowid = ?", position)
                yield url

    def hide_outdated(self) -> None:
        """After `follow_changes`: the old text of a file that there was no time for must not be given as an answer."""
        query = "SELECT url FROM waiting JOIN files USING (url) WHERE files.stamp != waiting.stamp"
        for (url,) in self._database.execute(query):
            self._set_status(url, PageStatus.SKIPPED)
            self._database.execute("UPDATE files SET stamp = '' WHERE url = ?", url)

    def problems(self, seconds: float) -> Iterator[Problem]:
        """The files that have no page or only a part of one, unless another call with `seconds` will try again."""
        if self._store.fact(_CONVERTERS_FACT):
            for file in map(_File._make, self._database.scan("files", "url", "", "problem IS NOT NULL")):
                if not file.is_worth_retrying(seconds):
                    yield Problem(file.url, file.problem or "", file.kind or "")

    def _read(self, url: str, stamp: str, deadline: Deadline) -> _File:
        rows = self._database.execute("SELECT * FROM files WHERE url = ?", url)
        known = _File._make(rows[0]) if rows else _File(url)
        try:
            body = read_file(path_of(url))
        except DaedraError as error:
            self._set_status(url, PageStatus.GONE)
            # A file that is locked, or on a share that is away, may open next time.
            cause = getattr(error.__cause__, "strerror", None) or str(error)
            return _File(url, "" if isinstance(error, InvalidInputError) else stamp, "", cause, error.kind)
        changed_at = max(map(int, stamp.split()[1:3])) / 1e9
        is_just_written = abs(time.time() - changed_at) < _TIME_RESOLUTION_SECONDS
        file = _File(url, "" if is_just_written else stamp, hashlib.sha256(body).hexdigest())
        seconds = deadline.remaining()
        if known.digest == file.digest and (known.seconds is None or known.seconds >= seconds):
            self._set_status(url, PageStatus.KEPT)
            return known._replace(stamp=file.stamp)
        try:
            page = extract_page(
                body, content_type=None, url=url, options=ReadOptions(), deadline=deadline, ocr=self._ocr
            )
        except CancelledError:
            raise
        except DaedraError as error:
            self._set_status(url, PageStatus.GONE)
            if isinstance(error, DeadlineError):
                return file._replace(problem="it needs a longer timeout", kind=error.kind, seconds=seconds)
            # A package that is missing may be installed by the next call.
            file = _File(url) if isinstance(error, ConfigError) else file
            return file._replace(problem=str(error), kind=error.kind if body else EMPTY)
        self._store.pages.put(url, page, status=PageStatus.KEPT, validators=Validators(), now=time.time(), depth=0)
        if page.partial:
            problem = "only its start was read, and the rest needs a longer timeout"
            return file._replace(problem=problem, kind=DeadlineError.kind, seconds=seconds)
        return file

    def _unlisted(self, url: str, problem: str) -> _File:
        self._set_status(url, PageStatus.GONE)
        return _File(url, problem, problem=problem, kind=InvalidInputError.kind)

    def _set_status(self, url: str, status: PageStatus) -> None:
        record = self._store.pages.get(url)
        if record and record.status is not PageStatus.GONE:
            self._store.pages.update(record, status=status, checked_at=time.time())


def _listing_row(entry: FolderEntry) -> tuple[object, ...]:
    url, status = address_of(entry.path), entry.status
    if isinstance(status, OSError):
        problem = status.strerror or str(status)
        return url, problem, False, 0, problem
    # Programs that copy or unpack files set the first time to an old one. Nothing can set the second.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return url, stamp, os.path.splitext(entry.path)[1].lower() in _PICTURES, status.st_size, None
