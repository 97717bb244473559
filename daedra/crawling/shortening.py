"""Shortening a crawl's JSON to fit a model's context. Short pages stay whole, and long ones share the rest equally."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..excerpts.paging import end_of_part
from ..excerpts.passages import best_passages
from ..markdown.outline import Layout
from ..models.positions import Positions
from ..text.fitting import fit, share

JsonObject = dict[str, Any]

_SHORTENED_NOTE = (
    "To fit, links are left out and long pages are shortened. Their whole text is cached: "
    "call visit_page with the url, and with next_index as start_index."
)
# `errors` and `blocked_by_robots` may each take this fraction of the limit.
_PROBLEM_LIST_FRACTION = 0.1
# Less text than this says little of a page, so fewer pages are given instead.
_MIN_PAGE_CHARS = 800


def shorten_result(
    result: JsonObject,
    positions: Mapping[str, Positions],
    limit: int,
    query: str | None,
    start: int = 0,
    *,
    length_of: Callable[[str], int] = len,
) -> JsonObject:
    """The pages from `start` on, or as many of them as fit with useful text; `next_index` then says where to go on.

    `limit` is for `length_of` the compact JSON. With a query, a long page keeps its best passages, not its opening.
    `positions` has those of each page, by its address.
    """

    def size(value: object) -> int:
        return length_of(json.dumps(value, ensure_ascii=False, separators=(",", ":")))

    def first_problems(entries: list[Any]) -> list[Any]:
        room = int(limit * _PROBLEM_LIST_FRACTION)
        first = fit(lambda count: entries[:count], len(entries), room, size)
        return first if size(first) <= room else []

    whole = result | {"pages": result["pages"][start:]}
    if size(whole) <= limit:
        return whole
    problems = {name: first_problems(whole[name]) for name in ("errors", "blocked_by_robots")}

    def reply(pages: list[JsonObject]) -> JsonObject:
        return _with_notes(whole | problems | {"pages": pages}, whole, start)

    if not any(page["markdown"] for page in whole["pages"]):
        titles = [{"url": page["url"], "title": page["title"]} for page in whole["pages"]]
        return fit(lambda count: reply(titles[:count]), len(titles), limit, size)

    # First find how many pages fit with the least useful text. Those pages then share the room that there is.
    pages = [page | {"links": []} for page in whole["pages"]]
    openings = [_truncate(page, _MIN_PAGE_CHARS) for page in pages]
    shortest = fit(lambda count: reply(openings[:count]), len(pages), limit, size)
    pages = pages[: len(shortest["pages"])]
    lengths = [len(page["markdown"]) for page in pages]

    def reply_with_text(characters: int) -> JsonObject:
        shares = share(lengths, [1] * len(pages), characters)
        limits = zip(pages, shares, strict=True)
        return reply([_shorten_page(page, positions[page["url"]], max(1, length), query) for page, length in limits])

    characters = sum(len(page["markdown"]) for page in shortest["pages"]) + limit - size(shortest)
    return fit(reply_with_text, max(1, characters), limit, size)


def _with_notes(short: JsonObject, whole: JsonObject, start: int) -> JsonObject:
    """`short`, saying what it lacks of `whole` and how to get that."""
    notes = list(whole["notes"])
    if any("markdown" in page for page in short["pages"]):
        notes.append(_SHORTENED_NOTE)
    if len(short["pages"]) < len(whole["pages"]):
        short = short | {"next_index": start + len(short["pages"])}
        notes.append(f"For more pages, repeat this call of crawl_site with start_index={short['next_index']}.")
    for name in ("pages", "errors", "blocked_by_robots"):
        if len(short[name]) < len(whole[name]):
            notes.append(f"Only {len(short[name])} of {len(whole[name])} entries of {name} fit.")
    return short | {"notes": notes}


def _truncate(page: JsonObject, end: int) -> JsonObject:
    text = page["markdown"]
    if end >= len(text):
        return page
    return page | {"markdown": text[:end], "shortened": {"next_index": end, "total_length": len(text)}}


def _shorten_page(page: JsonObject, positions: Positions, limit: int, query: str | None) -> JsonObject:
    text = page["markdown"]
    if len(text) <= limit:
        return page
    passages = best_passages(text, query, limit, positions) if query else None
    if passages:
        return _truncate(page, 0) | {"markdown": passages}
    # The search for a good place to cut looks no further than twice the limit, so the rest need not be parsed.
    opening = Layout(text[: 2 * limit + 2], markdown=True)
    return _truncate(page, end_of_part(opening, 0, limit))
