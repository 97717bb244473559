"""Page ranges, as people type them and as messages name them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from ....errors import InvalidInputError

_DASH = re.compile(r" ?(?:[-\u2010-\u2015\u2212]|\.\.|to) ?")
_SEPARATORS = ",;、 "
_SEPARATOR = re.compile(f"[{_SEPARATORS}]+")
_RANGE = re.compile(r"(?P<first>\d{1,9})?(?:(?P<dash>-)(?P<last>\d{1,9})?)?")
_MAX_QUOTED_CHARS = 40
_MAX_NAMED_RANGES = 30


def parse_pages(typed: str, page_count: int) -> list[range]:
    """Disjoint ranges of page numbers in the file's order. A range may end after the last page, but not start there."""
    hint = "this PDF has 1 page" if page_count == 1 else f"this PDF has {page_count} pages"
    normalised = _DASH.sub("-", " ".join(unicodedata.normalize("NFKC", typed).lower().split()))
    bounds = []
    for part in _SEPARATOR.split(normalised.strip(_SEPARATORS)):
        match = _RANGE.fullmatch(part)
        if not match or not (match["first"] or match["last"]):
            quoted = repr(typed[:_MAX_QUOTED_CHARS])
            raise InvalidInputError(f"pages must look like 3, 2-5, 1,4-6 or 7-, not {quoted}; {hint}")
        first = int(match["first"] or 1)
        last = int(match["last"] or page_count) if match["dash"] else first
        if not 1 <= first <= page_count:
            raise InvalidInputError(f"there is no page {first}; {hint}, counted from 1")
        if last < first:
            raise InvalidInputError(f"the page range {part} runs backwards; {hint}")
        bounds.append((first, min(last, page_count)))
    ranges = []
    last_covered = 0
    for first, last in sorted(bounds):
        if last > last_covered:
            ranges.append(range(max(first, last_covered + 1), last + 1))
            last_covered = last
    return ranges


def ranges_of(numbers: Iterable[int], margin: int = 0) -> list[range]:
    """Disjoint ranges that hold the ascending numbers, and `margin` pages on each side of them."""
    ranges: list[range] = []
    for number in numbers:
        start = max(number - margin, 1)
        if ranges and start <= ranges[-1].stop:
            start = ranges.pop().start
        ranges.append(range(start, number + margin + 1))
    return ranges


def name_pages(numbers: Iterable[int]) -> str:
    """`page 3` or `pages 1, 4-6`, from ascending numbers."""
    ranges = ranges_of(numbers)
    noun = "pages" if sum(map(len, ranges)) > 1 else "page"
    names = ", ".join(map(_name_range, ranges[:_MAX_NAMED_RANGES]))
    unnamed_count = sum(map(len, ranges[_MAX_NAMED_RANGES:]))
    return f"{noun} {names} and {unnamed_count} more" if unnamed_count else f"{noun} {names}"


def _name_range(pages: range) -> str:
    return f"{pages.start}-{pages.stop - 1}" if len(pages) > 1 else str(pages.start)
