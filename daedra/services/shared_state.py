"""The services' state, which processes share through one SQLite file.

The file never fails or stalls a search: on any trouble the store goes on in memory, from the last state that it saw,
and tries the file again later.
"""

from __future__ import annotations

import json
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

from ..errors import ConfigError
from ..models.deadline import Clock
from .state import Result, ServiceState, StateStore

if TYPE_CHECKING:
    import sqlite3

FILE_NAME = "state.sqlite3"
FORMAT_VERSION = 1
# A write takes microseconds. This covers a holder of the lock that the scheduler has put aside.
_LOCK_SECONDS = 0.25
_RETRY_SECONDS = 30.0
_MOST_SWAPS = 100
#: The fields of ServiceState that have another name in the file.
_STORED_NAMES = {
    "cooldown": "rest",
    "cooldown_cause": "rest_cause",
    "last_backoff": "rest_step",
    "refused_key": "rest_key",
}

log = logging.getLogger(__name__)


class SharedStore(StateStore):
    """The file is opened on first use."""

    def __init__(self, folder: str, clock: Clock = time.monotonic) -> None:
        super().__init__()
        self._path = os.path.join(folder, FILE_NAME)
        self._clock = clock
        self._file_lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._opened: tuple[int, int] | None = None
        self._trouble = ""
        self._retry_at = -math.inf

    def read(self, keys: Sequence[str]) -> list[ServiceState]:
        with self._file_lock:
            with self._tolerating_trouble():
                if database := self._connect():
                    rows = dict(database.execute("SELECT key, state FROM backends"))
                    self._states.update((key, _decode(rows.get(key))) for key in keys)
            return super().read(keys)

    def edit(self, key: str, change: Callable[[ServiceState], Result]) -> Result:
        with self._file_lock:
            with self._tolerating_trouble():
                if database := self._connect():
                    self._states[key], result = _swap(database, key, change)
                    return result
            return super().edit(key, change)

    def reset(self) -> None:
        """Delete the file, which also clears a damaged one. Other processes notice and open the new one."""
        with self._file_lock:
            self._disconnect()
            self._trouble, self._retry_at = "", -math.inf
            super().reset()
            try:
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        os.remove(self._path + suffix)
            except OSError as error:
                # Windows cannot delete a file that another process has open.
                if not (isinstance(error, PermissionError) and self._delete_records()):
                    raise ConfigError(f"cannot reset the state in {self._path}: {error.strerror}") from error

    def _delete_records(self) -> bool:
        with self._tolerating_trouble():
            database = self._connect()
            if database:
                database.execute("DELETE FROM backends")
                return True
        return False

    @property
    def location(self) -> str:
        return self._path

    @property
    def trouble(self) -> str:
        return self._trouble

    def close(self) -> None:
        with self._file_lock:
            self._disconnect()

    @contextmanager
    def _tolerating_trouble(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # sqlite3 may be missing, so its error types cannot be named here.
            self._disconnect()
            self._trouble, self._retry_at = str(error), self._clock() + _RETRY_SECONDS
            log.info("cannot use %s (%s); keeping the backends' state in memory", self._path, error)
        except BaseException:
            self._disconnect()  # Ctrl-C must not leave a transaction open.
            raise

    def _connect(self) -> sqlite3.Connection | None:
        if self._database and self._opened != self._identity():
            self._disconnect()
        if self._database is None and self._clock() >= self._retry_at:
            import sqlite3

            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            _prepare(self._database)
            self._opened, self._trouble = self._identity(), ""
        return self._database

    def _identity(self) -> tuple[int, int] | None:
        """Changes with a fork, and when the file is deleted or replaced."""
        try:
            return os.getpid(), os.stat(self._path).st_ino
        except FileNotFoundError:
            return None

    def _disconnect(self) -> None:
        database, self._database = self._database, None
        if database:
            with suppress(Exception):
                database.close()


def _swap(
    database: sqlite3.Connection, key: str, change: Callable[[ServiceState], Result]
) -> tuple[ServiceState, Result]:
    """Write only if nobody else has. A transaction would hold the file's lock while this thread waits for the GIL."""
    for _ in range(_MOST_SWAPS):
        rows = database.execute("SELECT state FROM backends WHERE key = ?", (key,)).fetchall()
        state = _decode(rows[0][0] if rows else None)
        result = change(state)
        values = (_encode(state), key, *(rows[0] if rows else ()))
        update = "UPDATE backends SET state = ? WHERE key = ? AND state = ?"
        insert = "INSERT OR IGNORE INTO backends (state, key) VALUES (?, ?)"
        if database.execute(update if rows else insert, values).rowcount:
            return state, result
    raise TimeoutError("other processes keep changing it")


def _prepare(database: sqlite3.Connection) -> None:
    # The write-ahead log survives a killed process. Waiting for the disk would only guard against a power cut.
    database.execute("PRAGMA synchronous = OFF")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise ValueError(f"its format {version} is that of a newer daedra")
    if version == 0:
        _switch_to_wal(database)
        database.executescript(
            "BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS backends (key TEXT PRIMARY KEY, state TEXT NOT NULL);"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )


def _switch_to_wal(database: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock here, and processes that start together all create the file."""
    give_up = time.monotonic() + _LOCK_SECONDS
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
