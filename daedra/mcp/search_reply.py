"""A search as a tool's reply, within the byte limit."""

from __future__ import annotations

from dataclasses import replace

from ..models.results import SearchResponse
from .jsonrpc import compact
from .size import byte_length, shrink_to_fit
from .tools.base import ToolCall

# When the reply is too large, the passages of `read` may keep this part of it.
_PASSAGE_FRACTION = 0.45


def search_reply(call: ToolCall) -> str:
    response, page = _search(call), call.arguments.get("page", 1)
    passages = "".join(result.content or "" for result in response.results)
    passage_bytes, allowed_bytes = byte_length(compact(passages)), call.max_bytes * _PASSAGE_FRACTION
    if passage_bytes > allowed_bytes and byte_length(_text(response, len(response.results), page)) > call.max_bytes:
        # The search and the pages are cached, so this only chooses fewer passages.
        response = _search(call, max_length=int(len(passages) * allowed_bytes / passage_bytes))
    return shrink_to_fit(lambda count: _text(response, count, page), len(response.results), call.max_bytes)


def _search(call: ToolCall, **overrides: int) -> SearchResponse:
    response = call.client.search(**{**call.arguments, **overrides}, cancel=call.cancel)
    if len(response.results) < response.limit:
        return response
    # With all the results that were asked for, it does not matter which backends were not needed.
    reports = [report for report in response.backends if report.status not in ("skipped", "cancelled")]
    return replace(response, backends=tuple(reports))


def _text(response: SearchResponse, count: int, page: int) -> str:
    """The JSON with the first `count` results."""
    document = replace(response, results=response.results[:count]).to_dict()
    if count < len(response.results):
        note = f"Only {count} of {len(response.results)} results fit in one reply. "
        first_left_out = (page - 1) * response.limit + count
        note += f"For the next, search again with limit={count} and page={first_left_out // count + 1}."
        document["metadata"].setdefault("notes", []).append(note)
    return compact(document)
