"""One SQLite file that threads and processes share, with its failures as StoreError."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar

from ...errors import CancelledError, StoreError
from ...runtime.deadline import Deadline

try:
    import sqlite3
except ImportError as error:
    raise StoreError("storing a site needs the module sqlite3, and this Python was built without it") from error

LOCK_NAME = "lock"
_LOCK_POLL_SECONDS = 0.05
# Writers take turns through `write_lock`, so SQLite's own lock is only waited for during a checkpoint or a recovery.
_BUSY_SECONDS = 10.0
# A lock is waited for this long even after the deadline, since the pages that were read should not be lost to it.
_BRIEF_LOCK_SECONDS = 0.1
_BUSY_POLL_SECONDS = 0.01
BATCH_ROWS = 500

Result = TypeVar("Result")


class StoreBusyError(StoreError):
    """Another thread or process is writing to the store."""


class Database:
    """Thread-safe. A change lasts only once it is committed; closing discards the rest.

    `deadline` ends only a wait for another program's lock, so work that is done can still be committed after it.
    """

    def __init__(self, path: Path, deadline: Deadline | None = None) -> None:
        self.path = path
        self._deadline = deadline
        #: Why nothing can be written, if that is known.
        self.unwritable = None if os.access(path.parent, os.W_OK) and os.access(path, os.W_OK) else "it is read-only"
        self._lock = threading.Lock()
        if self.read_only:
            # To read a write-ahead log SQLite wants to create files beside it, unless told that nothing can change.
            self._connect("mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1")
            return
        self._connect("mode=rw")
        if self._lacks_space():
            # Readers share an index of the log, in a file. One that locks the others out keeps it in memory instead.
            self.close()
            self._connect("mode=rw")
            self.execute("PRAGMA locking_mode = EXCLUSIVE")
            self.unwritable = "its disk is full, or failing"

    @property
    def read_only(self) -> bool:
        return self.unwritable is not None

    def _connect(self, mode: str) -> None:
        address = f"{file_uri(self.path.absolute())}?{mode}"
        with store_errors(self.path):
            self._connection = sqlite3.connect(address, uri=True, timeout=0, check_same_thread=False)

    def _lacks_space(self) -> bool:
        try:
            self._connection.execute("PRAGMA user_version").fetchall()
        except sqlite3.Error as error:
            return "disk I/O error" in str(error) or "disk is full" in str(error)
        return False

    def execute(self, statement: str, *values: object) -> list[Any]:
        """The rows that the statement gives. A statement that changes rows begins a transaction."""
        return self._when_unlocked(lambda: self._connection.execute(statement, values).fetchall())

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(statement, *values)
        return rows[0][0] if rows else None

    def scan(self, table: str, key: str, start: int | str, condition: str = "1") -> Iterator[Any]:
        """The matching rows after `start`, in the order of `key`, which is the table's first column.

        Few are in memory at once, and the caller may change the table while it iterates.
        """
        query = f"SELECT * FROM {table} WHERE {condition} AND {key} > ? ORDER BY {key} LIMIT {BATCH_ROWS}"
        last = start
        while rows := self.execute(query, last):
            yield from rows
            last = rows[-1][0]

    def execute_many(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        self._when_unlocked(lambda: self._connection.executemany(statement, rows))

    def execute_script(self, script: str) -> None:
        """Commits first. A script that met a lock is run again from its start."""

        def run_script() -> None:
            try:
                self._connection.executescript(script)
            except sqlite3.Error:
                self._connection.rollback()
                raise

        self.commit()
        self._when_unlocked(run_script)

    def commit(self) -> None:
        self._when_unlocked(self._connection.commit)

    def rollback(self) -> None:
        with self._lock, suppress(sqlite3.Error):
            self._connection.rollback()

    def checkpoint(self) -> None:
        """Empty the write-ahead log into the file if no reader is in the way, so that the folder has its true size."""
        with self._lock, suppress(sqlite3.Error):
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within the block, every read sees the same data, whatever other processes commit."""
        self.execute("BEGIN")
        try:
            yield
        finally:
            self.rollback()

    def close(self) -> None:
        with self._lock, suppress(sqlite3.Error):
            self._connection.close()

    def _when_unlocked(self, action: Callable[[], Result]) -> Result:
        """Waits here, because SQLite's own wait for a lock cannot be cancelled."""
        started = time.monotonic()
        while True:
            try:
                with self._lock:
                    return action()
            except sqlite3.Error as error:
                if "database is locked" not in str(error) or not self.wait_for_lock(since=started):
                    raise _explained(error, self.path) from error

    def wait_for_lock(self, since: float) -> bool:
        """Pause briefly. False if the wait, which began at that monotonic time, should end instead."""
        waited = time.monotonic() - since
        if self._deadline and waited > _BRIEF_LOCK_SECONDS:
            if self._deadline.cancelled:
                raise CancelledError("cancelled")
            if self._deadline.expired:
                return False
        time.sleep(_BUSY_POLL_SECONDS)
        return waited < _BUSY_SECONDS


def file_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share becomes part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


@contextmanager
def write_lock(folder: Path, wait: Deadline | None = None) -> Iterator[None]:
    """A transaction on an empty database: a lock that works on every system and ends with its process."""
    path = folder / LOCK_NAME
    create_private_file(path)
    with store_errors(path):
        connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    with closing(connection):
        while not _try_to_lock(connection, path):
            if wait is None or wait.remaining() <= 2 * _LOCK_POLL_SECONDS:
                raise StoreBusyError(f"another daedra is writing to {folder}; try again when it has finished")
            wait.sleep(_LOCK_POLL_SECONDS)
        yield


def _try_to_lock(connection: sqlite3.Connection, path: Path) -> bool:
    with store_errors(path):
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                return False
            raise
    return True


def create_private_file(path: Path) -> None:
    """Create the file, empty, unless it exists. SQLite gives its journals the same permissions."""
    # An existing file is never opened here, because closing it would release this process's locks on it.
    with store_errors(path), suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise _explained(error, path) from error
    except OSError as error:
        raise StoreError(f"cannot use the store at {path}: {error.strerror or error}") from error


def damaged(path: Path, cause: object) -> StoreError:
    return StoreError(f"the store {path} is damaged ({cause}); delete the folder {path.parent} to read the site again")


def _explained(error: sqlite3.Error, path: Path) -> StoreError:
    # Python raises the base class itself only for a corrupt file and for one that is not a database.
    if type(error) is sqlite3.DatabaseError:
        return damaged(path, error)
    # Python 3.10 gives no error code, so the message has to do.
    if "no such module: fts5" in str(error):
        return StoreError(
            f"searching a site needs SQLite with FTS5, and this Python's SQLite {sqlite3.sqlite_version} lacks it"
        )
    return StoreError(f"cannot use the store at {path}: {error}. What was stored before is kept")
