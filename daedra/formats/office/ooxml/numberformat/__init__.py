"""A stored value as a sheet shows it. openpyxl gives a cell's number format, but does not apply it."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from operator import eq, ge, gt, le, lt, ne

from .codes import DATE, FormatSection, parse_format
from .dates import show_date
from .digits import general, show_number

_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}


def format_number(stored: str, code: str, *, date1904: bool = False) -> str:
    """Text that is not a finite number is returned unchanged."""
    sections = parse_format(code).number_sections
    try:
        value = float(stored)
    except ValueError:
        return stored
    if not math.isfinite(value) or (not sections and stored.isdigit()):
        return stored
    section = next((each for each in sections if _COMPARISONS[each.comparison](value, each.bound)), None)
    if section:
        with suppress(OverflowError):
            shown = _show(section, value, date1904=date1904).strip()
            return f"-{shown}" if section.adds_minus and value < 0 and re.search("[1-9]", shown) else shown
    # Where a format cannot show a number, Excel fills the cell with #. The plain number is more useful.
    return general(value)


def _show(section: FormatSection, value: float, *, date1904: bool) -> str:
    if DATE in section.kinds:
        return show_date(section, value, date1904=date1904)
    return show_number(section.tokens, abs(value))


def format_text(stored: str, code: str) -> str:
    section = parse_format(code).text_section
    if section is None:
        return stored
    return "".join(stored if kind == "@" else text for kind, text in section.tokens).strip()


def is_date_format(code: str) -> bool:
    return any(DATE in section.kinds for section in parse_format(code).number_sections)
