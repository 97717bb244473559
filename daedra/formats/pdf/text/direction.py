"""Right-to-left text. A PDF draws it from the left (visual order); we need it as it is read (logical order)."""

from __future__ import annotations

import re

# Hebrew, Arabic and the scripts after them in Unicode, without the Arabic digits.
_RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff"
RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")

_LTR_LETTER = re.compile(f"[^\\W\\d_{_RTL}]")
_ARABIC_LETTER = re.compile("[\u0620-\u064a\u066e-\u06d3\u0750-\u077f]")
_CURRENCY = "$£¥₠-₿"
_SIGNS_BEFORE = f"(?:(?:(?<!\\S)[-−+])?[{_CURRENCY}#%٪‰]?(?=\\d))?"
_SIGN_AFTER = f"(?:(?<=\\d)[{_CURRENCY}%٪‰°])?"
_NUMBER = re.compile(f"({_SIGNS_BEFORE}\\d+(?:[.,:/٫٬-]\\d+)*{_SIGN_AFTER})")
# From the first to the last letter or digit of a stretch of text in one direction.
# A hyphen at the left end of a line is no minus, but breaks the line.
_LTR_STRETCH = re.compile(f"(?!^-)({_SIGNS_BEFORE}[^\\W_{_RTL}](?:[^{_RTL}]*[^\\W_{_RTL}])?{_SIGN_AFTER})")
_RTL_STRETCH = re.compile(f"[{_RTL}](?:[{_RTL}\\W\\d]*[{_RTL}])?")
_DRAWN_FROM_THE_RIGHT = re.compile(f"\\)[^(){_RTL}]+\\(|–[\\d.,]+[()]|\\)[\\d.,]+|\\d+[.,][\\d.,]+[-−]")
# "12 kg" and "Windows 11" are both drawn with the number on the right, so only the word tells them apart.
_UNIT = (
    r"(?:[kcmµμn]?m|[kmµμ]?g|[mµμn]?s|[mdc]?[lL]|[kMG]?(?:Wh?|Hz|Pa|bps)|[kKMGT]i?B|[km]V|mAh?|k?cal|kJ|k?N|"
    r"min|sec|h|ha|ft|lbs?|oz|mph|rpm|ppm|dB|bar|psi|px|dpi|cc|hp|[CF]°|USD|EUR|ILS|NIS)[²³]?(?:/[a-zA-Z]{1,3}[²³]?)?"
)
_RANGE_DASH = "–| [-–] "
_UNIT_AND_AMOUNT = re.compile(f"({_UNIT}) (\\d[\\d.,]*(?:(?:-|{_RANGE_DASH})\\d[\\d.,]*)?)")
_RANGE = re.compile(f"(\\d[\\d.,]*%?)(-|{_RANGE_DASH})(\\d[\\d.,]*%?)")
_YEAR_DIGITS = 4
_MAX_DIGITS = 20
_OPENS = re.compile(r"(?<!\S)\)(?=\w)")
_CLOSES = re.compile(r"(?<=\w)\((?=[.,;:]?(?!\S))")
_MIRRORED_BRACKETS = str.maketrans("()[]{}«»", ")(][}{»«")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > len(_LTR_LETTER.findall(text))


def logical_order(visual: str) -> str:
    """A line as it is read, from the line as it is drawn. Numbers and Latin words keep their direction."""
    visual = visual.strip()
    full_stop = visual[-1] if visual.endswith((".", "!", "?")) else ""
    # A line of mixed scripts with a full stop at its right end belongs to a left-to-right paragraph.
    in_ltr_paragraph = full_stop and _LTR_LETTER.search(visual)
    letters = [character for character in visual if character.isalpha()]
    # Latin names may be longer than the sentence around them.
    is_enclosed = letters and RIGHT_TO_LEFT.match(letters[0]) and RIGHT_TO_LEFT.match(letters[-1])
    if (is_enclosed or is_right_to_left(visual)) and not in_ltr_paragraph:
        return _reverse(visual.removesuffix(full_stop)) + full_stop
    return _RTL_STRETCH.sub(lambda match: _reverse(match[0]), visual)


def logical_order_of_cell(text: str) -> str:
    """A cell of a right-to-left table may have no letter to show its direction, but its brackets, signs or unit do."""
    if _DRAWN_FROM_THE_RIGHT.fullmatch(text):
        return _reverse(text)
    return _rising(text) if re.search(_RANGE_DASH, text) and _RANGE.fullmatch(text) else _with_unit_last(text)


def _reverse(visual: str) -> str:
    # Brackets are drawn mirrored. Some PDFs give the character of the shape, and others that of the meaning.
    brackets_by_meaning = ")" in visual and visual.find(")") < visual.find("(")
    mirror = {} if brackets_by_meaning else _MIRRORED_BRACKETS
    is_arabic = bool(_ARABIC_LETTER.search(visual))
    # Splitting puts what a pattern matches at the odd indexes.
    pieces = []
    for index, stretch in enumerate(_LTR_STRETCH.split(visual)):
        if index % 2 and _LTR_LETTER.search(stretch):
            pieces.append(_with_unit_last(stretch))
            continue
        if index % 2 and "–" in stretch and " " not in stretch and _RANGE.fullmatch(stretch):
            pieces.append(_rising(stretch))
            continue
        for inner_index, piece in enumerate(_NUMBER.split(stretch)):
            pieces.append(_number(piece, is_arabic=is_arabic) if inner_index % 2 else piece[::-1].translate(mirror))
    # A line may have only one bracket of a pair, but its spaces show which.
    return _CLOSES.sub(")", _OPENS.sub("(", "".join(reversed(pieces))))


def _number(drawn: str, *, is_arabic: bool) -> str:
    """In Arabic, a per cent sign is drawn on the left, and so are the end of a range and the day of an ISO date."""
    if drawn[0] in "%٪‰":
        return drawn[1:] + drawn[0]
    parts = drawn.split("-")
    if is_arabic and len(parts) == 3 and all(map(str.isdecimal, parts)):
        is_date = len(parts[0]) <= 2 and len(parts[2]) == _YEAR_DIGITS
        return "-".join(reversed(parts)) if is_date else drawn
    return _rising(drawn) if is_arabic else drawn


def _with_unit_last(drawn: str) -> str:
    match = _UNIT_AND_AMOUNT.fullmatch(drawn)
    if not match:
        return drawn
    unit, amount = match.groups()
    return f"{_rising(amount)} {unit[::-1] if unit.endswith('°') else unit}"


def _rising(drawn: str) -> str:
    """A range with its smaller end first. Programs differ in the side on which they draw that."""
    match = _RANGE.fullmatch(drawn)
    if not match:
        return drawn
    left, dash, right = match.groups()
    return right + dash + left if _magnitude(left) > _magnitude(right) and _may_be_range(left, right) else drawn


def _magnitude(number: str) -> tuple[int, str]:
    whole, _, decimals = number.rstrip("%").replace(",", "").partition(".")
    return int(whole[:_MAX_DIGITS]), decimals


def _may_be_range(left: str, right: str) -> bool:
    """A telephone number is none, and 2019–20 is in order as it is."""
    if not (left + right).isdecimal():
        return True
    if max(len(left), len(right)) > _YEAR_DIGITS:
        return False
    return not (len(left) == _YEAR_DIGITS and int(right) == int(left[2:]) + 1)
