"""Page ranges, as people type them and as messages name them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from ...errors import InvalidInputError

_DASH = re.compile(r" ?(?:[-\u2010-\u2015\u2212]|\.\.|to) ?")
_SEPARATOR = re.compile(r"[,;、 ]+")
_RANGE = re.compile(r"(\d{1,9})?(-)?(\d{1,9})?")
_MAX_NAMED_RANGES = 30


def parse_pages(typed: str, count: int) -> list[range]:
    """Disjoint ranges of page numbers in the file's order. A range may run past the last page, but not start there."""
    has = f"this PDF has {count} page{'s' * (count != 1)}"
    tidy = _DASH.sub("-", " ".join(unicodedata.normalize("NFKC", typed).lower().split()))
    bounds = []
    for part in _SEPARATOR.split(tidy.strip(",;、 ")):
        match = _RANGE.fullmatch(part)
        if not match or not (match[1] or match[3]) or (match[3] and not match[2]):
            raise InvalidInputError(f"pages must look like 3, 2-5, 1,4-6 or 7-, not {typed[:40]!r}; {has}")
        first = int(match[1] or 1)
        last = int(match[3] or count) if match[2] else first
        if not 1 <= first <= count:
            raise InvalidInputError(f"there is no page {first}; {has}, counted from 1")
        if last < first:
            raise InvalidInputError(f"the page range {part} runs backwards; {has}")
        bounds.append((first, min(last, count)))
    ranges, done = [], 0
    for first, last in sorted(bounds):
        if last > done:
            ranges.append(range(max(first, done + 1), last + 1))
            done = last
    return ranges


def name_pages(numbers: Iterable[int]) -> str:
    """`page 3` or `pages 1, 4-6`, from ascending numbers."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MAX_NAMED_RANGES]]
    more = sum(map(len, runs[_MAX_NAMED_RANGES:]))
    return f"page{'s' * (sum(map(len, runs)) > 1)} {', '.join(names)}" + f" and {more} more" * bool(more)
