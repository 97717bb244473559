"""Mwmbl, a non-profit engine with an index of its own."""

from __future__ import annotations

from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure, rate_limited
from .common.fields import records, text
from .common.query_text import text_or_site

_QUOTA_COOLDOWN = 86_400


class Mwmbl(Backend):
    name = "mwmbl"
    pace = Pace(1, 1)
    quota = Quota(1000, "month")
    quota_with_key = Quota(2000, "month")
    metered_with_key = True
    key_variable = "MWMBL_API_KEY"

    def build_request(self, query: Query, context: Context) -> Request:
        headers = {"X-API-Key": context.key} if context.key else {}
        return Request("https://api.mwmbl.org/api/v2/search/", {"q": text_or_site(query)}, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            message = text(error_body(reply), "detail")
            if reply.status == 401 and context.key:
                raise bad_key(reply, self.key_variable, context.key, message)
            if reply.status == 429 and message.lower().startswith("monthly quota"):
                raise rate_limited(reply, message, _QUOTA_COOLDOWN)
            raise failure(reply, message)
        found = records(reply.json(), "results")
        return Answer([Hit(text(hit, "title"), text(hit, "url"), text(hit, "content")) for hit in found])
