"""A crawl's state in SQLite, for a crawl that resumes or is too large for memory."""

from __future__ import annotations

import json
import struct
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any

from ...models.crawl import Candidate, CandidateStatus, FailedPage, Rank
from ..state import Candidates, CrawlPass, CrawlProgress, CrawlState
from .database import Database

_TABLES = ("candidates", "retries", "marks", "positions", "failures", "progress")
_QUEUE_AGAIN = (
    "INSERT OR IGNORE INTO candidates "
    "SELECT key, url, rank, 'queued', link_text, calendar_steps, alternative_url FROM retries",
    "UPDATE candidates SET status = 'queued' WHERE status = 'started'",
    "DELETE FROM marks WHERE kind = 'failed_url' AND value IN (SELECT url FROM retries)",
    "DELETE FROM failures WHERE url IN (SELECT url FROM retries)",
    "DELETE FROM retries",
)
# Every page repeats the site's navigation, so most links are among the candidates that were used last.
_CACHED_CANDIDATES = 2048
# A rank is stored as bytes that sort as the rank does: big-endian numbers, shifted so that none is negative.
_RANK_BYTES = struct.Struct(f">{len(Rank._fields)}I")
_RANK_SHIFT = 2**31


class SqliteCrawlState(CrawlState):
    """Goes on from the last `commit`. The candidates that were started then, or are to be retried, are queued again.

    Only the store's writer may make one. After a rollback it is out of date, and a new one is needed.
    """

    def __init__(self, database: Database, crawl_pass: CrawlPass) -> None:
        self._database = database
        self._disallowed_marks = _Marks(database, "disallowed_url")
        for statement in _QUEUE_AGAIN:
            database.execute(statement)
        crawl_pass.pages_to_retry = 0
        self._cached_candidates = _SqliteCandidates(database)
        super().__init__(
            crawl_pass,
            CrawlProgress(**json.loads(database.value("SELECT counters FROM progress") or "{}")),
            self._cached_candidates,
            read_keys=_Marks(database, "read_key"),
            content_hashes=_Marks(database, "content_hash"),
            observations=_Marks(database, "observation"),
            positions=_SqlitePositions(database),
            failed_urls=_CachedMarks(database, "failed_url"),
            disallowed_urls=list(self._disallowed_marks),
            failures=[FailedPage(*row) for row in database.execute("SELECT * FROM failures ORDER BY rowid")],
            is_resumable=True,
        )
        self._disallowed_saved, self._failures_saved = len(self.disallowed_urls), len(self.failures)

    @staticmethod
    def clear(database: Database) -> None:
        """Forget the crawl, so that the next state starts at the root. The stored pages stay."""
        for table in _TABLES:
            database.execute(f"DELETE FROM {table}")

    def commit(self) -> None:
        """Make the state last, together with every other change to the database."""
        for url in self.disallowed_urls[self._disallowed_saved :]:
            self._disallowed_marks.add(url)
        for failure in self.failures[self._failures_saved :]:
            self._database.execute("INSERT INTO failures VALUES (?, ?, ?)", failure.url, failure.error, failure.kind)
        self._disallowed_saved, self._failures_saved = len(self.disallowed_urls), len(self.failures)
        self._database.execute("INSERT OR REPLACE INTO progress VALUES (1, ?)", json.dumps(vars(self.progress)))
        self._database.commit()

    def clear_cache(self) -> None:
        self._cached_candidates.recent.clear()

    def retry_later(self, candidate: Candidate) -> None:
        super().retry_later(candidate)
        self._database.execute("INSERT INTO retries VALUES (?, ?, ?, ?, ?, ?, ?)", *_row(candidate))


def failed_pages(database: Database) -> set[str]:
    """The pages that the latest pass could not read. A broken link, or one to a video, is no such failure."""
    condition = "kind NOT IN ('http_error', 'unsupported', 'refused') OR url IN (SELECT url FROM retries)"
    return {url for (url,) in database.execute(f"SELECT url FROM failures WHERE {condition}")}


def count_doubted(database: Database) -> int:
    """How many stored pages the latest pass did not replace, because what the site sent looked like an outage."""
    return int(
        database.value("SELECT count(*) FROM failures WHERE kind = 'doubted' AND url IN (SELECT url FROM pages)")
    )


def count_timed_out(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM failures WHERE kind = 'timeout'"))


def count_disallowed(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM marks WHERE kind = 'disallowed_url'"))


class _SqliteCandidates(Candidates):
    def __init__(self, database: Database) -> None:
        self._database = database
        counts = database.execute("SELECT status, count(*) FROM candidates GROUP BY status")
        self.counts = Counter({CandidateStatus(status): count for status, count in counts})
        self.recent: OrderedDict[str, Candidate | None] = OrderedDict()

    def get(self, key: str) -> Candidate | None:
        if key in self.recent:
            self.recent.move_to_end(key)
            return self.recent[key]
        rows = self._database.execute("SELECT * FROM candidates WHERE key = ?", key)
        candidate = _candidate(rows[0]) if rows else None
        self.recent[key] = candidate
        if len(self.recent) > _CACHED_CANDIDATES:
            self.recent.popitem(last=False)
        return candidate

    def put(self, candidate: Candidate) -> None:
        old = self.get(candidate.key)
        self._database.execute("INSERT OR REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)", *_row(candidate))
        if old:
            self.counts[old.status] -= 1
        self.counts[candidate.status] += 1
        self.recent[candidate.key] = candidate

    def delete(self, key: str) -> None:
        if old := self.get(key):
            self._database.execute("DELETE FROM candidates WHERE key = ?", key)
            self.counts[old.status] -= 1
            self.recent[key] = None

    def best_queued(self) -> Candidate | None:
        rows = self._database.execute("SELECT * FROM candidates WHERE status = 'queued' ORDER BY rank LIMIT 1")
        return _candidate(rows[0]) if rows else None

    def queued(self) -> Iterable[Candidate]:
        return map(_candidate, self._database.scan("candidates", "key", "", "+status = 'queued'"))


class _Marks:
    """One of the sets of strings that share the table `marks`."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def add(self, value: str) -> None:
        self._database.execute("INSERT OR IGNORE INTO marks VALUES (?, ?)", self._kind, value)

    def __contains__(self, value: object) -> bool:
        return bool(self._database.execute("SELECT 1 FROM marks WHERE kind = ? AND value = ?", self._kind, value))

    def __iter__(self) -> Iterator[str]:
        rows = self._database.execute("SELECT value FROM marks WHERE kind = ? ORDER BY rowid", self._kind)
        return (value for (value,) in rows)


class _CachedMarks(set[str]):
    """A small set that is looked into for every link, and so is kept in memory too."""

    def __init__(self, database: Database, kind: str) -> None:
        self._stored = _Marks(database, kind)
        super().__init__(self._stored)

    def add(self, value: str) -> None:
        super().add(value)
        self._stored.add(value)


class _SqlitePositions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._count = int(database.value("SELECT count(*) FROM positions"))

    def get(self, url: str, default: int) -> int:
        position = self._database.value("SELECT position FROM positions WHERE url = ?", url)
        return default if position is None else int(position)

    def __setitem__(self, url: str, position: int) -> None:
        if not self._database.execute("SELECT 1 FROM positions WHERE url = ?", url):
            self._count += 1
        self._database.execute("INSERT OR REPLACE INTO positions VALUES (?, ?)", url, position)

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
