"""Fonts: their style, and the text and width of a string that is shown in one."""

from __future__ import annotations

import re
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from ..file.objects import Dictionary, array, dictionary, entry, number, numbers, resolve, text
from ..file.pypdf_private import standard_widths
from .characters import SOFT_HYPHEN
from .glyphs import GlyphMap

# The short names are those of TeX's fonts.
_BOLD_NAME = re.compile(
    r"bold|black|heavy|demi|-medi(?:ital)?$|^(?:CM|SF|EC)(?:SS|S)?BX|^CMB\d|^Lin\w+T[BZ]I?$", re.IGNORECASE
)
_MONOSPACED_NAME = re.compile(
    r"mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|^(?:CM|SF|EC)(?:SL|I|S)?TT|txtt|xtt", re.IGNORECASE
)
_MIN_BOLD_WEIGHT = 600
# A font is monospaced if one of the narrow letters is as wide as this many others.
_NARROW_LETTERS = frozenset("iljtfr")
_MIN_OTHER_LETTERS = 4

_UNITS_PER_EM = 1000
_SIMPLE_FONT_CODES = 256
_MAX_COMPOSITE_WIDTHS = 2 * 0xFFFF
# If the mean width of a Type 3 font's glyphs is outside this range, its em is estimated from that width.
_MIN_MEAN_WIDTH = 0.2
_MAX_MEAN_WIDTH = 1.5
_MEAN_WIDTHS_PER_EM = 1.8

_MAX_CACHED_STRINGS = 10_000
_MAX_CACHED_STRING_BYTES = 12
_MAX_CACHED_FONTS = 300


class DecodedString(NamedTuple):
    text: str
    #: In multiples of the font size.
    width: float
    glyph_count: int


