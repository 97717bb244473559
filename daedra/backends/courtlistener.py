"""Published opinions of US courts, from CourtListener."""

from __future__ import annotations

import html
import re

from ..errors import QueryRejectedError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure
from .common.fields import Record, counted, integer, iso_date, joined, records, text, texts, value_at
from .common.query_text import range_start, text_or_site

_SITE = "https://www.courtlistener.com"
# In its query language these are wildcards, groups, fields and connectors, and a stray one fails the request.
_SYNTAX = re.compile(r"[*?!~^%&/\\:()\[\]{}<>=|+]|(?<!\S)-+(?!\w)")
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")


class CourtListener(Backend):
    name = "courtlistener"
    categories = ("legal",)
    pace = Pace(5, 60)
    quota_with_key = Quota(125, "day")
    ttl = 3600
    filters = frozenset({"time_range"})
    key_variable = "COURTLISTENER_API_TOKEN"
    provider = metered = True
    probe = "due process"

    def build_request(self, query: Query, context: Context) -> Request:
        parameters = {"q": _as_text(text_or_site(query)), "type": "o", "order_by": "score desc", "highlight": "on"}
        if query.time_range:
            parameters["filed_after"] = f"{range_start(query.time_range, context.now):%Y-%m-%d}"
        headers = {"Accept": "application/json", "Authorization": f"Token {context.key}"}
        return Request(f"{_SITE}/api/rest/v4/search/", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            message = text(error_body(reply), "detail")
            if reply.status == 401 or (reply.status == 403 and message):
                raise bad_key(reply, self.key_variable, context.key, message)
            raise failure(reply, message)
        return Answer([_hit(case) for case in records(reply.json(), "results")])


def _as_text(typed: str) -> str:
    plain = _SYNTAX.sub(" ", re.sub(r"(?<!\S)/[sp](?!\S)", " ", re.sub("[“”]", '"', typed)))
    plain = plain.replace('"', " ") if plain.count('"') % 2 else plain
    if not re.search(r"\w", plain):
        raise QueryRejectedError("it searches for words, and the query has only symbols")
    words = plain.split()
    # An operator needs a word on each side.
    for end in (0, -1):
        words[end] = _OPERATOR.sub(lambda match: match[0].lower(), words[end])
    return " ".join(words)


def _without_highlights(marked: str) -> str:
    return html.unescape(re.sub("</?mark>", "", marked))


def _hit(case: Record) -> Hit:
    opinions, path, filed = value_at(case, "opinions"), text(case, "absolute_url"), iso_date(text(case, "dateFiled"))
    cited = counted(case, "citeCount", "time")
    description = joined(
        text(case, "court"),
        filed or "",
        "; ".join(texts(case, "citation")[:2]) or text(case, "docketNumber"),
        cited and f"cited {cited}",
        text(opinions[0], "snippet") if isinstance(opinions, list) and opinions else "",
    )
    return Hit(
        _without_highlights(text(case, "caseName")),
        _SITE + path if path.startswith("/") else path,
        _without_highlights(description),
        filed,
        details=clean_details(venue=_without_highlights(text(case, "court")), citations=integer(case, "citeCount")),
    )
