"""A crawl's state in SQLite, for a crawl that resumes or is too large for memory."""

from __future__ import annotations

import json
import struct
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from ...models.crawl import Candidate, CandidateStatus, FailedPage, Rank
from ..state import CrawlProgress, CrawlState, Mark
from .database import Database

SCHEMA = """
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
_TABLES = ("candidates", "retries", "marks", "positions", "failures", "progress")
_BATCH = 500
# Every page repeats the site's navigation, so most links are among the candidates that were used last.
_CACHED_CANDIDATES = 4096
# A rank is stored as bytes that sort as the rank does: big-endian numbers, shifted so that none is negative.
_RANK_BYTES = struct.Struct(f">{len(Rank._fields)}I")
_RANK_SHIFT = 2**31


class SqliteCrawlState(CrawlState):
    """Goes on from the last `commit`, with the candidates that were started then queued again.

    Only the store's writer may make one. After a rollback it is out of date, and a new one is needed.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        database.execute("UPDATE candidates SET status = 'queued' WHERE status = 'started'")
        self.progress = CrawlProgress(**json.loads(database.value("SELECT counters FROM progress") or "{}"))
        counts = database.execute("SELECT status, count(*) FROM candidates GROUP BY status")
        self._counts = Counter({CandidateStatus(status): count for status, count in counts})
        self._total = sum(self._counts.values())
        self._recent: OrderedDict[str, Candidate | None] = OrderedDict()
        self._marks = {kind: _Marks(database, kind) for kind in Mark}
        self._positions = _Positions(database)

    @staticmethod
    def clear(database: Database) -> None:
        """Forget the crawl, so that the next state starts at the root. The stored pages stay."""
        for table in _TABLES:
            database.execute(f"DELETE FROM {table}")

    def commit(self) -> None:
        """Make the state last, together with every other change to the database."""
        self._database.execute("INSERT OR REPLACE INTO progress VALUES (1, ?)", json.dumps(asdict(self.progress)))
        self._database.commit()

    def get(self, key: str) -> Candidate | None:
        if key in self._recent:
            self._recent.move_to_end(key)
            return self._recent[key]
        rows = self._database.execute("SELECT * FROM candidates WHERE key = ?", key)
        candidate = _candidate(rows[0]) if rows else None
        self._recent[key] = candidate
        if len(self._recent) > _CACHED_CANDIDATES:
            self._recent.popitem(last=False)
        return candidate

    def put(self, candidate: Candidate) -> None:
        old = self.get(candidate.key)
        self._database.execute("INSERT OR REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)", *_row(candidate))
        if old:
            self._counts[old.status] -= 1
        else:
            self._total += 1
        self._counts[candidate.status] += 1
        self._recent[candidate.key] = candidate

    def delete(self, key: str) -> None:
        old = self.get(key)
        if old:
            self._database.execute("DELETE FROM candidates WHERE key = ?", key)
            self._counts[old.status] -= 1
            self._total -= 1
            self._recent[key] = None

    def best_queued(self) -> Candidate | None:
        rows = self._database.execute("SELECT * FROM candidates WHERE status = 'queued' ORDER BY rank LIMIT 1")
        return _candidate(rows[0]) if rows else None

    def queued(self) -> Iterable[Candidate]:
        last_key = ""
        query = "SELECT * FROM candidates WHERE key > ? AND +status = 'queued' ORDER BY key LIMIT ?"
        while batch := [_candidate(row) for row in self._database.execute(query, last_key, _BATCH)]:
            yield from batch
            last_key = batch[-1].key

    def count(self, status: CandidateStatus | None = None) -> int:
        return self._total if status is None else self._counts[status]

    def mark(self, kind: Mark, value: str) -> None:
        self._marks[kind].add(value)

    def marked(self, kind: Mark) -> Collection[str]:
        return self._marks[kind]

    def add_page(self, url: str, position: int) -> None:
        self._positions.add(url, position)

    def pages(self) -> Mapping[str, int]:
        return self._positions

    def add_failure(self, failure: FailedPage) -> None:
        self._database.execute("INSERT INTO failures VALUES (?, ?, ?)", failure.url, failure.error, failure.kind)

    def failures(self) -> Iterable[FailedPage]:
        return [FailedPage(*row) for row in self._database.execute("SELECT * FROM failures ORDER BY rowid")]

    def retry_later(self, candidate: Candidate) -> None:
        """Remember a candidate whose failure may be temporary, for `queue_retries`."""
        self._database.execute("INSERT INTO retries VALUES (?, ?, ?, ?, ?, ?, ?)", *_row(candidate))

    def queue_retries(self) -> None:
        """Queue the candidates of `retry_later` again, and forget that they failed."""
        for candidate in map(_candidate, self._database.execute("SELECT * FROM retries")):
            self._marks[Mark.FAILED_URL].discard(candidate.url)
            if self.get(candidate.key) is None:
                self.put(candidate._replace(status=CandidateStatus.QUEUED))
        self._database.execute("DELETE FROM failures WHERE url IN (SELECT url FROM retries)")
        self._database.execute("DELETE FROM retries")


