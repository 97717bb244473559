"""Numbers by the digit placeholders of a format: fixed, scientific and fractions."""

from __future__ import annotations

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from .codes import EXPONENT, GENERAL, FormatToken, kinds_of

_FRACTION = re.compile(r"(?<![0#?])[0#?]+L*/L*(?P<denominator>[0#?]+|[1-9][0-9]*)")
# Commas after the last digit, or just before the point, each divide by a thousand.
_SCALING_COMMAS = re.compile(r"(?<=[0#?]),+(?![,0#?])")
# Enough digits for the largest float under the longest format.
_ARITHMETIC = Context(prec=2000, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """All 15 digits that Excel keeps, as in a column that is wide enough."""
    text = f"{value + 0.0:.15g}"
    return f"{Decimal(text):f}" if 1e-10 <= abs(value) < 1e21 else text.upper()


def show_number(tokens: list[FormatToken], value: float) -> str:
    """An absolute value. The caller adds the sign."""
    kinds = kinds_of(tokens)
    if GENERAL in kinds or "@" in kinds:
        return "".join(general(value) if kind in (GENERAL, "@") else text for kind, text in tokens)
    # Excel rounds the 15 digits that it keeps, so 2.675 shows as 2.68 although the double is a little less.
    number = Decimal(f"{value:.15g}")
    if fraction := _FRACTION.search(kinds):
        return _fraction(tokens, fraction, Fraction(number))
    return _scientific(tokens, number) if EXPONENT in kinds else _fixed(tokens, number)


@lru_cache
def _placeholders(kinds: str) -> str:
    return re.sub("[^0#?]", "", kinds)


def _rounded(kinds: str, number: Decimal) -> Decimal:
    scale = 2 * kinds.count("%") - 3 * sum(map(len, _SCALING_COMMAS.findall(kinds)))
    places = len(_placeholders(kinds.partition(".")[2]))
    return _ARITHMETIC.quantize(number.scaleb(scale, _ARITHMETIC), Decimal(1).scaleb(-places))


def _fixed(tokens: list[FormatToken], number: Decimal) -> str:
    kinds = kinds_of(tokens)
    before, point, after = kinds.partition(".")
    whole, _, decimals = f"{_rounded(kinds, number):f}".partition(".")
    # Zeros are shown as far out as the outermost `0` of the format.
    whole = whole.lstrip("0").zfill(len(_placeholders(before).lstrip("#?"))) if _placeholders(before) or point else ""
    decimals = decimals.rstrip("0").ljust(len(_placeholders(after).rstrip("#?")), "0")
    digits = list(reversed(whole))
    if re.search("[0#?],+[0#?]", before):
        digits[3::3] = [f"{digit}," for digit in digits[3::3]]
    left = _filled(tokens[: len(before)][::-1], digits)
    right = _filled(tokens[len(before) + 1 :], list(decimals))
    return "".join([*reversed(left), point, *right])


def _filled(tokens: list[FormatToken], digits: list[str]) -> list[str]:
    """Both run from the point outwards. Digits that have no placeholder go with the last one."""
    pieces: list[str] = []
    places = after_last_place = 0
    for kind, text in tokens:
        if kind in "0#?":
            pieces += digits[places : places + 1]
            places += 1
            after_last_place = len(pieces)
        elif kind != ",":
            pieces.append(text)
    return pieces[:after_last_place] + digits[places:] + pieces[after_last_place:]


def _scientific(tokens: list[FormatToken], number: Decimal) -> str:
    at = kinds_of(tokens).index(EXPONENT)
    mantissa, marker, exponent = tokens[:at], tokens[at].text, tokens[at + 1 :]
    whole = _placeholders(kinds_of(mantissa).partition(".")[0])
    power = _power(number, whole)
    # Rounding may add a digit, as from 9.999 to 10.00.
    power = _power(_rounded(kinds_of(mantissa), number.scaleb(-power)).scaleb(power), whole)
    sign = "-" if power < 0 else marker[1].strip("-")
    return _fixed(mantissa, number.scaleb(-power)) + marker[0] + sign + _fixed(exponent, Decimal(abs(power)))


def _power(number: Decimal, whole: str) -> int:
    """With optional places before the point, as in ##0.0E+0, the exponent is a multiple of their number."""
    if not number:
        return 0
    if len(whole) > 1 and whole[0] != "0":
        return number.adjusted() // len(whole) * len(whole)
    return number.adjusted() - len(whole) + 1


def _fraction(tokens: list[FormatToken], match: re.Match[str], number: Fraction) -> str:
    lead, stated = tokens[: match.start()], match["denominator"]
    tail = "".join(text for kind, text in tokens[match.end() :] if kind not in "0#?")
    whole_places = _placeholders(kinds_of(lead).partition(".")[0])
    denominator = number.limit_denominator(10 ** len(stated) - 1).denominator if stated[0] in "0#?" else int(stated)
    numerator = int(number * denominator + Fraction(1, 2))
    whole, numerator = divmod(numerator, denominator) if whole_places else (0, numerator)
    shown = _fixed(lead, Decimal(whole))
    if numerator or not whole_places:
        return f"{shown}{numerator}/{denominator}{tail}"
    return shown.rstrip() + ("" if whole or "0" in whole_places else "0") + tail
