"""All that is kept about one site, in a folder of its own: its pages, its crawl's state and its full-text index.

With a file for each site, the word statistics are the site's own, a damaged file loses only one site, and a mirror's
store travels with its folder.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import StoreError
from ...runtime.deadline import Deadline
from ..scope import page_key
from ..state import CrawlPass
from .database import Database, StoreBusyError, create_private_file, damaged, store_errors, write_lock
from .pages import PageTable

#: Format 2 added the tables `previous` and `doubts`, and stores positions in a form that format 1 did not have.
#: A store of format 1 is read as it is, so it may be read-only. Its first writer raises it.
FORMAT_VERSION = 2
FILE_NAME = "site.sqlite3"
#: The store's folder inside the folder of a mirror.
MIRROR_FOLDER = ".daedra"

# So long a value is most likely a real session id. A crawl takes that out of the address, which then has the old key.
_LONG_SESSION_ID = re.compile(r"[?&]session_?id=[^&]{16}", re.IGNORECASE)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- The pages; see pages.py.
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, title TEXT NOT NULL, status TEXT NOT NULL,
    hash TEXT NOT NULL, etag TEXT, last_modified TEXT, changed_at REAL NOT NULL, checked_at REAL NOT NULL,
    depth INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS pages_by_status ON pages (status, checked_at);
CREATE INDEX IF NOT EXISTS pages_by_hash ON pages (hash);
CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, markdown TEXT NOT NULL, details BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS previous (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, markdown TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS unindexed (id INTEGER PRIMARY KEY);
-- The pages whose new copy was not believed; see ../review.py.
CREATE TABLE IF NOT EXISTS doubts (
    key TEXT PRIMARY KEY, doubt TEXT NOT NULL, times INTEGER NOT NULL, since REAL NOT NULL
) WITHOUT ROWID;
-- The crawl's state; see sqlite_crawl_state.py.
CREATE TABLE IF NOT EXISTS candidates (
    key TEXT PRIMARY KEY, url TEXT NOT NULL, rank BLOB NOT NULL, status TEXT NOT NULL, link_text TEXT NOT NULL,
    calendar_steps INTEGER NOT NULL, alternative_url TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS queue ON candidates (rank) WHERE status = 'queued';
CREATE TABLE IF NOT EXISTS retries AS SELECT * FROM candidates;
CREATE TABLE IF NOT EXISTS marks (kind TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (kind, value));
CREATE TABLE IF NOT EXISTS positions (url TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS failures (url TEXT NOT NULL, error TEXT NOT NULL, kind TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, counters TEXT NOT NULL);
"""


class SiteStore:
    """A context manager. Any number of them may read one folder; to write, enter `writing`.

    The folder and its file are created if they are missing. Every method raises StoreError. A wait for a lock ends
    with `deadline`.
    """

    def __init__(self, folder: str | os.PathLike[str], deadline: Deadline | None = None) -> None:
        self.folder = Path(folder)
        path = self.folder / FILE_NAME
        with store_errors(self.folder):
            if not path.exists():
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                create_private_file(path)
        self.database = Database(path, deadline)
        self.pages = PageTable(self.database)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def fact(self, name: str) -> Any:
        """A value that `set_fact` stored, or None."""
        text = self.database.value("SELECT value FROM facts WHERE name = ?", name)
        try:
            return None if text is None else json.loads(text)
        except ValueError as error:
            raise damaged(self.database.path, error) from error

    def set_fact(self, name: str, value: object) -> None:
        """Keep any JSON value about the site as a whole."""
        self.database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def last_pass(self) -> CrawlPass | None:
        fields = self.fact("pass")
        return CrawlPass(**fields) if fields else None

    def save_pass(self, crawl_pass: CrawlPass) -> None:
        self.set_fact("pass", vars(crawl_pass))

    @contextmanager
    def writing(self, wait: Deadline | None = None) -> Iterator[None]:
        """Be the only writer. Changes that the block does not commit are discarded.

        Raises StoreBusyError if there is another writer, at once or when `wait` has expired.
        """
        if self.database.read_only:
            raise StoreError(f"cannot write to the store at {self.folder}: {self.database.unwritable}")
        with write_lock(self.folder, wait):
            try:
                if self.database.value("PRAGMA user_version") < FORMAT_VERSION:
                    self._update_keys()
                    self._create_missing_tables()
                yield
            finally:
                self.database.rollback()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> SiteStore:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _prepare(self) -> None:
        database = self.database
        version = database.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"the store {database.path} has format {version}, which a newer daedra wrote; "
                f"this one reads format {FORMAT_VERSION}. Upgrade daedra, or use another folder"
            )
        # With a write-ahead log this survives a killed process, and a power cut loses only the last pages.
        database.execute("PRAGMA synchronous = NORMAL")
        started = time.monotonic()
        while database.value("PRAGMA user_version") == 0:
            try:
                # Becoming the writer creates the tables.
                with self.writing():
                    pass
            except StoreBusyError:
                # Another process is creating them, and may then keep the lock for a whole crawl.
                if not database.wait_for_lock(since=started):
                    raise

    def _update_keys(self) -> None:
        """Format 1 gave one key to addresses that differ in `session_id`, or in escapes that are not UTF-8."""
        self.pages.update_keys(lambda url: None if _LONG_SESSION_ID.search(url) else page_key(url))
        self.database.commit()

    def _create_missing_tables(self) -> None:
        self.database.execute("PRAGMA journal_mode = WAL")
        self.database.execute_script(f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
