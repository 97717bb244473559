"""A font as a way from the bytes of a string to its text and width."""

from __future__ import annotations

import re
from typing import Any

from .objects import Dictionary, array, dictionary, entry, number, numbers, resolve, text
from .pypdf_private import GLYPH_NAMES, SYMBOL_ENCODING, font_encoding, standard_widths
from .scripts import UNKNOWN, UNSPACED, glyph_text

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?:ital)?$|^(?:CM|SF|EC)(?:SS|S)?BX|^CMB\d|^Lin\w+T[BZ]I?$", re.I)
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|^(?:CM|SF|EC)(?:SL|I|S)?TT|txtt|xtt", re.I)
_NUMBERED_GLYPH = re.compile(r"/[aCc]?(\d{1,3})")
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
# TeX's nameless bitmap fonts give only positions: those of its old encoding, then of its new one.
_TEX_POSITIONS = dict([*enumerate(_LIGATURES, 11), *enumerate(_LIGATURES, 27), *enumerate("“”„«»–—", 16), (136, "•")])
_MAX_CODE = 0xFFFF
_MAX_REMEMBERED = 10_000
_MAX_GLYPH_CHARS = 32


class Font:
    def __init__(self, source: Dictionary) -> None:
        self._source = source
        self.name = text(source, "/BaseFont").lstrip("/").rpartition("+")[2]
        descendants = array(source, "/DescendantFonts")
        self.composite = bool(descendants)
        metrics = descendants[0] if descendants else source
        descriptor = dictionary(metrics, "/FontDescriptor")
        encoding_name = text(source, "/Encoding")
        self.vertical = encoding_name.endswith("-V") or number(entry(source, "/Encoding"), "/WMode") == 1
        self._encoding, self._unicode = font_encoding(source)
        # Such codes are the numbers of glyphs; the others are characters in a national or Unicode encoding.
        self._by_glyph = self.composite and (not encoding_name or "Identity" in encoding_name)
        self._glyphs: dict[int, str] = {}
        self._remembered: dict[bytes, tuple[str, float, int]] = {}
        #: Glyph units per em, and the em in units of the font's nominal size.
        self._units, self.scale = 1000.0, 1.0
        if self.composite:
            self._widths, self._default_width = _composite_widths(array(metrics, "/W")), number(metrics, "/DW", 1000)
        else:
            self._widths, self._default_width = self._simple_widths(), number(descriptor, "/MissingWidth") or 500
        if text(source, "/Subtype") == "/Type3":
            self._scale_type3()
        if self.vertical:
            self._widths, self._default_width = {}, 1000
        self.bold = bool(_BOLD.search(self.name)) or number(descriptor, "/FontWeight") >= 600
        self.mono = self._is_monospaced()

    def _simple_widths(self) -> dict[int, float]:
        if widths := array(self._source, "/Widths"):
            return dict(enumerate(numbers(widths[:256]), int(number(self._source, "/FirstChar"))))
        known = standard_widths(self.name)
        return {code: known[glyph] for code in range(256) if (glyph := self._glyph(code)) in known}

    def _scale_type3(self) -> None:
        """Its glyphs have units of their own, and its nominal size may be anything; letters average half an em."""
        unit = abs(next(iter(numbers(array(self._source, "/FontMatrix"))), 0)) or 0.001
        self._units = 1 / unit
        widths = [width * unit for width in self._widths.values() if width > 0]
        if widths and not 0.2 < (mean := sum(widths) / len(widths)) < 1.5:
            self.scale = mean * 1.8

    def _is_monospaced(self) -> bool:
        """The flag for this is often wrong, and East Asian fonts have a fixed pitch without being for code."""
        if _MONO.search(self.name):
            return True
        sample = {self._glyph(code): width for code, width in self._widths.items() if code < 256 and width}
        latin = {glyph: width for glyph, width in sample.items() if glyph.isascii() and glyph.isalpha()}
        narrow = latin.keys() & set("iljtfr")
        fixed = bool(narrow) and len(latin) > len(narrow) + 3 and len(set(latin.values())) == 1
        return fixed and not (self.composite and UNSPACED.search("".join(self._unicode.values())))

    def split(self, string: bytes) -> list[bytes]:
        """The string glyph by glyph, where the length of codes is known."""
        if self.composite and not self._by_glyph:
            return [string]
        step = 2 if self.composite else 1
        return [string[start : start + step] for start in range(0, len(string), step)]

    def read(self, string: bytes) -> tuple[str, float, int]:
        """Text, width in units of the nominal size, and number of glyphs."""
        if known := self._remembered.get(string):
            return known
        if self.composite and not self._by_glyph:
            found = self._read_characters(string)
        else:
            codes = (
                [high << 8 | low for high, low in zip(string[::2], string[1::2], strict=False)]
                if self.composite
                else string
            )
            glyphs, widths, default = self._glyphs, self._widths, self._default_width
            letters = "".join([glyphs.get(code) or self._glyph(code) for code in codes])
            found = letters, sum([widths.get(code, default) for code in codes]) / self._units, len(codes)
        # Kerned text comes in syllables, which repeat.
        if len(string) <= 12 and len(self._remembered) < _MAX_REMEMBERED:
            self._remembered[string] = found
        return found

    def _read_characters(self, string: bytes) -> tuple[str, float, int]:
        """Widths are listed by glyph, which only Adobe's tables could tell us; these fonts have two widths anyway."""
        characters = string.decode(self._encoding if isinstance(self._encoding, str) else "utf-16-be", "replace")
        letters = "".join(glyph_text(self._unicode.get(character, character)) for character in characters)
        return letters, sum(0.5 if character.isascii() else 1 for character in characters), len(characters)

    def _glyph(self, code: int) -> str:
        if code not in self._glyphs:
            self._glyphs[code] = glyph_text(self._unwrap_symbol(self._look_up(code)[:_MAX_GLYPH_CHARS]))
        return self._glyphs[code]

    def _look_up(self, code: int) -> str:
        if chr(code) in self._unicode:
            return str(self._unicode[chr(code)])
        if self.composite or isinstance(self._encoding, str):
            identity = "Identity" in text(self._source, "/ToUnicode")
            return chr(code) if identity or not self.composite else UNKNOWN
        glyph = self._encoding.get(code, UNKNOWN)
        if len(glyph) > 1 and glyph[0] == "/":
            return _named_glyph(glyph, code)
        if glyph == chr(code) and code in _TEX_POSITIONS and (not self.name or self.name.startswith("CM")):
            return _TEX_POSITIONS[code]
        return UNKNOWN if glyph < " " and not glyph.isspace() else glyph

    def _unwrap_symbol(self, glyph: str) -> str:
        """Word maps Symbol and Wingdings into the private use area; the latter nearly always draws a bullet."""
        if len(glyph) != 1 or not "\uf020" <= glyph <= "\uf0ff":
            return glyph
        return SYMBOL_ENCODING[ord(glyph) & 0xFF] if self.name.startswith("Symbol") else "•"


