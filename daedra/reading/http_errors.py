"""The error that a site's unsuccessful reply stands for."""

from __future__ import annotations

from http import HTTPStatus

from ..errors import BlockedError, DaedraError, HttpError, RateLimitedError
from ..net.messages import Reply
from ..text.urls import host_of
from .sign_in import HOW_TO_AUTHENTICATE, LOGIN_WITHHELD

# Anti-bot pages come with these statuses, so no other reply is parsed in search of one.
_CHALLENGE_STATUSES = (401, 403, 405, 429, 503)


def error_for(reply: Reply) -> DaedraError:
    answered = f"{host_of(reply.url)} answered HTTP {_status_with_phrase(reply.status)}"
    vendor = _challenge_vendor(reply)
    if vendor:
        reason = f"with an anti-bot page from {vendor}; daedra does not solve challenges"
        return BlockedError(f"{answered} {reason}", reply.status)
    if reply.login_withheld and reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return BlockedError(f"{answered}: {LOGIN_WITHHELD}", reply.status)
    if reply.status == HTTPStatus.UNAUTHORIZED:
        scheme = reply.headers.get("www-authenticate", "").partition(" ")[0].lower()
        header = {"basic": "Authorization: Basic ...", "bearer": "Authorization: Bearer ..."}.get(scheme)
        wanted = f"a valid login ({header})" if header else "a valid login"
        return HttpError(f"{answered}: the page needs {wanted}; {HOW_TO_AUTHENTICATE}", reply.status)
    if reply.status == HTTPStatus.FORBIDDEN:
        return BlockedError(f"{answered}: the site refuses automated clients, or the page needs a login", reply.status)
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        advice = "try again later" if reply.retry_after is None else f"try again in {reply.retry_after:.0f} s"
        return RateLimitedError(f"{answered}; {advice}", reply.retry_after)
    error = HttpError(answered, reply.status)
    error.retry_after = reply.retry_after
    return error


def is_gone(error: DaedraError | None) -> bool:
    """Whether the site said that it has no such page."""
    return isinstance(error, HttpError) and error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


def _status_with_phrase(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def _challenge_vendor(reply: Reply) -> str | None:
    from ..formats.html.diagnosis.challenge import challenge_vendor

    if reply.headers.get("cf-mitigated") == "challenge":
        return "Cloudflare"
    if reply.status in _CHALLENGE_STATUSES:
        return challenge_vendor(reply.body, reply.charset)
    return None
