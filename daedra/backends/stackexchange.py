"""Stack Overflow's questions, through the Stack Exchange API."""

from __future__ import annotations

import html
import re
from dataclasses import replace

from ..errors import DaedraError, HttpError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, error_body, failure, rate_limited
from .common.fields import (
    Record,
    counted,
    date_of_timestamp,
    from_markup,
    integer,
    joined,
    number,
    records,
    text,
    texts,
)
from .common.query_text import keywords, range_start, truncated

_KEY_VARIABLE = "STACKEXCHANGE_API_KEY"
_QUOTA_COOLDOWN = 3600


class StackExchange(Backend):
    name = "stackexchange"
    categories = ("code",)
    paging = Paging("page", ends_at_short_reply=True)
    pace = Pace(3, 6)
    quota = Quota(300, "day")
    quota_with_key = Quota(10_000, "day")
    key_variable = _KEY_VARIABLE
    filters = frozenset({"time_range"})
    probe = "python list"

    def build_request(self, query: Query, context: Context) -> Request:
        parameters: dict[str, str | int] = {
            "site": "stackoverflow",
            "q": truncated(keywords(query, 8), 240),
            "sort": "relevance",
            "order": "desc",
            "pagesize": query.limit,
            "filter": "withbody",
        }
        if query.time_range:
            parameters["fromdate"] = int(range_start(query.time_range, context.now).timestamp())
        request = Request("https://api.stackexchange.com/2.3/search/advanced", parameters)
        return with_key(request, context.key) if context.key else request

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        cooldown = checked_cooldown(reply)
        document = reply.json()
        return Answer([_hit(question) for question in records(document, "items")], rest_seconds=cooldown)


def with_key(request: Request, key: str) -> Request:
    return replace(request, params={**request.params, "key": key})


def checked_cooldown(reply: Reply) -> float:
    """Raises the error in any reply of the API. Otherwise gives the seconds for which it wants no further request."""
    document = reply.json() if reply.ok else error_body(reply)
    if not reply.ok or text(document, "error_name"):
        raise _failure(reply, document)
    return _QUOTA_COOLDOWN if number(document, "quota_remaining") == 0 else number(document, "backoff") or 0


def _failure(reply: Reply, document: object) -> DaedraError:
    """Every error of the API has status 400; its name says which it is."""
    name, message = text(document, "error_name"), text(document, "error_message")
    if name == "throttle_violation":
        wait = re.search(r"(\d{1,9}) seconds", message)
        return rate_limited(reply, name, float(wait[1]) if wait else None)
    key = reply.request.params.get("key")
    if key and name == "bad_parameter" and re.match(r"\W?key\b", message):
        return bad_key(reply, _KEY_VARIABLE, str(key))
    if name in ("", "bad_parameter"):
        return failure(reply, message)
    return HttpError(f"{name}: {message}", transient=name in ("internal_error", "temporarily_unavailable"))


def _hit(question: Record) -> Hit:
    accepted = "one accepted" if number(question, "accepted_answer_id") else ""
    figures = joined(
        counted(question, "score", "vote"), counted(question, "answer_count", "answer"), accepted, separator=", "
    )
    description = joined(figures, ", ".join(texts(question, "tags")), from_markup(text(question, "body")))
    # A title is escaped text, not markup: `List<T>` must stay.
    title = html.unescape(text(question, "title"))
    details = clean_details(
        votes=integer(question, "score"),
        answers=integer(question, "answer_count"),
        accepted=bool(accepted),
        tags=texts(question, "tags"),
    )
    published = date_of_timestamp(number(question, "creation_date"))
    return Hit(title, text(question, "link"), description, published, details=details)
