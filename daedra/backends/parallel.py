"""Parallel's search, through its keyless MCP server."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.fields import Record, iso_date, records, text, texts
from .common.hosted_mcp import not_results, result_texts, tool_request, tool_result
from .common.query_text import text_or_site, truncated
from .common.snippets import best_snippet, without_markdown

_MAX_QUERY_LENGTH = 200
# The free allowance is counted by session, so a process keeps one and never renews it.
_SESSION_ID = os.urandom(16).hex()


class Parallel(Backend):
    name = "parallel"
    pace = Pace(1, 1)
    # The allowance is not published; refusals were reported after 8 and after 22 calls.
    quota = Quota(20, "day")
    small_allowance = True
    filtered_by_date = True
    only_when_named = "it may train on queries"
    # Its terms forbid keeping one user's results for another.
    ttl = 0

    def build_request(self, query: Query, context: Context) -> Request:
        objective = text_or_site(query)
        arguments = {
            "objective": objective,
            "search_queries": [truncated(objective, _MAX_QUERY_LENGTH)],
            "session_id": _SESSION_ID,
        }
        return tool_request("https://search.parallel.ai/mcp", "web_search", arguments)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        result = tool_result(reply)
        document = result.get("structuredContent")
        if document is None:
            document = _first_json(result_texts(result))
        if document is None:
            raise not_results(reply, result)
        return Answer([_hit(page, query) for page in records(document, "results")])


def _first_json(candidates: list[str]) -> object:
    for candidate in candidates:
        with suppress(ValueError, RecursionError):
            return json.loads(candidate)
    return None


def _hit(page: Record, query: Query) -> Hit:
    snippet = best_snippet(without_markdown("\n".join(texts(page, "excerpts"))), query.text)
    return Hit(text(page, "title"), text(page, "url"), snippet, iso_date(text(page, "publish_date")))
