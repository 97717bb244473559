"""Asking one backend once: its request, at most two follow-ups, and its answer tidied."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from ..backends.base import Answer, Context, Hit, Paging
from ..errors import BadReplyError, DaedraError
from ..models.details import clean_details
from ..models.query import Query
from ..net.messages import Reply, Request
from ..net.transport import Transport
from ..runtime.deadline import Deadline
from ..services.caller import send
from ..services.health import Success
from ..text.printable import printable_line, short_line
from ..text.urls import MAX_URL_LENGTH, host_of
from .catalog import ConfiguredBackend

_MAX_FOLLOW_UPS = 2
_MAX_HITS = 200
_MAX_TITLE = 200
_MAX_DESCRIPTION = 400
#: The kinds of error that a report names. Any other is reported as `error`.
_REPORTED_KINDS = ("blocked", "rate_limited", "timeout", "cancelled")

Outcome = Answer | DaedraError


def status_of(outcome: Outcome) -> str:
    if isinstance(outcome, Answer):
        return "ok" if outcome.hits else "empty"
    return outcome.kind if outcome.kind in _REPORTED_KINDS else "error"


def health_outcome(outcome: Outcome) -> Success | DaedraError:
    """The outcome as the health tracker records it."""
    if isinstance(outcome, Answer):
        return Success(has_results=bool(outcome.hits), cooldown_seconds=outcome.rest_seconds)
    return outcome


@dataclass(frozen=True)
class Cursor:
    """Which of its results a backend is asked for."""

    limit: int
    #: In the service's own paging.
    page: int = 1
    #: The canonical addresses that it has given so far.
    seen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attempt:
    """One request, built before it is sent: a query that the backend rejects then uses up none of its pace."""

    backend: ConfiguredBackend
    query: Query
    context: Context
    request: Request

    @classmethod
    def prepare(cls, backend: ConfiguredBackend, query: Query, user_agent: str, page: int = 1) -> Attempt | DaedraError:
        context = Context(user_agent, datetime.now(timezone.utc), backend.key)
        try:
            backend.check_key()
            request = backend.definition.build_request(query, context)
        except Exception as error:
            return backend.safe_error(error)
        if page > 1 and backend.definition.paging:
            request = _for_page(request, backend.definition.paging, page)
        return cls(backend, query, context, request)

    def changes_with_limit(self, limit: int) -> bool:
        """Whether the service would be asked for another number of results, if the query had this limit."""
        try:
            return self.backend.definition.build_request(replace(self.query, limit=limit), self.context) != self.request
        except Exception:  # A user's own backend may refuse the limit, and that must not end the search.
            return False

    def run(self, transport: Transport, deadline: Deadline, on_reply: Callable[[Reply], None] | None = None) -> Outcome:
        """Never raises: a fault in one backend, a user's own included, must not end the search."""
        request = self.request
        try:
            for _ in range(1 + _MAX_FOLLOW_UPS):
                reply = send(self.backend, request, transport, deadline)
                if on_reply:
                    on_reply(reply)
                parsed = self.backend.definition.parse(reply, self.query, self.context)
                if not isinstance(parsed, Request):
                    return _tidied(parsed, self.backend)
                request = parsed
            raise BadReplyError(f"the backend asked for more than {_MAX_FOLLOW_UPS} follow-up requests")
        except Exception as error:
            return self.backend.safe_error(error)


def _for_page(request: Request, paging: Paging, page: int) -> Request:
    selector = {paging.field: paging.second + (page - 2) * paging.step}
    if request.json is not None:
        return replace(request, json={**request.json, **selector})
    return replace(request, params={**request.params, **selector})


def _tidied(answer: Answer, backend: ConfiguredBackend) -> Answer:
    hits = [
        replace(
            hit,
            url=hit.url.strip().replace(" ", "%20"),
            title=short_line(hit.title, _MAX_TITLE) or host_of(hit.url),
            description=short_line(hit.description, _MAX_DESCRIPTION),
            published=short_line(hit.published or "", 40) or None,
            details=clean_details(**hit.details),
        )
        for hit in answer.hits[:_MAX_HITS]
        if _has_web_address(hit)
    ]
    if answer.hits and not hits:
        raise BadReplyError("no result has an http(s) address")
    return replace(answer, hits=tuple(hits), note=backend.safe_message(answer.note))


def _has_web_address(hit: Hit) -> bool:
    url = hit.url.strip()
    return len(url) <= MAX_URL_LENGTH and bool(host_of(url)) and printable_line(url) == url
