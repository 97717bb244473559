"""Requests to GitHub's REST API, and its lists that come in pages."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from typing import NamedTuple
from urllib.parse import urlsplit

from ....backends.common.fields import Record, records, text, value_at
from ....backends.github import failure_of, seconds_until_reset
from ....errors import BadReplyError, CredentialError, HttpError, RateLimitedError, TooLargeError
from ....net.messages import Reply, Request
from ..base import ApiCall, FinalError, SiteContext, Steps, with_bearer_token
from ..services import GitHubRest

API = "https://api.github.com"
NOT_FOUND = "GitHub has nothing at this address, or it is private"
PAGE_SIZE = 100
_MAX_PAGES = 10


class Repository(NamedTuple):
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def url(self) -> str:
        return f"https://github.com/{self}"


def api_call(path: str, *, not_found: str | None = None, **query: str | int) -> ApiCall:
    request = Request(API + path, query, {"Accept": "application/vnd.github+json"})
    return ApiCall(GitHubRest.name, request, not_found=not_found, check=_check, add_key=with_bearer_token)


def refuse_if_private(repository: Repository, context: SiteContext) -> Steps[None]:
    """The token is there to raise the limit. It must not open its owner's private repositories to every caller."""
    if GitHubRest.name in context.services_with_key:
        reply = yield api_call(f"/repos/{repository}", not_found=NOT_FOUND)
        if value_at(reply.json(), "private") is not False:
            raise FinalError(HttpError(f"{NOT_FOUND} (HTTP 404)", 404))


def add_pages(entries: list[Record], path: str) -> Steps[None]:
    """`entries` grows page by page, so that the caller keeps them if a later page fails."""
    call = api_call(path, per_page=PAGE_SIZE)
    for _ in range(_MAX_PAGES):
        reply = yield call
        entries += records(reply.json())
        following = next_page(reply)
        if following is None:
            return
        call = api_call(following)
    raise TooLargeError(f"at most {len(entries):,} are read")


def next_page(reply: Reply) -> str | None:
    """Its path and query. The link's host is not used, so the token cannot be led elsewhere."""
    link = re.search(r'<([^<>]+)>; *rel="next"', reply.headers.get("link", ""))
    if not link:
        return None
    parts = urlsplit(link[1])
    # A configured address may put a prefix before the API's own path.
    path = re.search(r"/(?:repos|repositories|gists)/.*", parts.path)
    return f"{path[0]}?{parts.query}" if path else None


def required(record: Record, field: str) -> str:
    """A changed format must not pass for an empty page."""
    if not text(record, field):
        raise BadReplyError(f"the reply has no {field}")
    return text(record, field)


def author_of(record: Record) -> str:
    return text(record, "user", "login") or text(record, "author", "login") or text(record, "owner", "login")


def _check(reply: Reply) -> float | None:
    now = datetime.now(timezone.utc)
    if reply.ok:
        return seconds_until_reset(reply, now)
    has_token = "Authorization" in reply.request.headers
    if reply.status == 401 and has_token:
        raise CredentialError(f"the key in {GitHubRest.key_variable} was refused (HTTP 401)")
    error = failure_of(reply, now)
    if isinstance(error, RateLimitedError) and not has_token:
        raise RateLimitedError(f"{error}; {GitHubRest.key_variable} raises the limit", error.retry_after)
    raise error
