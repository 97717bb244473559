"""Serial numbers as dates, times and durations."""

from __future__ import annotations

from datetime import date, timedelta

from .codes import DATE, FormatSection
from .names import CalendarNames, names_for

_DAY_SECONDS = 86_400
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_EPOCH_1900, _EPOCH_1904 = date(1899, 12, 30), date(1904, 1, 1)
_SERIAL_OF_29_FEBRUARY_1900 = 60
_MERIDIEMS = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_JAPANESE_ERAS = {
    (2019, 5, 1): ("R", "令", "令和"),
    (1989, 1, 8): ("H", "平", "平成"),
    (1926, 12, 25): ("S", "昭", "昭和"),
    (1912, 7, 30): ("T", "大", "大正"),
    (1868, 1, 1): ("M", "明", "明治"),
}
_BUDDHIST_ERA_OFFSET = 543


def show_date(section: FormatSection, value: float, *, date1904: bool) -> str:
    """The caller adds the sign. Raises OverflowError for a number outside the calendar."""
    codes = {at: token.text for at, token in enumerate(section.tokens) if token.kind == DATE}
    if value < 0 and not date1904 and not any(code.startswith("[") for code in codes.values()):
        raise OverflowError("only a duration can be negative")
    point = section.kinds.find(".0")
    places = [at for at, kind in enumerate(section.kinds) if kind == "0" and point in range(at)]
    seconds, decimals = divmod(int(abs(value) * _DAY_SECONDS * 10 ** len(places) + 0.5), 10 ** len(places))
    pieces = [token.text for token in section.tokens]
    for at, digit in zip(places, str(decimals).zfill(len(places)), strict=False):
        pieces[at] = digit
    day = (_EPOCH_1904 if date1904 else _EPOCH_1900) + timedelta(seconds // _DAY_SECONDS)
    twelve_hour = any(code in _MERIDIEMS for code in codes.values())
    units = ["", *(code.lstrip("[")[0] for code in codes.values()), ""]
    for (at, code), unit_before, unit_after in zip(codes.items(), units, units[2:], strict=False):
        is_minute = code in ("m", "mm") and (unit_before == "h" or unit_after == "s")
        if is_minute or code[0] in "hs[" or code in _MERIDIEMS:
            pieces[at] = _time_field(code, seconds, twelve_hour=twelve_hour)
        else:
            pieces[at] = _date_field(code, day, names_for(section.locale))
    return "".join(pieces)


def _time_field(code: str, seconds: int, *, twelve_hour: bool) -> str:
    if code in _MERIDIEMS:
        return _MERIDIEMS[code][seconds // (_DAY_SECONDS // 2) % 2]
    letters = code.strip("[]")
    count = seconds // _UNIT_SECONDS[letters[0]]
    if code[0] == "h":
        count = (count % 12 or 12) if twelve_hour else count % 24
    elif code[0] != "[":
        count %= 60
    return str(count).zfill(min(len(letters), 2))


def _date_field(code: str, when: date, names: CalendarNames) -> str:
    letter, width = code[0], len(code)
    year, month, day = when.year, when.month, when.day
    serial = (when - _EPOCH_1900).days
    # Excel counts a 29 February 1900, so only the serials after it agree with the calendar.
    if serial <= _SERIAL_OF_29_FEBRUARY_1900:
        year, month, day = (1900, 1, serial) if serial <= 31 else (1900, 2, serial - 31)
    if letter == "m" and width > 2:
        name = (names.short_months if width == 3 else names.months)[month - 1]
        return name[0] if width == 5 else name
    if letter in "da" and width > 2:
        return (names.short_weekdays if width == 3 else names.weekdays)[when.weekday()]
    if letter in "md":
        return str(month if letter == "m" else day).zfill(width)
    if letter in "ge" and names.language == "ja":
        start = max(start for start in _JAPANESE_ERAS if start <= (year, month, day))
        return _JAPANESE_ERAS[start][min(width, 3) - 1] if letter == "g" else str(year - start[0] + 1).zfill(width)
    if letter == "g":
        return ""
    digits = str(year + _BUDDHIST_ERA_OFFSET if letter == "b" else year)
    return digits[-2:] if width <= 2 and letter != "e" else digits
