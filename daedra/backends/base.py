"""The contract of a search backend: describe yourself, build a request, parse a reply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..models.details import Details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from ..services.service import Service

SCRAPER_PACE = Pace(3, 6)
#: Safe search has nothing to remove from the results of these categories.
_NEVER_EXPLICIT = frozenset({"papers", "code", "companies", "legal"})


@dataclass(frozen=True)
class Hit:
    """One result in plain text. The client tidies whitespace, shortens it, and drops it if `url` is not http(s)."""

    title: str
    url: str
    description: str = ""
    #: ISO 8601; only the year, or the year and month, if no more is known.
    published: str | None = None
    #: The publisher's address where `url` hides it; domain filters then judge this one.
    publisher_url: str | None = None
    #: Typed facts, such as authors or votes. The client tidies these too, and drops empty ones.
    details: Details = field(default_factory=Details, hash=False)


@dataclass(frozen=True)
class Answer:
    """No hits means that the service itself said so. Every other outcome is an exception."""

    hits: Sequence[Hit]
    #: What the caller should know; it goes into the report's `detail`.
    note: str = ""
    #: A cooldown: the service answered, but wants no further request for this many seconds.
    rest_seconds: float = 0
    #: The hits are shown, but the search goes on to look for better ones.
    weak: bool = False


@dataclass(frozen=True)
class Context:
    """What a backend may know besides the query."""

    #: Names daedra and the operator's contact. It is sent unless the request sets another.
    user_agent: str
    #: In UTC.
    now: datetime
    #: The value of the backend's `key_variable`, if set.
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Paging:
    """The field that selects a later page. It is added to the request's JSON body, or else to its parameters."""

    field: str
    #: The field's value for the second page, and how much each further page adds to it.
    second: int = 2
    step: int = 1
    #: The service gives as many results as it is asked for, so a reply with fewer is its last.
    ends_at_short_reply: bool = False
    #: The service refuses any later page.
    last_page: int | None = None


class Backend(Service, ABC):
    """A search service. It never sleeps, retries, caches or opens a socket, and keeps no state.

    Requests name the service's real address; the client applies `DAEDRA_<NAME>_URL`. The client also follows redirects
    that stay on the same host or within `redirect_domains`, and hands any other to `parse`.

    `Service` has the attributes for its name, key, address, pace, quota and time in the cache.
    """

    #: Backends that search the same index give the same name here, and count once in the ranking. Empty: its own.
    index: str = ""
    categories: tuple[str, ...] = ("web",)
    #: The filters that the service applies, of `region`, `safe_search`, `time_range`, `category` and `domains`.
    filters: frozenset[str] = frozenset()
    #: Those that are sent, but that the service applies loosely or is not known to apply.
    loose_filters: frozenset[str] = frozenset()
    #: The client applies a time range itself, and keeps only the hits whose `published` lies in it.
    filtered_by_date: bool = False
    #: It shows explicit results even to harmless queries, so it is asked only with safe search off, or by name.
    needs_safe_search_off: bool = False

    #: The operator runs it to keep queries private, so public engines are asked only when it fails.
    own_instance: bool = False
    #: Why it is asked only when a call or DAEDRA_BACKENDS names it. Empty: it is on by default.
    only_when_named: str = ""
    #: Another backend, against whose pace the requests of this one count too, unless the operator sets its own.
    pace_from: str | None = None

    #: Each request costs money or quota, so it is sent only when its answer is needed.
    metered: bool = False
    #: It is free without a key, but can bill for requests that carry one. With a key it counts as metered.
    metered_with_key: bool = False
    #: Free, but allows so few requests that it is asked singly, after the other engines have failed or fallen short.
    small_allowance: bool = False
    #: Asked only when all others have failed.
    last_resort: bool = False
    #: Retries of a transient failure when no other backend is left.
    final_retries: int = 1

    #: How to ask for its later pages. It is used only where a higher `query.limit` does not change the request.
    paging: Paging | None = None

    #: A query that the service must be able to answer, for `daedra check`.
    probe: str = "python programming"
    #: The service refuses most servers, so `daedra check` takes a block as normal.
    often_blocks: bool = False

    @abstractmethod
    def build_request(self, query: Query, context: Context) -> Request:
        """Raises QueryRejectedError if the service cannot take this query."""

    @abstractmethod
    def parse(self, reply: Reply, query: Query, context: Context) -> Answer | Request:
        """Read a reply of any status. Return a Request to ask again, at most twice; its reply comes here as well.

        Raises BlockedError, RateLimitedError, CredentialError, QueryRejectedError, HttpError or BadReplyError.
        """

    def applied_filters(self, query: Query) -> frozenset[str]:
        """Override this where `filters` depends on the query."""
        return self.filters

    def ignored_filters(self, query: Query) -> tuple[str, ...]:
        """The filters that this query sets and the service cannot be trusted to apply.

        With `safe_search` or `time_range` among them, the backend is not asked.
        """
        needed = {
            "region": bool(query.region.country),
            "safe_search": query.safe_search == "strict" and not _NEVER_EXPLICIT.issuperset(self.categories),
            "time_range": query.time_range is not None and not self.filtered_by_date,
            "category": query.category not in ("web", *self.categories),
            "domains": bool(query.include_domains),
        }
        applied = self.applied_filters(query)
        return tuple(name for name, is_needed in needed.items() if is_needed and name not in applied)
