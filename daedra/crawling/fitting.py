"""Shortening a crawl's JSON to fit a model's context, fairly: short pages stay whole, and long ones share the rest."""

from __future__ import annotations

import json
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from ..excerpts.paging import end_of_part
from ..excerpts.passages import best_passages
from ..markdown.outline import Layout

Document = dict[str, Any]

_SHORTENED = (
    "To fit, links are left out and long pages are shortened. Their whole text is cached: "
    "call visit_page with the url, and with next_index as start_index."
)
_ROOM_FOR_NOTES = 400
# The share of the room that each list of problems may take.
_PROBLEM_SHARE = 0.1
# A shorter opening says nothing that the title does not.
_LEAST_TEXT = 40
# The share was measured on the page's opening, and its passages may need more escapes in JSON.
_PASSAGE_SHARE = 0.95


def fitted(document: Document, max_chars: int, query: str | None) -> Document:
    """With a query, a long page keeps its best passages in place of its opening."""
    if _length(document) <= max_chars:
        return document
    fit = document | {"pages": [], "notes": list(document["notes"])}
    for name in ("errors", "blocked_by_robots"):
        fit[name] = _first_that_fit(document[name], int(max_chars * _PROBLEM_SHARE))
    room = max_chars - _length(fit) - _ROOM_FOR_NOTES
    pages = [page | {"links": []} for page in document["pages"]]

    def length_with(share: int) -> int:
        return _length([_cut(page, share) for page in pages])

    share = bisect_right(range(room), room, key=length_with) - 1
    if share >= _LEAST_TEXT and any(page["markdown"] for page in pages):
        fit["pages"] = [_shortened(page, share, query) for page in pages]
    else:
        fit["pages"] = _first_that_fit([{"url": page["url"], "title": page["title"]} for page in pages], room)
    if any(page["markdown"] for page in pages):
        fit["notes"].append(_SHORTENED)
    for name in ("pages", "errors", "blocked_by_robots"):
        if len(fit[name]) < len(document[name]):
            fit["notes"].append(f"Only {len(fit[name])} of {len(document[name])} entries of {name} fit.")
    return fit


def _cut(page: Document, end: int) -> Document:
    text = page["markdown"]
    if end >= len(text):
        return page
    return page | {"markdown": text[:end], "shortened": {"next_index": end, "total_length": len(text)}}


def _shortened(page: Document, share: int, query: str | None) -> Document:
    text = page["markdown"]
    if len(text) <= share:
        return page
    if query and (passages := best_passages(text, query, int(share * _PASSAGE_SHARE))):
        return _cut(page, 0) | {"markdown": passages}
    # Twice the share is as far as the search for a break looks.
    return _cut(page, end_of_part(Layout(text[: 2 * share + 2], markdown=True), 0, share))


def _first_that_fit(entries: list[Any], room: int) -> list[Any]:
    return entries[: bisect_right(list(accumulate(_length(entry) + 1 for entry in entries)), room)]


def _length(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
