"""Google's results, through Serper."""

from __future__ import annotations

from ..errors import DaedraError
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, error_body, failure, no_credit
from .common.fields import iso_date, records, text, value_at
from .common.query_text import with_sites

# Free accounts are refused more.
_MAX_RESULTS = 10


class Serper(Backend):
    name = "serper"
    paging = Paging("page")
    index = "google"
    filters = frozenset({"region", "time_range", "domains"})
    key_variable = "SERPER_API_KEY"
    provider = metered = True

    def build_request(self, query: Query, context: Context) -> Request:
        body = {"q": with_sites(query.text, query), "num": min(query.limit, _MAX_RESULTS)}
        if query.region.country:
            body |= {"gl": query.region.country.lower(), "hl": query.region.language}
        if query.time_range:
            body["tbs"] = f"qdr:{query.time_range}"
        return Request("https://google.serper.dev/search", headers={"X-API-KEY": context.key or ""}, json=body)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise self._failure(reply, context)
        document = reply.json()
        is_answer = any(value_at(document, name) is not None for name in ("searchParameters", "credits"))
        if is_answer and "organic" not in document:
            return Answer(())
        found = records(document, "organic")
        return Answer(
            [
                Hit(text(hit, "title"), text(hit, "link"), text(hit, "snippet"), iso_date(text(hit, "date")))
                for hit in found
            ]
        )

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        message = text(error_body(reply), "message")
        if reply.status == 401 or (reply.status == 403 and message):
            return bad_key(reply, self.key_variable, context.key, message)
        if reply.status == 402 or (reply.status == 400 and "credits" in message.lower()):
            return no_credit(reply, self.key_variable, message)
        return failure(reply, message)
