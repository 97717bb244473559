"""Asking one backend once: its request, at most one follow-up, and its answer tidied."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from ..backends.base import Answer, Context, Hit
from ..errors import BadReplyError, CredentialError, DaedraError
from ..models.deadline import Deadline
from ..models.query import Query
from ..models.urls import MAX_URL_LENGTH, host_matches, host_of
from ..net.messages import Reply, Request
from ..net.transport import Transport
from ..settings import MASK
from ..text.printable import printable_line
from .lineup import Member

MAX_REPLY_BYTES = 5_000_000
_MAX_HITS = 200
_MAX_TITLE = 200
_MAX_DESCRIPTION = 400
_MAX_MESSAGE = 400
_STATUS_OF_KIND = {kind: kind for kind in ("blocked", "rate_limited", "timeout", "cancelled")}

log = logging.getLogger(__name__)

Outcome = Answer | DaedraError


def status_of(outcome: Outcome) -> str:
    if isinstance(outcome, Answer):
        return "ok" if outcome.hits else "empty"
    return _STATUS_OF_KIND.get(outcome.kind, "error")


@dataclass(frozen=True)
class Attempt:
    """Preparing is apart from running, so that a query which a backend cannot take costs none of its pace."""

    member: Member
    query: Query
    context: Context
    request: Request

    @classmethod
    def prepare(cls, member: Member, query: Query, user_agent: str) -> Attempt | DaedraError:
        if member.key and not (member.key.isascii() and member.key.isprintable()):
            return CredentialError(f"{member.backend.key_variable} has characters that no key has; copy it again")
        context = Context(user_agent, datetime.now(timezone.utc), member.key)
        try:
            return cls(member, query, context, member.backend.build_request(query, context))
        except Exception as error:
            return reportable(error, member)

    def run(self, transport: Transport, deadline: Deadline, on_reply: Callable[[Reply], None] | None = None) -> Outcome:
        """Never raises: a fault in one backend, a user's own included, must not end the search."""
        request = self.request
        try:
            for _ in range(2):
                reply = send_to(self.member, request, transport, deadline, MAX_REPLY_BYTES)
                if on_reply:
                    on_reply(reply)
                parsed = self.member.backend.parse(reply, self.query, self.context)
                if not isinstance(parsed, Request):
                    return _tidied(parsed, self.member)
                request = parsed
            raise BadReplyError("the backend asked for more than one follow-up request")
        except Exception as error:
            return reportable(error, self.member)


def send_to(member: Member, request: Request, transport: Transport, deadline: Deadline, max_bytes: int) -> Reply:
    """Send to the backend's configured address, following only redirects that stay with the service."""
    routed = replace(request, url=member.route(request.url))

    def stays_with_service(target: str) -> bool:
        host = host_of(target)
        domains = () if member.url else member.backend.redirect_domains
        return host == host_of(routed.url) or any(host_matches(host, domain) for domain in domains)

    return replace(transport.send(routed, deadline, max_bytes=max_bytes, follow=stays_with_service), request=request)


def reportable(error: Exception, member: Member) -> DaedraError:
    """The error with a message that is safe to show: services echo keys."""
    if not isinstance(error, DaedraError):
        log.debug("%s raised %s", member.name, type(error).__name__)
        error = BadReplyError(f"the backend failed with {type(error).__name__}: {error}")
    error.args = (_plain(without_key(str(error), member), _MAX_MESSAGE),)
    return error.with_traceback(None)


def without_key(text: str, member: Member) -> str:
    return text.replace(member.key, MASK) if member.key else text


def _tidied(answer: Answer, member: Member) -> Answer:
    hits = [
        replace(
            hit,
            url=hit.url.strip().replace(" ", "%20"),
            title=_plain(hit.title, _MAX_TITLE) or host_of(hit.url),
            description=_plain(hit.description, _MAX_DESCRIPTION),
            published=_plain(hit.published or "", 40) or None,
        )
        for hit in answer.hits[:_MAX_HITS]
        if _has_web_address(hit)
    ]
    if answer.hits and not hits:
        raise BadReplyError("no result has an http(s) address")
    return replace(answer, hits=tuple(hits), note=_plain(without_key(answer.note, member), _MAX_MESSAGE))


def _has_web_address(hit: Hit) -> bool:
    url = hit.url.strip()
    return len(url) <= MAX_URL_LENGTH and bool(host_of(url)) and printable_line(url) == url


def _plain(text: str, limit: int) -> str:
    """One line without control characters, cut at a word."""
    line = printable_line(text[: limit * 20])
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1] + "…"