def count_failures(database: Database) -> int:
    """How many pages the latest pass could not read. A broken link, or one to a video, is no such failure."""
    condition = "kind NOT IN ('http_error', 'unsupported', 'refused') OR url IN (SELECT url FROM retries)"
    return int(database.value(f"SELECT count(*) FROM failures WHERE {condition}"))


def count_disallowed(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM marks WHERE kind = ?", Mark.DISALLOWED_URL.value))


class _Marks(Collection[str]):
    def __init__(self, database: Database, kind: Mark) -> None:
        self._database = database
        self._kind = kind.value
        self._count = int(database.value("SELECT count(*) FROM marks WHERE kind = ?", self._kind))
        # Failed addresses are few and are looked up for every link, so they are in memory too.
        self._in_memory = set(self) if kind is Mark.FAILED_URL else None

    def add(self, value: str) -> None:
        if value not in self:
            self._database.execute("INSERT INTO marks VALUES (?, ?)", self._kind, value)
            self._count += 1
            if self._in_memory is not None:
                self._in_memory.add(value)

    def discard(self, value: str) -> None:
        if value in self:
            self._database.execute("DELETE FROM marks WHERE kind = ? AND value = ?", self._kind, value)
            self._count -= 1
            if self._in_memory is not None:
                self._in_memory.remove(value)

    def __contains__(self, value: object) -> bool:
        if self._in_memory is not None:
            return value in self._in_memory
        return bool(self._database.execute("SELECT 1 FROM marks WHERE kind = ? AND value = ?", self._kind, value))

    def __iter__(self) -> Iterator[str]:
        rows = self._database.execute("SELECT value FROM marks WHERE kind = ? ORDER BY rowid", self._kind)
        return (value for (value,) in rows)

    def __len__(self) -> int:
        return self._count


class _Positions(Mapping[str, int]):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._count = int(database.value("SELECT count(*) FROM positions"))

    def add(self, url: str, position: int) -> None:
        if url not in self:
            self._count += 1
        self._database.execute("INSERT OR REPLACE INTO positions VALUES (?, ?)", url, position)

    def __getitem__(self, url: str) -> int:
        position = self._database.value("SELECT position FROM positions WHERE url = ?", url)
        if position is None:
            raise KeyError(url)
        return int(position)

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM positions ORDER BY position"))

    def __len__(self) -> int:
        return self._count


def _row(candidate: Candidate) -> tuple[object, ...]:
    key, url, rank, status, link_text, calendar_steps, alternative_url = candidate
    rank_bytes = _RANK_BYTES.pack(*(value + _RANK_SHIFT for value in rank))
    return key, url, rank_bytes, status.value, link_text, calendar_steps, alternative_url


def _candidate(row: tuple[Any, ...]) -> Candidate:
    key, url, rank_bytes, status, link_text, calendar_steps, alternative_url = row
    rank = Rank._make(value - _RANK_SHIFT for value in _RANK_BYTES.unpack(rank_bytes))
    return Candidate(key, url, rank, CandidateStatus(status), link_text, calendar_steps, alternative_url)
