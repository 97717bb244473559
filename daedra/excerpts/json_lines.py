"""JSON as lines that each start with a pointer, for `query` and `find`. A piece of its raw text has no place."""

from __future__ import annotations

import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ..markdown.outline import Layout
from ..models.positions import Span
from ..text.json_text import JsonValue, members, on_one_line, readable, root_of
from ..text.printable import printable_line

#: An object or an array up to this length is shown whole, since a value says little without those beside it.
RECORD_CHARS = 400
_CONTEXT_CHARS = 150
# Each level reads its text again, and makes the pointers longer.
_MAX_DEPTH = 40


def json_root(layout: Layout) -> JsonValue | None:
    """None if the text is not valid JSON."""
    try:
        # If a selector chose this text, its pointer is the only id.
        return root_of(layout.text, next(iter(layout.positions.ids), ""))
    except ValueError:
        return None


def record_lines(layout: Layout, value: JsonValue, depth: int = 0) -> Iterator[str]:
    """All of the value. A long string takes several lines."""
    layout.deadline.check()
    record = _record(layout.text, value)
    if value.kind != "scalar" and depth < _MAX_DEPTH and (record is None or depth == 0):
        for member in members(layout.text, value):
            yield from record_lines(layout, member, depth + 1)
    elif record is not None:
        yield f"{_name(value)}: {record}"
    else:
        # A space after each escaped line break keeps its `n` out of the next word.
        written = readable(on_one_line(layout.text[value.start : value.end])).replace("\\n", "\\n ")
        for start in range(0, len(written), 100 * RECORD_CHARS):
            layout.deadline.check()
            parts = textwrap.wrap(written[start : start + 100 * RECORD_CHARS], RECORD_CHARS, break_on_hyphens=False)
            yield from (f"{_name(value)}: {part}" for part in parts)


def hit_lines(
    layout: Layout, value: JsonValue, hits: Sequence[Span], around: str | None = None, depth: int = 0
) -> Iterator[str]:
    """For each hit in the value, the pointer of the innermost value that holds it, with the record `around` that."""
    text = layout.text
    own = set(hits)
    if value.kind in ("object", "array"):
        around = _record(text, value)
    for member in members(text, value) if depth < _MAX_DEPTH else ():
        layout.deadline.check()
        starting = hits[bisect_left(hits, (member.key_start,)) : bisect_left(hits, (member.end,))]
        if inside := [hit for hit in starting if hit.end <= member.end]:
            own.difference_update(inside)
            yield from hit_lines(layout, member, inside, around, depth + 1)
        if member.end >= hits[-1].end:
            break
    if not own:
        return
    if value.kind == "scalar" and around:
        yield f"{_name(value)} in {around}"
    elif record := _record(text, value):
        yield f"{_name(value)}: {record}"
    else:
        shown_up_to = 0
        for hit in sorted(own):
            if hit.end > shown_up_to:
                start = max(hit.start - _CONTEXT_CHARS, value.start)
                shown_up_to = min(max(hit.end, start) + _CONTEXT_CHARS, value.end)
                before, after = "…" * (start > value.start), "…" * (shown_up_to < value.end)
                yield f"{_name(value)}: {before}{printable_line(readable(text[start:shown_up_to]))}{after}"


def _record(text: str, value: JsonValue) -> str | None:
    """The value on one line, if that is short. Indentation and escapes can make it many times longer in the text."""
    if value.end - value.start > 6 * RECORD_CHARS:
        return None
    line = readable(on_one_line(text[value.start : value.end]))
    return line if len(line) <= RECORD_CHARS else None


def _name(value: JsonValue) -> str:
    return printable_line(value.pointer[:RECORD_CHARS]) or "(top)"
