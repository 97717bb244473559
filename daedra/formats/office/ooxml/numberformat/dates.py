"""Serial numbers as dates, times and durations."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from .codes import DATE, FormatSection, FormatToken
from .digits import Formatter
from .names import CalendarNames, names_for

_DAY_SECONDS = 86_400
_EPOCH_1900, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
# Excel counts a 29 February 1900, so only the serials after it agree with the calendar.
_SERIAL_OF_29_FEBRUARY_1900 = 60
_MERIDIEMS = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_JAPANESE_ERAS = (
    ((2019, 5, 1), ("R", "令", "令和")),
    ((1989, 1, 8), ("H", "平", "平成")),
    ((1926, 12, 25), ("S", "昭", "昭和")),
    ((1912, 7, 30), ("T", "大", "大正")),
    ((1868, 1, 1), ("M", "明", "明治")),
)
_BUDDHIST_ERA_OFFSET = 543


class _DateParts(NamedTuple):
    year: int
    month: int
    day: int
    weekday: int
    #: Since the epoch.
    seconds: int
    decimals: str


_Field = Callable[[_DateParts], str]


def compile_date(section: FormatSection, *, date1904: bool) -> Formatter:
    """The returned function raises OverflowError for a number outside the calendar."""
    tokens = section.tokens
    names = names_for(section.locale)
    twelve_hour = any(kind == DATE and text in _MERIDIEMS for kind, text in tokens)
    minutes = _minute_positions(tokens)
    fields: list[_Field] = []
    places = 0
    for at, (kind, text) in enumerate(tokens):
        if kind == "0" and (places or tokens[at - 1].kind == "."):
            fields.append(_decimal_field(places))
            places += 1
        elif kind != DATE:
            fields.append(_literal_field(text))
        elif at in minutes or text[0] in "hs[" or text in _MERIDIEMS:
            fields.append(_time_field(text, twelve_hour=twelve_hour))
        else:
            fields.append(_date_field(text, names))

    def show(value: float) -> str:
        seconds, rest = divmod(int(value * _DAY_SECONDS * 10**places + 0.5), 10**places)
        day = _day(seconds // _DAY_SECONDS, date1904=date1904)
        parts = _DateParts(*day, seconds, str(rest).zfill(places))
        return "".join([field(parts) for field in fields])

    return show


def _day(serial: int, *, date1904: bool) -> tuple[int, int, int, int]:
    day: date = (_EPOCH_1904 if date1904 else _EPOCH_1900) + timedelta(serial)
    if date1904 or serial > _SERIAL_OF_29_FEBRUARY_1900:
        return day.year, day.month, day.day, day.weekday()
    return (1900, 1, serial, day.weekday()) if serial <= 31 else (1900, 2, serial - 31, day.weekday())


def _minute_positions(tokens: list[FormatToken]) -> set[int]:
    """`m` and `mm` are minutes after hours or before seconds, and otherwise months."""
    fields = [(at, text) for at, (kind, text) in enumerate(tokens) if kind == DATE]
    units = ["", *(text.lstrip("[")[0] for _, text in fields), ""]
    return {
        at for n, (at, text) in enumerate(fields) if text in ("m", "mm") and (units[n] == "h" or units[n + 2] == "s")
    }


def _literal_field(text: str) -> _Field:
    return lambda parts: text


def _decimal_field(place: int) -> _Field:
    return lambda parts: parts.decimals[place]


def _time_field(code: str, *, twelve_hour: bool) -> _Field:
    if code in _MERIDIEMS:
        return lambda parts: _MERIDIEMS[code][parts.seconds // 43_200 % 2]
    letters = code.strip("[]")
    unit, width = _UNIT_SECONDS[letters[0]], min(len(letters), 2)
    if letters != code:
        return lambda parts: str(parts.seconds // unit).zfill(width)
    if letters[0] == "h" and twelve_hour:
        return lambda parts: str(parts.seconds // unit % 12 or 12).zfill(width)
    cycle = 24 if letters[0] == "h" else 60
    return lambda parts: str(parts.seconds // unit % cycle).zfill(width)


def _date_field(code: str, names: CalendarNames) -> _Field:
    letter, width = code[0], len(code)
    if letter == "m" and width > 2:
        months = names.short_months if width == 3 else names.months
        return lambda parts: months[parts.month - 1][: 1 if width == 5 else None]
    if letter in "da" and width > 2:
        weekdays = names.short_weekdays if width == 3 else names.weekdays
        return lambda parts: weekdays[parts.weekday]
    if letter in "md":
        return lambda parts: str(parts.month if letter == "m" else parts.day).zfill(width)
    if letter in "ge" and names.language == "ja":
        return lambda parts: _japanese_era(parts, code)
    if letter == "g":
        return _literal_field("")
    offset = _BUDDHIST_ERA_OFFSET if letter == "b" else 0
    if width <= 2 and letter != "e":
        return lambda parts: str(parts.year + offset)[-2:]
    return lambda parts: str(parts.year + offset)


def _japanese_era(parts: _DateParts, code: str) -> str:
    day = (parts.year, parts.month, parts.day)
    start, spellings = next((start, spellings) for start, spellings in _JAPANESE_ERAS if start <= day)
    return spellings[min(len(code), 3) - 1] if code[0] == "g" else str(parts.year - start[0] + 1).zfill(len(code))