class PdfFont:
    def __init__(self, source: Dictionary) -> None:
        self._source = source
        # The name of an embedded subset has a prefix, as in ABCDEF+Helvetica.
        self.name = text(source, "/BaseFont").lstrip("/").rpartition("+")[2]
        descendants = array(source, "/DescendantFonts")
        #: A composite font has codes of several bytes, and a simple font codes of one.
        self.composite = bool(descendants)
        metrics = descendants[0] if descendants else source
        descriptor = dictionary(metrics, "/FontDescriptor")
        encoding_name = text(source, "/Encoding")
        self.vertical = encoding_name.endswith("-V") or number(entry(source, "/Encoding"), "/WMode") == 1
        self._glyphs = GlyphMap(source, self.name, composite=self.composite)
        #: The codes are characters in a national or Unicode encoding, and not the numbers of glyphs.
        self._codes_are_characters = self.composite and bool(encoding_name) and "Identity" not in encoding_name
        self._cache: dict[bytes, DecodedString] = {}
        #: By character, for a font that lists no widths.
        self._standard_widths = {} if self.composite or array(source, "/Widths") else standard_widths(self.name)
        self._units_per_em: float = _UNITS_PER_EM
        #: The real size of the letters, as a multiple of the size that the page sets.
        self.scale = 1.0
        if self.composite:
            self._widths = _composite_widths(array(metrics, "/W"))
            self._default_width = number(metrics, "/DW", _UNITS_PER_EM)
        else:
            listed = numbers(array(source, "/Widths")[:_SIMPLE_FONT_CODES])
            self._widths = dict(enumerate(listed, int(number(source, "/FirstChar"))))
            self._default_width = number(descriptor, "/MissingWidth") or _UNITS_PER_EM / 2
        if text(source, "/Subtype") == "/Type3":
            self._scale_type3()
        if self.vertical:
            self._widths, self._standard_widths = {}, {}
            self._default_width = _UNITS_PER_EM
        self.bold = bool(_BOLD_NAME.search(self.name)) or number(descriptor, "/FontWeight") >= _MIN_BOLD_WEIGHT
        self.monospaced = self._is_monospaced()

    def _scale_type3(self) -> None:
        """A Type 3 font has units of its own, and the size that the page sets for it may be anything."""
        matrix = numbers(array(self._source, "/FontMatrix"))
        unit = abs(matrix[0]) if matrix and matrix[0] else 1 / _UNITS_PER_EM
        self._units_per_em = 1 / unit
        widths = [width * unit for width in self._widths.values() if width > 0]
        if widths:
            mean_width = sum(widths) / len(widths)
            if not _MIN_MEAN_WIDTH < mean_width < _MAX_MEAN_WIDTH:
                self.scale = mean_width * _MEAN_WIDTHS_PER_EM

    def _is_monospaced(self) -> bool:
        """Judged by the name and the widths, because the font's FixedPitch flag is often wrong."""
        if _MONOSPACED_NAME.search(self.name):
            return True
        latin, latin_widths = set(), set()
        for code, width in self._widths.items():
            glyph = self._glyphs[code] if code < _SIMPLE_FONT_CODES and width else ""
            if glyph.isascii() and glyph.isalpha() and glyph not in latin:
                latin.add(glyph)
                latin_widths.add(width)
                if len(latin_widths) > 1:
                    return False
        narrow = latin & set(_NARROW_LETTERS)
        if not narrow or len(latin) - len(narrow) < _MIN_OTHER_LETTERS:
            return False
        # East Asian fonts have a fixed pitch, but are not used for code.
        return not (self.composite and self._glyphs.has_unspaced_script())

    def character_widths(self) -> dict[str, float]:
        """In ems, for the characters that have been shown so far."""
        em = self._units_per_em * self.scale
        if self._standard_widths:
            return {glyph: width / em for glyph, width in self._standard_widths.items()}
        return {glyph: self._widths[code] / em for code, glyph in self._glyphs.items() if self._widths.get(code)}

    def split(self, string: bytes) -> list[bytes]:
        """The code of each glyph, or the whole string if the codes vary in length."""
        if self._codes_are_characters:
            return [string]
        step = 2 if self.composite else 1
        return [string[start : start + step] for start in range(0, len(string), step)]

    def decode(self, string: bytes) -> DecodedString:
        decoded = self._cache.get(string)
        if decoded is None:
            decoded = self._decode_characters(string) if self._codes_are_characters else self._decode_glyphs(string)
            # Kerned text comes in syllables, which repeat.
            if len(string) <= _MAX_CACHED_STRING_BYTES and len(self._cache) < _MAX_CACHED_STRINGS:
                self._cache[string] = decoded
        return decoded

    def _decode_glyphs(self, string: bytes) -> DecodedString:
        codes: bytes | list[int] = string
        if self.composite:
            codes = [high << 8 | low for high, low in zip(string[::2], string[1::2], strict=False)]
        glyphs = list(map(self._glyphs.__getitem__, codes))
        if self._standard_widths:
            width = sum(map(self._standard_widths.get, glyphs, repeat(self._default_width)))
        else:
            width = sum(map(self._widths.get, codes, repeat(self._default_width)))
        if SOFT_HYPHEN in glyphs:
            pairs = zip(glyphs, codes, strict=True)
            glyphs = [glyph for glyph, code in pairs if glyph != SOFT_HYPHEN or self._widths.get(code) != 0]
        return DecodedString("".join(glyphs), width / self._units_per_em, len(codes))

    def _decode_characters(self, string: bytes) -> DecodedString:
        characters = self._glyphs.decode_characters(string)
        letters = "".join(map(self._glyphs.character_text, characters))
        # The widths are listed by glyph number, and finding that needs Adobe's tables. But these East Asian fonts
        # have only two widths: half an em and a whole one.
        width = sum(0.5 if character.isascii() else 1 for character in characters)
        return DecodedString(letters, width, len(characters))


def _composite_widths(listed: list[Any]) -> dict[int, float]:
    """Widths by code. The list has entries of two forms: `first [width ...]` and `first last width`."""
    widths: dict[int, float] = {}
    # The codes that the current entry has given so far.
    codes: list[float] = []
    remaining = _MAX_COMPOSITE_WIDTHS
    for item in map(resolve, listed):
        if isinstance(item, list) and codes:
            entry_widths = numbers(item[:remaining])
        elif len(codes) == 2:
            first, last = codes
            entry_widths = numbers([item]) * min(int(last - first) + 1, remaining)
        else:
            codes += numbers([item])
            continue
        widths.update(enumerate(entry_widths, int(codes[0])))
        remaining -= len(entry_widths)
        codes = []
    return widths


@cache
def _default_font() -> PdfFont:
    return PdfFont({})


class FontCache:
    """The fonts of one file, each parsed once."""

    def __init__(self) -> None:
        self._by_id: dict[int, PdfFont] = {}
        self.default = _default_font()

    def get(self, source: Dictionary) -> PdfFont:
        if not source:
            return self.default
        # A font holds a reference to its source, so no other object can get the same id.
        if id(source) not in self._by_id:
            if len(self._by_id) >= _MAX_CACHED_FONTS:
                self._by_id.clear()
            self._by_id[id(source)] = PdfFont(source)
        return self._by_id[id(source)]
