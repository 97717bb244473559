"""A stored value as a sheet shows it."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from .codes import DATE, Section, parse_sections
from .dates import compile_date
from .digits import Show, compile_number, general

# Excel allows 255 characters; other writers go a little further.
_MAX_CODE_LENGTH = 500
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_ALWAYS = (">", -math.inf)
_IMPLIED_CONDITIONS = {1: [_ALWAYS], 2: [(">=", 0.0), _ALWAYS], 3: [(">", 0.0), ("<", 0.0), _ALWAYS]}
_NONZERO_DIGIT = re.compile("[1-9]")


class _Case(NamedTuple):
    compare: Callable[[float, float], bool]
    bound: float
    show: Show
    #: A section that only negative numbers reach spells their sign itself.
    signed: bool
    #: A date or a time of day, which cannot be negative; a duration can.
    calendar: bool


class NumberFormat:
    def __init__(self, code: str, *, date1904: bool) -> None:
        plain = code.strip().lower() in ("", "general", "@") or len(code) > _MAX_CODE_LENGTH
        sections = [] if plain else parse_sections(code)[:4]
        has_text_section = len(sections) == 4 or (bool(sections) and "@" in sections[-1].shape)
        self._text_tokens = sections.pop().tokens if has_text_section else None
        self._cases = _cases(sections, date1904=date1904) if sections else []
        self.is_date = any(DATE in section.shape for section in sections)

    def number(self, stored: str) -> str:
        """What is not a finite number is returned as it is."""
        if not self._cases and stored.isdigit():
            return stored
        try:
            value = float(stored)
        except ValueError:
            return stored
        if not math.isfinite(value):
            return stored
        for compare, bound, show, signed, calendar in self._cases:
            if compare(value, bound):
                if calendar and value < 0:
                    break
                try:
                    shown = show(abs(value)).strip()
                except OverflowError:
                    break
                return f"-{shown}" if signed and value < 0 and _NONZERO_DIGIT.search(shown) else shown
        # Where Excel would fill the cell with #, the number says more.
        return general(value)

    def text(self, stored: str) -> str:
        if self._text_tokens is None:
            return stored
        return "".join(stored if kind == "@" else text for kind, text in self._text_tokens).strip()


@lru_cache(maxsize=512)
def number_format(code: str, *, date1904: bool = False) -> NumberFormat:
    return NumberFormat(code, date1904=date1904)


def _cases(sections: list[Section], *, date1904: bool) -> list[_Case]:
    cases: list[_Case] = []
    negatives_left = False
    for section, implied in zip(sections, _IMPLIED_CONDITIONS[len(sections)], strict=True):
        comparison, bound = section.condition or implied
        only_negative = (comparison[0] in "<=" and comparison != "<>" and bound <= 0) or negatives_left
        negatives_left = len(sections) == 2 and comparison in (">", ">=") and bound == 0
        timed = DATE in section.shape
        show = compile_date(section, date1904=date1904) if timed else compile_number(section)
        calendar = timed and not date1904 and not any(kind == DATE and text[0] == "[" for kind, text in section.tokens)
        cases.append(_Case(_COMPARISONS[comparison], bound, show, not only_negative, calendar))
    return cases
