"""DuckDuckGo's Instant Answers: a summary and the official site of a topic. It is not web search."""

from __future__ import annotations

from ..errors import BadReplyError, HttpError
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_matches, host_of
from .base import Answer, Backend, Context, Hit
from .common.failures import error_body, failure
from .common.fields import joined, records, text
from .common.query_text import text_or_site, truncated, without_commands

_OPTIONS = {"format": "json", "no_html": "1", "no_redirect": "1", "skip_disambig": "1", "t": "daedra"}


class DdgInstant(Backend):
    name = "ddg-instant"
    categories = ("reference",)
    pace = Pace(3, 3)
    probe = "photosynthesis"

    def build_request(self, query: Query, context: Context) -> Request:
        return Request(
            "https://api.duckduckgo.com/", {"q": truncated(without_commands(text_or_site(query)), 499), **_OPTIONS}
        )

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        answer = error_body(reply)
        if answer is None:
            raise HttpError(f"the reply (HTTP {reply.status}) is not JSON, which may be throttling", transient=True)
        if not isinstance(answer, dict) or "AbstractURL" not in answer:
            raise BadReplyError("the reply is not an instant answer")
        topic, source = text(answer, "Heading"), text(answer, "AbstractSource")
        hits = [Hit(topic, text(answer, "AbstractURL"), text(answer, "AbstractText") or source)]
        for site in records(answer, "Results") if answer.get("Results") else ():
            hits.append(Hit(joined(topic, text(site, "Text"), separator=": "), text(site, "FirstURL")))
        # Links to its own topic pages are not results.
        outside = [hit for hit in hits if hit.url and not host_matches(host_of(hit.url), "duckduckgo.com")]
        # Without an abstract it only points to a list of meanings.
        return Answer(outside, weak=not text(answer, "AbstractText"))
