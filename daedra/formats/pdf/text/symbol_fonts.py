"""Fonts whose codes stand for symbols, such as Wingdings. Only the symbols that carry a meaning are listed."""

from __future__ import annotations

import re

from ...dingbats import SYMBOLS_BY_FONT, WINGDINGS, numbered_from
from ..file.pypdf_private import SYMBOL_ENCODING, standard_widths
from .characters import UNKNOWN

# A font may stand in for Symbol or for Wingdings, or have lost its name. These codes are in use in only one of the two.
_IN_UNNAMED_FONT = {code: WINGDINGS[code] for code in (0x6F, 0xA8, 0xFB, 0xFC, 0xFD, 0xFE)}
_IN_UNNAMED_FONT |= {0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×"} | dict.fromkeys((0x76, 0x9F, 0xA7, 0xB7, 0xD8), "•")
# LibreOffice draws all such fonts with OpenSymbol, but keeps their codes. The glyph's width tells whose code it is.
_IN_OPEN_SYMBOL = {
    "wingdings2": {0x4F: 479, 0x50: 787, 0x51: 919, 0x52: 925, 0x53: 919, 0x54: 919, 0x98: 958, 0x99: 891, 0xA3: 890},
    "wingdings": {0x4A: 843, 0x4B: 843, 0x4C: 843, 0x6C: 1000, 0x6D: 952, 0x6E: 762, 0x70: 928, 0x71: 900, 0x72: 878}
    | {0xA1: 891, 0xAB: 901, 0xDF: 1000, 0xE0: 1000, 0xE1: 896, 0xE2: 894, 0xE7: 1000, 0xE8: 1000, 0xF0: 1000},
    "webdings": {0x35: 821, 0x36: 818},
    # The other glyphs of Symbol have their usual widths.
    "symbol": {0x2D: 332, 0x65: 433, 0x67: 564, 0x6D: 576, 0xA5: 751, 0xAE: 811, 0xD6: 532, 0xE5: 695}
    | dict.fromkeys((0x7E, 0xA3, 0xB8, 0xB9, 0xBB), 794),
}
_WIDTH_TOLERANCE = 2
_FONT_AWESOME = {"\uf00c": "✓", "\uf00d": "✗", "\uf046": "☑", "\uf057": "✗", "\uf058": "✓", "\uf096": "☐"}
# The font's own names for its glyphs, which Adobe's list of names lacks.
_ZAPF_DINGBATS = {19: "✓", 20: "✔", 21: "✕", 22: "✖", 23: "✗", 24: "✘", 35: "★", 71: "●", 72: "○", 73: "■"}
_ZAPF_DINGBATS |= {74: "☐", 203: "☐", 75: "☐", 204: "☐", 76: "▲", 77: "▼", 78: "◆", 79: "❖", 161: "→"}
_ZAPF_DINGBATS |= numbered_from(120, "①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")


def symbol_text(font_name: str, glyph: str, code: int | None) -> str:
    """What a glyph shows that the file calls `glyph`. `code` is given if that is only a guess from its code.

    Word maps a symbol font into Unicode's private use area, and other programs give its codes as Latin letters.
    """
    is_private = len(glyph) == 1 and "\uf000" <= glyph <= "\uf0ff"
    name = _NOT_ALPHANUMERIC.sub("", font_name).lower()
    symbols = next((symbols for start, symbols in SYMBOLS_BY_FONT.items() if name.startswith(start)), None)
    if is_private:
        if name.startswith("fontawesome"):
            return _FONT_AWESOME.get(glyph, "•")
        if name.startswith("symbol"):
            return SYMBOL_ENCODING[ord(glyph) & 0xFF]
        code = ord(glyph) & 0xFF
    elif symbols is None:
        return glyph
    elif code is None:
        if len(glyph) != 1 or glyph > "\xff":
            return glyph
        code = ord(glyph)
    if code == ord(" "):
        return " "
    # In these fonts, the symbols that are not listed nearly always serve as bullets.
    return symbols.get(code, "•") if symbols else _IN_UNNAMED_FONT.get(code, UNKNOWN)


def font_behind_open_symbol(glyph: str, width: float) -> str:
    """The name of the font that OpenSymbol stands in for. `width` is in thousandths of an em."""
    code = ord(glyph) - 0xF000
    if not 0 <= code <= 0xFF:
        return ""
    known: list[tuple[str, float]] = [
        (name, widths[code]) for name, widths in _IN_OPEN_SYMBOL.items() if code in widths
    ]
    known.append(("symbol", standard_widths("Symbol").get(SYMBOL_ENCODING[code], 0)))
    return next((name for name, usual in known if abs(usual - width) <= _WIDTH_TOLERANCE), "")


def zapf_dingbat(number: int) -> str:
    """The glyph that is named `a` and this number."""
    return _ZAPF_DINGBATS.get(number, "•")
