"""A search as a tool's reply, within the byte limit. Results that do not fit wait for a call with `start_index`."""

from __future__ import annotations

from dataclasses import replace

from ..backends import REGISTRY
from ..errors import InvalidInputError
from ..excerpts.view import View, narrow
from ..models.page import Page
from ..models.query import MAX_LIMIT
from ..models.results import SearchResponse, SearchResult
from ..runtime.arguments import whole_number
from ..settings import Settings
from .jsonrpc import compact
from .size import KEEP_SECONDS, byte_length, shrink_to_fit
from .tools.base import ToolCall

# When the reply is too large, the passages of `read` may keep this part of it.
_PASSAGE_FRACTION = 0.45


def search_reply(call: ToolCall) -> str:
    arguments = dict(call.arguments)
    start = whole_number("start_index", arguments.pop("start_index", 0), 0, MAX_LIMIT)
    key = compact(dict(sorted(arguments.items())))
    kept: SearchResponse | None = call.cache.get(search_reply, key) if start else None
    response = kept or _fitted(call.client.search(**arguments, cancel=call.cancel), call.max_bytes)
    total = len(response.results)
    if start and start >= total:
        raise InvalidInputError(
            f"start_index {start} is past the end: this page has {total} results; use page for more"
        )

    def render(count: int) -> str:
        end = start + count
        document = replace(response, results=response.results[start:end]).to_dict()
        notes = []
        if start and not kept:
            notes.append("The search was made again, so the order of its results may have changed.")
        if end < total:
            document["metadata"]["next_index"] = end
            notes.append(
                f"Results {start + 1} to {end} of {total} fit in this reply. "
                f"For the rest, keep the other arguments and pass start_index={end}."
            )
            if _may_be_kept(response, call.client.settings):
                call.cache.put(search_reply, key, response, KEEP_SECONDS)
        if notes:
            document["metadata"]["notes"] = notes
        return compact(document)

    return shrink_to_fit(render, total - start, call.max_bytes)


def _may_be_kept(response: SearchResponse, settings: Settings) -> bool:
    """False if a result comes from a backend whose time in the cache is 0, as some services' terms require."""
    ttls = {backend.name: backend.ttl for backend in REGISTRY} | dict(settings.ttls)
    return all(ttls.get(name) != 0 for result in response.results for name in result.backends)


def _fitted(response: SearchResponse, max_bytes: int) -> SearchResponse:
    """Without the reports that no longer matter, and with passages that leave room for the results."""
    if len(response.results) >= response.limit:
        # With all the results that were asked for, it does not matter which backends were not needed, or how one
        # blocked us. An `error` keeps its detail, since it may name a setting to correct.
        reports = [
            replace(report, detail="") if report.status in ("blocked", "rate_limited", "timeout") else report
            for report in response.backends
            if report.status not in ("skipped", "cancelled")
        ]
        response = replace(response, backends=tuple(reports))
    passage_bytes = byte_length(compact("".join(result.content or "" for result in response.results)))
    fraction = max_bytes * _PASSAGE_FRACTION / passage_bytes
    if fraction >= 1 or byte_length(compact(response.to_dict())) <= max_bytes:
        return response
    results = (_with_fewer_passages(result, response.query, fraction) for result in response.results)
    return replace(response, results=tuple(results))


def _with_fewer_passages(result: SearchResult, query: str, fraction: float) -> SearchResult:
    """Chosen from the passages at hand, since a second search would not always come from the cache."""
    if not result.content:
        return result
    passages = Page(result.url, result.title, result.content, word_count=0, links=(), timestamp="", format="markdown")
    view = View(query=query, max_length=max(1, int(len(result.content) * fraction)))
    return replace(result, content=narrow(passages, view).content)
