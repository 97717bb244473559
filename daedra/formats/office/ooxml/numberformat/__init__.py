"""A stored value as a sheet shows it."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from .codes import DATE, FormatSection, parse_sections
from .dates import compile_date
from .digits import Formatter, compile_number, general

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
    """One section of a format, and the condition under which it applies."""

    compare: Callable[[float, float], bool]
    bound: float
    show: Formatter
    #: False for a section meant for negative numbers only, which writes its own sign or brackets.
    adds_minus: bool
    #: Excel has no date or time of day for a negative number, although it has a negative duration.
    rejects_negative: bool


class NumberFormat:
    def __init__(self, code: str, *, date1904: bool) -> None:
        plain = code.strip().lower() in ("", "general", "@") or len(code) > _MAX_CODE_LENGTH
        sections = [] if plain else parse_sections(code)[:4]
        has_text_section = len(sections) == 4 or (bool(sections) and "@" in sections[-1].kinds)
        self._text_tokens = sections.pop().tokens if has_text_section else None
        self._cases = _cases(sections, date1904=date1904) if sections else []
        self.is_date = any(DATE in section.kinds for section in sections)

    def number(self, stored: str) -> str:
        """The number as the sheet shows it. Text that is not a finite number is returned unchanged."""
        if not self._cases and stored.isdigit():
            return stored
        try:
            value = float(stored)
        except ValueError:
            return stored
        if not math.isfinite(value):
            return stored
        for case in self._cases:
            if case.compare(value, case.bound):
                if case.rejects_negative and value < 0:
                    break
                try:
                    shown = case.show(abs(value)).strip()
                except OverflowError:
                    break
                return f"-{shown}" if case.adds_minus and value < 0 and _NONZERO_DIGIT.search(shown) else shown
        # Excel would fill the cell with # here; the plain number is more useful.
        return general(value)

    def text(self, stored: str) -> str:
        if self._text_tokens is None:
            return stored
        return "".join(stored if kind == "@" else text for kind, text in self._text_tokens).strip()


@lru_cache(maxsize=512)
def number_format(code: str, *, date1904: bool = False) -> NumberFormat:
    return NumberFormat(code, date1904=date1904)


def _cases(sections: list[FormatSection], *, date1904: bool) -> list[_Case]:
    cases: list[_Case] = []
    only_negatives_remain = False
    for section, implied in zip(sections, _IMPLIED_CONDITIONS[len(sections)], strict=True):
        comparison, bound = section.condition or implied
        only_negative = only_negatives_remain or (comparison in ("<", "<=", "=") and bound <= 0)
        only_negatives_remain = len(sections) == 2 and comparison in (">", ">=") and bound == 0
        is_date = DATE in section.kinds
        show = compile_date(section, date1904=date1904) if is_date else compile_number(section)
        is_duration = any(kind == DATE and text.startswith("[") for kind, text in section.tokens)
        rejects_negative = is_date and not is_duration and not date1904
        cases.append(
            _Case(
                _COMPARISONS[comparison], bound, show, adds_minus=not only_negative, rejects_negative=rejects_negative
            )
        )
    return cases
