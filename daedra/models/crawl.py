"""The records that a crawl keeps about addresses. Their fields are plain values, so each fits a database row."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Rank(NamedTuple):
    """A page's place in the queue. Ranks compare field by field, and the lowest is read first."""

    #: It does not match `include`, and is read only for its links.
    unwanted: bool = False
    #: How well its address and link text match the query, negated so that the best match is lowest.
    negated_relevance: int = 0
    #: It is unlikely to add content: a login or search page, one of an endless series, or a document.
    low_value: bool = False
    #: It is outside the folder that the root's redirect led to, or it is a view such as a wiki's editor.
    outside_start_folder: bool = False
    #: No sitemap or llms.txt lists it.
    unlisted: bool = False
    #: How many links lead from the root to it.
    depth: int = 0
    #: How many segments its path has; a query string counts as one.
    path_depth: int = 0
    #: Breaks ties in favour of the page that was found first.
    discovery_order: int = 0


class CandidateStatus(Enum):
    QUEUED = "queued"
    #: Taken from the queue, with no outcome yet. A crawl that resumes must queue these again.
    STARTED = "started"
    DONE = "done"


class Candidate(NamedTuple):
    """A page that a crawl knows of."""

    #: The same for every spelling of the page's address.
    key: str
    url: str
    rank: Rank
    status: CandidateStatus = CandidateStatus.QUEUED
    link_text: str = ""
    #: How far it is along a series of dated pages that said nothing new; see crawling/calendars.py.
    calendar_steps: int = 0
    #: Another spelling of the address, to try if `url` fails.
    alternative_url: str | None = None


class Validators(NamedTuple):
    """A reply's ETag and Last-Modified, with which the site can be asked whether the page has changed since."""

    etag: str | None = None
    last_modified: str | None = None

    def conditions(self) -> dict[str, str]:
        """The headers of a conditional request."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


@dataclass(frozen=True)
class FailedPage:
    url: str
    error: str
    #: The kind of the DaedraError.
    kind: str
