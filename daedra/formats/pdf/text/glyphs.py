"""Which characters the codes of a font stand for."""

from __future__ import annotations

import re

from ..file.objects import Dictionary, array, number, numbers, text
from ..file.pypdf_private import GLYPH_NAMES, font_encoding
from .characters import UNKNOWN, UNSPACED_SCRIPT, glyph_text
from .symbol_fonts import font_behind_open_symbol, symbol_text, zapf_dingbat
from .tex_fonts import LIGATURES, NUMBERED_GLYPH, bitmap_encoding, built_in_encoding

# A TeX font may give no names for these codes, so they are looked up in TeX's encodings: OT1 first, and then T1.
_TEX_CODES = {
    **dict(enumerate(LIGATURES, start=11)),
    **dict(enumerate(LIGATURES, start=27)),
    **dict(enumerate("“”„«»–—", start=16)),
    136: "•",
}
_MAX_GLYPH_CHARS = 32
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_UNICODE_NAME = re.compile(r"uni([0-9A-F]{4})|u([0-9A-F]{4,5})")
# In thousandths of an em.
_MAX_BLANK_WIDTH = 280
# TeX has a glyph for each size of a bracket or an operator.
_SIZE_SUFFIX = re.compile(r"(?:[bB]igg?|text|display|wide(?:r|st)?)$")
# The signs of the Mathematical Pi fonts, in which many journals are set.
_PI_SIGNS = {"H11001": "+", "H11002": "−", "H11003": "×", "H11005": "=", "H11006": "±", "H11021": "<", "H11022": ">"}
_PI_SIGNS |= {"H11032": "′", "H11034": "°", "H11349": "≤", "H11350": "≥", "H9251": "α", "H9252": "β", "H9262": "μ"}


class GlyphMap(dict[int, str]):
    """The text for each code of one font. A code is looked up on its first use."""

    def __init__(self, font: Dictionary, font_name: str, *, composite: bool) -> None:
        self._font = font
        self._font_name = font_name
        self._may_be_dingbats = "ding" in font_name.lower()
        self._composite = composite
        self._encoding, self._to_unicode = font_encoding(font)
        self._tex_encoding = built_in_encoding(font, font_name) or (None if self._to_unicode else bitmap_encoding(font))

    def __missing__(self, code: int) -> str:
        glyph = self._look_up(code)[:_MAX_GLYPH_CHARS]
        # Word gives each letter of a formula twice.
        if len(glyph) == 2 and glyph[0] == glyph[1] and _MATH_LETTER.match(glyph):
            glyph = glyph[0]
        if self._may_be_dingbats or not glyph.isascii():
            name = self._font_name
            if name == "OpenSymbol" and len(glyph) == 1:
                name = font_behind_open_symbol(glyph, self._listed_width(code))
            glyph = symbol_text(name, glyph, None if self._composite or chr(code) in self._to_unicode else code)
        self[code] = glyph_text(glyph)
        return self[code]

    def _listed_width(self, code: int) -> float:
        index = code - int(number(self._font, "/FirstChar"))
        return sum(numbers(array(self._font, "/Widths")[index : index + 1]))

    def has_unspaced_script(self) -> bool:
        return bool(UNSPACED_SCRIPT.search("".join(self._to_unicode.values())))

    def decode_characters(self, string: bytes) -> str:
        """For a font whose codes are characters in a national or Unicode encoding."""
        return string.decode(self._encoding if isinstance(self._encoding, str) else "utf-16-be", "replace")

    def character_text(self, character: str) -> str:
        return glyph_text(self._to_unicode.get(character, character))

    def _look_up(self, code: int) -> str:
        if chr(code) in self._to_unicode:
            return str(self._to_unicode[chr(code)])
        if self._composite:
            return chr(code) if "Identity" in text(self._font, "/ToUnicode") else UNKNOWN
        if self._tex_encoding:
            return self._tex_encoding.get(code, chr(code) if code >= ord(" ") else UNKNOWN)
        if isinstance(self._encoding, str):
            return chr(code)
        glyph = self._encoding.get(code, UNKNOWN)
        if len(glyph) > 1 and glyph.startswith("/"):
            return _named_glyph(glyph, code)
        # pypdf takes the number in a name such as `a19` for a character's code.
        if "dingbats" in self._font_name.lower() and len(glyph) == 1 and glyph <= "\xff" and glyph != chr(code):
            return zapf_dingbat(ord(glyph))
        may_be_tex_font = not self._font_name or self._font_name.startswith("CM")
        if may_be_tex_font and glyph == chr(code) and code in _TEX_CODES:
            return _TEX_CODES[code]
        is_control = glyph < " " and not glyph.isspace()
        if is_control:
            return "" if _is_only_a_blank(self._font) else UNKNOWN
        return glyph


def _is_only_a_blank(font: Dictionary) -> bool:
    """A joiner that the text's font lacks is drawn from a second font, which holds only that narrow glyph."""
    widths = [width for width in numbers(array(font, "/Widths")) if width]
    return len(widths) == 1 and widths[0] <= _MAX_BLANK_WIDTH and "/Encoding" not in font


def _named_glyph(name: str, code: int) -> str:
    """Names that pypdf does not know: ligatures (`f_i`), variants (`a.sc`) and bare codes (`c65`)."""
    numbered = NUMBERED_GLYPH.fullmatch(name)
    if numbered and int(numbered[1]) == code:
        return chr(code) if code >= ord(" ") else UNKNOWN
    base_name, _, _variant = name.removeprefix("/").partition(".")
    return "".join(map(_named_character, base_name.split("_")))


def _named_character(name: str) -> str:
    if unicode_name := _UNICODE_NAME.fullmatch(name):
        return chr(int(unicode_name[1] or unicode_name[2], 16))
    known = GLYPH_NAMES.get(f"/{name}") or GLYPH_NAMES.get(f"/{_SIZE_SUFFIX.sub('', name)}")
    return known or _PI_SIGNS.get(name, UNKNOWN)
