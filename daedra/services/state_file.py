"""The SQLite file that holds the services' state, one JSON record for each service and address."""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

from .state import ServiceState

if TYPE_CHECKING:
    import sqlite3

FILE_NAME = "state.sqlite3"
FORMAT_VERSION = 1
# A write takes microseconds. This covers a holder of the lock that the scheduler has put aside.
_LOCK_SECONDS = 0.25
_MOST_SWAPS = 100
#: The fields of ServiceState that have another name in the file.
_STORED_NAMES = {
    "cooldown": "rest",
    "cooldown_cause": "rest_cause",
    "last_backoff": "rest_step",
    "refused_key": "rest_key",
}


class StateFile:
    """For one thread at a time. It is opened on first use, and raises the errors of `sqlite3` and `os` as they are."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, FILE_NAME)
        self._lock_seconds = _LOCK_SECONDS
        self._database: sqlite3.Connection | None = None
        self._opened: tuple[int, int] | None = None

    def read(self) -> dict[str, ServiceState]:
        rows = self._connect().execute("SELECT key, state FROM backends").fetchall()
        return {key: _decode(record) for key, record in rows}

    def edit(self, changes: Mapping[str, Callable[[ServiceState], object]]) -> Iterator[tuple[str, ServiceState]]:
        """Change the record of each key, and yield it once it is written. A change may be made again."""
        database = self._connect()
        if states := _swap(database, changes):
            yield from states.items()
            return
        # Another process wrote one of the records meanwhile. That happens less often to a single one.
        for key, change in changes.items():
            for _ in range(_MOST_SWAPS):
                if states := _swap(database, {key: change}):
                    yield key, states[key]
                    break
            else:
                raise TimeoutError("other processes keep changing it")

    def wait_for_locks(self, waits: bool) -> None:
        """Whether to wait a moment for another process's lock, as at first, or to fail at once."""
        seconds = _LOCK_SECONDS if waits else 0
        if seconds != self._lock_seconds:
            self._lock_seconds = seconds
            self.close()

    def delete(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.remove(self.path + suffix)

    def delete_records(self) -> None:
        self._connect().execute("DELETE FROM backends")

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            with suppress(Exception):
                database.close()

    def _connect(self) -> sqlite3.Connection:
        if self._database and self._opened != self._identity():
            self.close()
        if self._database is None:
            import sqlite3

            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            self._database = sqlite3.connect(
                self.path, timeout=self._lock_seconds, isolation_level=None, check_same_thread=False
            )
            _prepare(self._database, self._lock_seconds)
            self._opened = self._identity()
        return self._database

    def _identity(self) -> tuple[int, int] | None:
        """Changes with a fork, and when the file is deleted or replaced."""
        try:
            return os.getpid(), os.stat(self.path).st_ino
        except FileNotFoundError:
            return None


def is_busy(error: Exception) -> bool:
    """Whether other processes are using the file. Before Python 3.11, only the message of an error tells."""
    return isinstance(error, TimeoutError) or "is locked" in str(error)


def _swap(
    database: sqlite3.Connection, changes: Mapping[str, Callable[[ServiceState], object]]
) -> dict[str, ServiceState] | None:
    """Write all the records, or none if somebody else has changed one since it was read.

    A transaction would hold the file's lock while this thread waits for the GIL. A single statement does not.
    """
    marks = ", ".join("?" for _ in changes)
    stored = dict(database.execute(f"SELECT key, state FROM backends WHERE key IN ({marks})", list(changes)))
    states = {key: _decode(stored.get(key)) for key in changes}
    new_values: list[str] = []
    old_values: list[str | None] = []
    for key, state in states.items():
        changes[key](state)
        new_values += [key, _encode(state)]
        old_values += [key, stored.get(key)]
    rows = " UNION ALL ".join("SELECT ?, ?" for _ in changes)
    is_unchanged = " AND ".join("(SELECT state FROM backends WHERE key = ?) IS ?" for _ in changes)
    statement = f"INSERT OR REPLACE INTO backends (key, state) SELECT * FROM ({rows}) WHERE {is_unchanged}"
    return states if database.execute(statement, [*new_values, *old_values]).rowcount else None


def _prepare(database: sqlite3.Connection, lock_seconds: float) -> None:
    # The write-ahead log survives a killed process. Waiting for the disk would only guard against a power cut.
    # The log does not work across machines, so the file must be on a local disk.
    database.execute("PRAGMA synchronous = OFF")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise ValueError(f"its format {version} is that of a newer daedra")
    if version == 0:
        _switch_to_wal(database, lock_seconds)
        database.executescript(
            "BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS backends (key TEXT PRIMARY KEY, state TEXT NOT NULL);"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )


def _switch_to_wal(database: sqlite3.Connection, lock_seconds: float) -> None:
    """SQLite does not wait for the lock here, and processes that start together all create the file."""
    give_up = time.monotonic() + lock_seconds
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except database.OperationalError:
            if time.monotonic() > give_up:
                raise
            time.sleep(0.002)


def _encode(state: ServiceState) -> str:
    return json.dumps({_STORED_NAMES.get(name, name): value for name, value in asdict(state).items()})


def _decode(record: str | None) -> ServiceState:
    """A record that is missing or damaged starts afresh."""
    state = ServiceState()
    try:
        _fill(state, json.loads(record or "{}"))
    except (ValueError, TypeError, AttributeError):
        return ServiceState()
    return state


def _fill(target: Any, values: dict[str, Any]) -> None:
    for name, default in vars(target).items():
        stored_name = _STORED_NAMES.get(name, name)
        if is_dataclass(default):
            _fill(default, values.get(stored_name, {}))
            continue
        value = values.get(stored_name, default)
        if isinstance(value, str) != isinstance(default, str):
            raise TypeError(name)
        if isinstance(value, str) or (math.isfinite(value) and value >= 0):
            setattr(target, name, value)
