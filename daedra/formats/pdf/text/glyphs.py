"""Which characters the codes of a font stand for."""

from __future__ import annotations

import re

from ..file.objects import Dictionary, text
from ..file.pypdf_private import GLYPH_NAMES, SYMBOL_ENCODING, font_encoding
from .characters import UNKNOWN, UNSPACED_SCRIPT, glyph_text

_NUMBERED_GLYPH = re.compile(r"/[aCc]?(\d{1,3})")
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
# TeX's bitmap fonts name no glyphs, so their codes are looked up in TeX's encodings: OT1 first, and the rest in T1.
_TEX_CODES = {
    **dict(enumerate(_LIGATURES, start=11)),
    **dict(enumerate(_LIGATURES, start=27)),
    **dict(enumerate("“”„«»–—", start=16)),
    136: "•",
}
_MAX_GLYPH_CHARS = 32


class GlyphMap(dict[int, str]):
    """The text for each code of one font. A code is looked up on its first use."""

    def __init__(self, font: Dictionary, font_name: str, *, composite: bool) -> None:
        self._font = font
        self._font_name = font_name
        self._composite = composite
        self._encoding, self._to_unicode = font_encoding(font)

    def __missing__(self, code: int) -> str:
        self[code] = glyph_text(self._replace_private_use(self._look_up(code)[:_MAX_GLYPH_CHARS]))
        return self[code]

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
        if isinstance(self._encoding, str):
            return chr(code)
        glyph = self._encoding.get(code, UNKNOWN)
        if len(glyph) > 1 and glyph.startswith("/"):
            return _named_glyph(glyph, code)
        may_be_tex_font = not self._font_name or self._font_name.startswith("CM")
        if may_be_tex_font and glyph == chr(code) and code in _TEX_CODES:
            return _TEX_CODES[code]
        is_control = glyph < " " and not glyph.isspace()
        return UNKNOWN if is_control else glyph

    def _replace_private_use(self, glyph: str) -> str:
        """Word maps Symbol and Wingdings into Unicode's private use area. Wingdings nearly always draws a bullet."""
        if len(glyph) != 1 or not "\uf020" <= glyph <= "\uf0ff":
            return glyph
        return SYMBOL_ENCODING[ord(glyph) & 0xFF] if self._font_name.startswith("Symbol") else "•"


def _named_glyph(name: str, code: int) -> str:
    """Names that pypdf does not know: ligatures (`f_i`), variants (`a.sc`) and bare codes (`c65`)."""
    numbered = _NUMBERED_GLYPH.fullmatch(name)
    if numbered and int(numbered[1]) == code:
        return chr(code) if code >= ord(" ") else UNKNOWN
    base_name, _, _variant = name.removeprefix("/").partition(".")
    return "".join(GLYPH_NAMES.get(f"/{part}", UNKNOWN) for part in base_name.split("_"))
