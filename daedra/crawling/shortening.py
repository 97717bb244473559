"""Shortening a crawl's JSON to fit a model's context. Short pages stay whole, and long ones share the rest equally."""

from __future__ import annotations

import json
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from ..excerpts.paging import end_of_part
from ..excerpts.passages import best_passages
from ..markdown.outline import Layout

JsonObject = dict[str, Any]

_SHORTENED_NOTE = (
    "To fit, links are left out and long pages are shortened. Their whole text is cached: "
    "call visit_page with the url, and with next_index as start_index."
)
_CHARS_FOR_NOTES = 480
# `errors` and `blocked_by_robots` may each take this fraction of the characters.
_PROBLEM_LIST_FRACTION = 0.1
# Less text than this says little of a page, so fewer pages are given instead.
_MIN_PAGE_CHARS = 800
# A page's limit is measured on its opening. Its passages may need more escapes in JSON, so they get a little less.
_PASSAGE_FRACTION = 0.95


def shorten_result(result: JsonObject, max_chars: int, query: str | None, start: int = 0) -> JsonObject:
    """The pages from `start` on, or as many of them as fit with useful text; `next_index` then says where to go on.

    With a query, a long page keeps its best passages instead of its opening.
    """
    result = result | {"pages": result["pages"][start:]}
    if _json_length(result) <= max_chars:
        return result
    short = result | {"pages": [], "notes": list(result["notes"])}
    for name in ("errors", "blocked_by_robots"):
        short[name] = _first_that_fit(result[name], int(max_chars * _PROBLEM_LIST_FRACTION))
    chars_for_pages = max_chars - _json_length(short) - _CHARS_FOR_NOTES
    pages = [page | {"links": []} for page in result["pages"]]

    if any(page["markdown"] for page in pages):
        fitting = _first_that_fit([_truncate(page, _MIN_PAGE_CHARS) for page in pages], chars_for_pages)
        pages = pages[: max(1, len(fitting))]
        page_limit = max(1, _largest_page_limit(pages, chars_for_pages))
        short["pages"] = [_shorten_page(page, page_limit, query) for page in pages]
        short["notes"].append(_SHORTENED_NOTE)
    else:
        titles = [{"url": page["url"], "title": page["title"]} for page in pages]
        short["pages"] = _first_that_fit(titles, chars_for_pages) or titles[:1]

    if len(short["pages"]) < len(result["pages"]):
        short["next_index"] = start + len(short["pages"])
        short["notes"].append(f"For more pages, repeat this call of crawl_site with start_index={short['next_index']}.")
    for name in ("pages", "errors", "blocked_by_robots"):
        if len(short[name]) < len(result[name]):
            short["notes"].append(f"Only {len(short[name])} of {len(result[name])} entries of {name} fit.")
    return short


def _largest_page_limit(pages: list[JsonObject], max_chars: int) -> int:
    """The most characters of text that each page may keep, by binary search; -1 if the pages do not fit even empty."""

    def total_length(page_limit: int) -> int:
        return _json_length([_truncate(page, page_limit) for page in pages])

    return bisect_right(range(max_chars), max_chars, key=total_length) - 1


def _truncate(page: JsonObject, end: int) -> JsonObject:
    text = page["markdown"]
    if end >= len(text):
        return page
    return page | {"markdown": text[:end], "shortened": {"next_index": end, "total_length": len(text)}}


def _shorten_page(page: JsonObject, limit: int, query: str | None) -> JsonObject:
    text = page["markdown"]
    if len(text) <= limit:
        return page
    passages = best_passages(text, query, int(limit * _PASSAGE_FRACTION)) if query else None
    if passages:
        return _truncate(page, 0) | {"markdown": passages}
    # The search for a good place to cut looks no further than twice the limit, so the rest need not be parsed.
    opening = Layout(text[: 2 * limit + 2], markdown=True)
    return _truncate(page, end_of_part(opening, 0, limit))


def _first_that_fit(entries: list[Any], max_chars: int) -> list[Any]:
    # Each entry is followed by a comma.
    running_lengths = list(accumulate(_json_length(entry) + 1 for entry in entries))
    return entries[: bisect_right(running_lengths, max_chars)]


def _json_length(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
