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
from ..text.fitting import byte_length, fit
from .jsonrpc import compact
from .tool import ToolCall

# When the reply is too large, the passages of `read` may keep this part of it.
_PASSAGE_FRACTION = 0.45


def search_reply(call: ToolCall) -> str:
    arguments = dict(call.arguments)
    start = whole_number("start_index", arguments.pop("start_index", 0), 0, MAX_LIMIT)
    kept: SearchResponse | None = call.kept() if start else None
    response = kept
    if response is None:
        response = _without_needless_reports(call.client.search(**arguments, cancel=call.cancel))
        response = _with_room_for_results(response, call.max_bytes)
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
                call.keep(response)
        if notes:
            document["metadata"]["notes"] = notes
        return compact(document)

    return fit(render, total - start, call.max_bytes, byte_length)


def _may_be_kept(response: SearchResponse, settings: Settings) -> bool:
    """False if a result comes from a backend whose time in the cache is 0, as some services' terms require."""
    ttls = {backend.name: backend.ttl for backend in REGISTRY} | dict(settings.ttls)
    return all(ttls.get(name) != 0 for result in response.results for name in result.backends)


def _without_needless_reports(response: SearchResponse) -> SearchResponse:
    """With all the results that were asked for, it matters neither which backends were unused nor how one blocked."""
    if len(response.results) < response.limit:
        return response
    # An `error` keeps its detail, since it may name a setting to correct.
    reports = [
        replace(report, detail="") if report.status in ("blocked", "rate_limited", "timeout") else report
        for report in response.backends
        if report.status not in ("skipped", "cancelled")
    ]
    return replace(response, backends=tuple(reports))


def _with_room_for_results(response: SearchResponse, max_bytes: int) -> SearchResponse:
    """If the reply is too large, the passages of `read` are shortened before any result is left out."""
    if byte_length(compact(response.to_dict())) <= max_bytes:
        return response

    def shortened(percent: int) -> tuple[SearchResult, ...]:
        return tuple(_with_fewer_passages(result, response.query, percent) for result in response.results)

    def passage_bytes(results: tuple[SearchResult, ...]) -> int:
        return byte_length(compact("".join(result.content or "" for result in results)))

    return replace(response, results=fit(shortened, 100, int(max_bytes * _PASSAGE_FRACTION), passage_bytes))


def _with_fewer_passages(result: SearchResult, query: str, percent: int) -> SearchResult:
    """Chosen from the passages at hand, since a second search would not always come from the cache."""
    if not result.content or percent == 100:
        return result
    passages = Page(result.url, result.title, result.content, 0, (), "", "markdown", positions=result.positions)
    view = View(query=query, max_length=max(1, len(result.content) * percent // 100))
    return replace(result, content=narrow(passages, view).content)
