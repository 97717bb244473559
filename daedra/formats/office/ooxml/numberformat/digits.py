"""Numbers by the digit placeholders of a format: fixed, scientific and fractions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from .codes import EXPONENT, GENERAL, FormatSection, FormatToken

Formatter = Callable[[float], str]

_PLACEHOLDERS = ("0", "#", "?")
_FRACTION = re.compile(r"(?<![0#?])([0#?]+)L*/L*([0#?]+|[1-9][0-9]*)")
# Enough digits for the largest float under the longest format.
_ARITHMETIC = Context(prec=2000, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """All 15 digits that Excel keeps, as in a column that is wide enough."""
    text = f"{value + 0.0:.15g}"
    if "e" in text and 1e-10 <= abs(value) < 1e21:
        return f"{Decimal(text):f}"
    return text.upper()


def compile_number(section: FormatSection) -> Formatter:
    """A function that formats an absolute value. The caller adds the sign."""
    tokens, kinds = section.tokens, section.kinds
    if GENERAL in kinds or "@" in kinds:
        return lambda value: "".join(general(value) if kind in (GENERAL, "@") else text for kind, text in tokens)
    if fraction := _FRACTION.search(kinds):
        return _compile_fraction(tokens, fraction)
    if EXPONENT in kinds:
        at = kinds.index(EXPONENT)
        return _compile_scientific(_FixedPoint(tokens[:at]), tokens[at].text, _FixedPoint(tokens[at + 1 :]))
    fixed = _FixedPoint(tokens)
    return lambda value: fixed.show(_decimal(value))


def _decimal(value: float) -> Decimal:
    """Excel rounds the 15 digits that it keeps, so 2.675 shows as 2.68 although the double is a little less."""
    return Decimal(f"{value:.15g}")


class _Placeholders:
    """A row of placeholders, read from the decimal point outwards, with the text that stands among them."""

    def __init__(self, tokens: Sequence[FormatToken]) -> None:
        self.places = 0
        #: How many digits are shown even when they are zero.
        self.required = 0
        #: Each text, and how many placeholders lie between it and the point.
        self.texts: list[tuple[int, str]] = []
        for kind, text in tokens:
            if kind in _PLACEHOLDERS:
                self.places += 1
                self.required = self.places if kind == "0" else self.required
            elif kind != ",":
                self.texts.append((self.places, text))


class _FixedPoint:
    def __init__(self, tokens: Sequence[FormatToken]) -> None:
        kinds = "".join(token.kind for token in tokens)
        # Commas after the last digit, or just before the point, each divide by a thousand.
        scaling = {at for run in re.finditer(r"(?<=[0#?]),+(?![,0#?])", kinds) for at in range(*run.span())}
        self._scale = 2 * kinds.count("%") - 3 * len(scaling)
        self._grouped = bool(re.search(r"[0#?],+[0#?]", kinds.partition(".")[0]))
        kept = [token for at, token in enumerate(tokens) if at not in scaling]
        point = next((at for at, token in enumerate(kept) if token.kind == "."), len(kept))
        self._point = "." if point < len(kept) else ""
        self.whole, self._decimals = _Placeholders(kept[:point][::-1]), _Placeholders(kept[point + 1 :])
        self._step = Decimal(1).scaleb(-self._decimals.places)

    def rounded(self, value: Decimal) -> Decimal:
        return _ARITHMETIC.quantize(value.scaleb(self._scale, _ARITHMETIC), self._step)

    def show(self, value: Decimal) -> str:
        whole, _, decimals = f"{self.rounded(value):f}".partition(".")
        decimals = decimals.rstrip("0").ljust(self._decimals.required, "0")
        for place, text in reversed(self._decimals.texts):
            decimals = decimals[:place] + text + decimals[place:]
        return self._show_whole(whole) + self._point + decimals

    def _show_whole(self, digits: str) -> str:
        places = self.whole.places
        digits = digits.lstrip("0").rjust(self.whole.required, "0") if places or self._point else ""
        if self._grouped and len(digits) > 3:
            first = len(digits) % 3 or 3
            digits = ",".join([digits[:first], *(digits[at : at + 3] for at in range(first, len(digits), 3))])
        shown, end = "", len(digits)
        for place, text in self.whole.texts:
            # Digits that have no placeholder go with the first one.
            width = place + (place - 1) // 3 if self._grouped and place else place
            start = 0 if place == places else max(0, len(digits) - width)
            shown, end = text + digits[start:end] + shown, start
        return digits[:end] + shown


def _compile_scientific(mantissa: _FixedPoint, marker: str, exponent: _FixedPoint) -> Formatter:
    # With several places before the point, as in ##0.0E+0, the exponent is a multiple of their number.
    places = mantissa.whole.places

    def power_of(number: Decimal) -> int:
        if not number:
            return 0
        if places > mantissa.whole.required and places > 1:
            return number.adjusted() // places * places
        return number.adjusted() - places + 1

    def show(value: float) -> str:
        number = _decimal(value)
        power = power_of(number)
        power = power_of(mantissa.rounded(number.scaleb(-power)).scaleb(power))
        sign = "-" if power < 0 else marker[1].strip("-")
        return mantissa.show(number.scaleb(-power)) + marker[0] + sign + exponent.show(Decimal(abs(power)))

    return show


def _compile_fraction(tokens: list[FormatToken], match: re.Match[str]) -> Formatter:
    lead = _FixedPoint(tokens[: match.start()])
    tail = "".join(text for kind, text in tokens[match.end() :] if kind not in _PLACEHOLDERS)
    stated = int(match[2]) if match[2][0] not in _PLACEHOLDERS else 0

    def show(value: float) -> str:
        exact = Fraction(_decimal(value))
        denominator = stated or exact.limit_denominator(10 ** len(match[2]) - 1).denominator
        numerator = int(exact * denominator + Fraction(1, 2))
        whole, numerator = divmod(numerator, denominator) if lead.whole.places else (0, numerator)
        shown = lead.show(Decimal(whole))
        if numerator or not lead.whole.places:
            return f"{shown}{numerator}/{denominator}{tail}"
        return shown.rstrip() + ("" if whole or lead.whole.required else "0") + tail

    return show
