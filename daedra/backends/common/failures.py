"""The error that a reply's status usually stands for. A backend handles its special cases first."""

from __future__ import annotations

from typing import Any

from ...errors import (
    BadReplyError,
    BlockedError,
    CredentialError,
    DaedraError,
    HttpError,
    QueryRejectedError,
    RateLimitedError,
)
from ...net.messages import Reply
from ...text.urls import host_of


def error_body(reply: Reply) -> Any:
    """The JSON of a failed reply, or None: errors are often plain text or HTML."""
    try:
        return reply.json()
    except BadReplyError:
        return None


def failure(reply: Reply, message: str = "") -> DaedraError:
    """`message` is the service's own explanation."""
    summary = _status(reply, message)
    if reply.status == 429:
        return rate_limited(reply, message)
    if reply.status in (401, 403):
        return BlockedError(f"refused ({summary})")
    if reply.status in (400, 413, 414, 422):
        return QueryRejectedError(f"the service rejected the query ({summary})")
    if target := reply.location:
        return BadReplyError(f"{summary} redirects to {host_of(target) or 'another address'}, which is not followed")
    return HttpError(summary, reply.status)


def rate_limited(reply: Reply, message: str = "", wait: float | None = None) -> RateLimitedError:
    """`wait` is the service's equivalent of Retry-After, used when that header is missing."""
    wait = wait if reply.retry_after is None else reply.retry_after
    advice = "" if wait is None else f"; can be asked again in {wait:.0f} s"
    return RateLimitedError(f"too many requests ({_status(reply, message)}){advice}", wait)


def bad_key(reply: Reply, variable: str, key: str | None, message: str = "") -> CredentialError:
    problem = f"the key in {variable} was refused" if key else f"the service wants a key; set {variable}"
    return CredentialError(f"{problem} ({_status(reply, message)})")


def no_credit(reply: Reply, variable: str, message: str = "") -> CredentialError:
    return CredentialError(f"the account of {variable} has no credit left ({_status(reply, message)})")


def _status(reply: Reply, message: str) -> str:
    return f"HTTP {reply.status}: {message}" if message else f"HTTP {reply.status}"
