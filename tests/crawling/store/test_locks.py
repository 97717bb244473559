"""Waiting for a store that another program has locked."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from daedra.crawling.store import database
from daedra.crawling.store.site_store import FILE_NAME, SiteStore
from daedra.errors import CancelledError, StoreError
from daedra.runtime.deadline import Deadline


@pytest.fixture(autouse=True)
def _endless_patience(monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 600)


@contextmanager
def being_created(folder):
    with database.write_lock(folder):
        yield


@contextmanager
def locked_for_all(folder):
    SiteStore(folder).close()
    with closing(sqlite3.connect(folder / FILE_NAME, isolation_level=None)) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        yield


@pytest.mark.parametrize("lock", [being_created, locked_for_all])
def test_the_wait_ends_with_the_deadline_or_a_cancellation(tmp_path, lock):
    with lock(tmp_path):
        with pytest.raises(StoreError, match=r"locked|another daedra"):
            SiteStore(tmp_path, Deadline(0.01))
        cancelled = Deadline(600)
        cancelled.cancel()
        with pytest.raises(CancelledError):
            SiteStore(tmp_path, cancelled)


@pytest.mark.parametrize(
    "write",
    [
        lambda store: store.set_fact("tide", "high"),
        lambda store: store.database.execute_script("BEGIN; INSERT INTO facts VALUES ('tide', '\"high\"');"),
    ],
)
def test_a_write_goes_on_when_the_lock_is_released(tmp_path, write):
    with SiteStore(tmp_path, Deadline(600)) as store:
        holder = sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None, check_same_thread=False)
        holder.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, holder.close).start()
        write(store)
        assert store.fact("tide") == "high"