def _named_glyph(name: str, code: int) -> str:
    """Names that pypdf does not know: ligatures (`f_i`), variants (`a.sc`) and bare positions (`c65`)."""
    if (numbered := _NUMBERED_GLYPH.fullmatch(name)) and int(numbered[1]) == code:
        return chr(code) if code >= 32 else UNKNOWN
    return "".join(GLYPH_NAMES.get(f"/{part}", UNKNOWN) for part in name[1:].partition(".")[0].split("_"))


def _composite_widths(listed: list[Any]) -> dict[int, float]:
    """The list mixes `first [width ...]` with `first last width`."""
    widths: dict[int, float] = {}
    pending: list[float] = []
    budget = 2 * _MAX_CODE
    for item in map(resolve, listed):
        if isinstance(item, list) and pending:
            run = numbers(item[:budget])
        elif len(pending) == 2:
            run = numbers([item]) * min(int(pending[1] - pending[0]) + 1, budget)
        else:
            pending += numbers([item])
            continue
        widths.update(enumerate(run, int(pending[0])))
        budget -= len(run)
        pending = []
    return widths


class Fonts:
    """The fonts of one file, each parsed once."""

    _MAX_KEPT = 300

    def __init__(self) -> None:
        self._parsed: dict[int, Font] = {}
        self.default = Font({})

    def get(self, source: Dictionary) -> Font:
        if not source:
            return self.default
        # A Font keeps its source alive, so the id stays its own.
        if id(source) not in self._parsed:
            if len(self._parsed) >= self._MAX_KEPT:
                self._parsed.clear()
            self._parsed[id(source)] = Font(source)
        return self._parsed[id(source)]
