"""GitHub's repository search."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from ..errors import DaedraError, HttpError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import error_body, failure, rate_limited
from .common.fields import Record, counted, integer, iso_date, joined, records, text, texts, value_at
from .common.query_text import keywords, range_start, truncated

_DEFAULT_COOLDOWN = 60.0


class GitHub(Backend):
    name = "github"
    categories = ("code",)
    paging = Paging("page", ends_at_short_reply=True)
    # With its burst this stays within the ten searches a minute that are allowed without a token.
    pace = Pace(2, 14)
    filters = frozenset({"time_range"})
    key_variable = "GITHUB_TOKEN"

    def build_request(self, query: Query, context: Context) -> Request:
        terms = truncated(keywords(query, 5), 256)
        if query.time_range:
            terms += f" pushed:>{range_start(query.time_range, context.now):%Y-%m-%d}"
        headers = {"Accept": "application/vnd.github+json"}
        if context.key:
            # A token would bring its owner's private repositories into the results.
            terms += " is:public"
            headers["Authorization"] = f"Bearer {context.key}"
        return Request("https://api.github.com/search/repositories", {"q": terms, "per_page": query.limit}, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer | Request:
        sent_token = "Authorization" in reply.request.headers
        if reply.status == 401 and sent_token:
            return self.build_request(query, replace(context, key=None))
        if not reply.ok:
            raise failure_of(reply, context.now)
        document = reply.json()
        hits = [_hit(found) for found in records(document, "items") if found.get("private") is not True]
        timed_out = value_at(document, "incomplete_results") is True
        if timed_out and not hits:
            raise HttpError("GitHub's search timed out before it found anything", transient=True)
        note = joined(
            f"{self.key_variable} was refused, so this went without it" if context.key and not sent_token else "",
            "its search timed out, so results may be missing" if timed_out else "",
            separator="; ",
        )
        return Answer(hits, note, rest_seconds=seconds_until_reset(reply, context.now) or 0)


def seconds_until_reset(reply: Reply, now: datetime) -> float | None:
    reset = reply.headers.get("x-ratelimit-reset", "")
    if reply.headers.get("x-ratelimit-remaining") != "0" or not reset.isdecimal():
        return None
    return max(1.0, float(reset) - now.timestamp())


def failure_of(reply: Reply, now: datetime) -> DaedraError:
    document = error_body(reply)
    message, wait = text(document, "message"), seconds_until_reset(reply, now)
    limited = wait is not None or reply.retry_after is not None or "rate limit" in message.lower()
    if reply.status == 429 or (reply.status == 403 and limited):
        # The message has the caller's IP address.
        return rate_limited(reply, wait=wait or _DEFAULT_COOLDOWN)
    reasons = value_at(document, "errors")
    return failure(reply, (text(reasons[0], "message") if isinstance(reasons, list) and reasons else "") or message)


def _hit(repository: Record) -> Hit:
    description = joined(
        text(repository, "description"),
        text(repository, "language"),
        counted(repository, "stargazers_count", "star"),
        ", ".join(texts(repository, "topics")[:8]),
    )
    return Hit(
        text(repository, "full_name"),
        text(repository, "html_url"),
        description,
        iso_date(text(repository, "pushed_at")),
        details=clean_details(
            stars=integer(repository, "stargazers_count"),
            language=text(repository, "language"),
            tags=texts(repository, "topics"),
            license=text(repository, "license", "name"),
        ),
    )
