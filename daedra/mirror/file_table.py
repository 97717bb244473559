"""What a mirror knows about the Markdown files in its folder. All of it can be made again by reading them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..crawling.store.database import BATCH_ROWS, Database

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    name TEXT PRIMARY KEY, folded_name TEXT NOT NULL, stamp TEXT NOT NULL, key TEXT, url TEXT NOT NULL,
    title TEXT NOT NULL, digest TEXT NOT NULL, is_edited INTEGER NOT NULL, is_provisional INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_folded_name ON files (folded_name);
CREATE INDEX IF NOT EXISTS files_by_key ON files (key, name);
CREATE INDEX IF NOT EXISTS pages_by_hash ON pages (hash);
"""


class FileRecord(NamedTuple):
    name: str
    #: The name without the differences that some file systems ignore.
    folded_name: str
    #: The file's size and modification time. While they stay the same, the file need not be read again.
    stamp: str
    #: The key of its page. None for a file that is not a page's, such as the user's own.
    key: str | None = None
    url: str = ""
    title: str = ""
    digest: str = ""
    is_edited: bool = False
    #: No index has listed the file yet, so it may still be renamed.
    is_provisional: bool = False


class FileTable:
    """Only the store's writer may make one. Making it commits; its methods do not."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.execute_script(_SCHEMA)

    def named(self, name: str) -> FileRecord | None:
        return next(iter(self._select("name = ?", name)), None)

    def with_folded_name(self, folded_name: str) -> list[FileRecord]:
        return self._select("folded_name = ?", folded_name)

    def of_page(self, key: str, url: str) -> FileRecord | None:
        """The first release wrote a file for each spelling of an address. The one for `url` is preferred."""
        return next(iter(self._select("key = ? ORDER BY url != ?, name LIMIT 1", key, url)), None)

    def records(self) -> Iterator[FileRecord]:
        return map(FileRecord._make, self._database.scan("files", "name", ""))

    def pages(self, status: str | None = None) -> Iterator[FileRecord]:
        """The files of pages, or of those with one PageStatus value, in the order of their addresses."""
        condition = (
            "(key, name) > (?1, ?2) "
            "AND (?3 IS NULL OR ?3 = coalesce((SELECT status FROM pages WHERE pages.key = files.key), 'kept')) "
            "ORDER BY key, name LIMIT ?4"
        )
        last: tuple[str | None, str] = ("", "")
        while batch := self._select(condition, *last, status, BATCH_ROWS):
            yield from batch
            last = (batch[-1].key, batch[-1].name)

    def put(self, file: FileRecord) -> None:
        self._database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *file)

    def delete(self, name: str) -> None:
        self._database.execute("DELETE FROM files WHERE name = ?", name)

    def make_names_final(self) -> None:
        self._database.execute("UPDATE files SET is_provisional = 0 WHERE is_provisional")

    def _select(self, condition: str, *values: object) -> list[FileRecord]:
        return list(map(FileRecord._make, self._database.execute(f"SELECT * FROM files WHERE {condition}", *values)))
