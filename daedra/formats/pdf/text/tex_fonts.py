"""The encodings of TeX's fonts, where a PDF does not state them. A font's name or its glyphs show which it has."""

from __future__ import annotations

import re
from string import ascii_lowercase

from ...dingbats import numbered_from
from ..file.objects import Dictionary, array, dictionary, entry, resolve, stream_data, text
from .characters import UNKNOWN

NUMBERED_GLYPH = re.compile(r"/[aCc]?(\d{1,3})")
_BASE_36_GLYPH = re.compile(r"/[A-H][0-9A-Z]")
# Where the names in base 36 start: code 0 is A0.
_FIRST_BASE_36_NAME = 360
# A bitmap glyph starts with its advance and its bounds.
_GLYPH_BOUNDS = re.compile(rb"\s*(-?[\d.]+)\s+\S+\s+\S+\s+(-?[\d.]+)\s+\S+\s+(-?[\d.]+)\s+d1")
# Shares of a glyph's advance. A full stop is lower than a colon, and a minus flatter than an accent.
_MAX_FULL_STOP_HEIGHT = 0.8
_MAX_MINUS_THICKNESS = 0.12
_MIN_HANGING_DEPTH = 0.8


LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_OLD_TEXT = (
    numbered_from(0, "ΓΔΘΛΞΠΣΥΦΨΩ") | numbered_from(11, LIGATURES) | numbered_from(16, "ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ") | {127: "¨"}
)
# A typewriter font has the ASCII characters in these places.
_OLD_TEXT_PUNCTUATION = {34: "”", 92: "“", 94: "ˆ", 95: "˙", 123: "–", 124: "—", 125: "˝", 126: "˜"}
_NEW_TEXT = {
    **numbered_from(0, "`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—"),
    **numbered_from(25, ("ı", "ȷ", *LIGATURES)),
    **numbered_from(127, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"),
    215: "Œ",
    247: "œ",
    255: "ß",
}
# T2A has the Russian alphabet where windows-1251 has it, and further letters before that.
_CYRILLIC_TEXT = {
    **{code: glyph if code < 128 else UNKNOWN for code, glyph in _NEW_TEXT.items()},
    **numbered_from(192, bytes(range(192, 256)).decode("cp1251")),
    **dict(zip((136, 153, 156, 157, 168, 185, 188, 189, 190, 191), "ЇЄЁ№їєё„«»", strict=True)),
}
_MATH_LETTERS = numbered_from(0, "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ") | numbered_from(58, ".,</>⋆∂") | {96: "ℓ"}
_MATH_SYMBOLS = {
    **numbered_from(0, "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽/"),
    **numbered_from(56, "∀∃¬∅"),
    **numbered_from(91, "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶"),
}
_LARGE_SYMBOLS = (
    numbered_from(0, "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}")
    | numbered_from(80, "∑∏∫⋃⋂")
    | numbered_from(88, "∑∏∫⋃⋂")
    | numbered_from(112, "√√√√")
)
# With fewer small letters than this, a font may be one of symbols, and its codes outside ASCII are in doubt.
_MIN_LETTERS = 4
_COMPANIONS = {136: "•"}
# Computer Modern, by the letters between "CM" and the size. The first pattern that matches counts.
_BY_NAME = {
    "MIB?": _MATH_LETTERS,
    "B?SY": _MATH_SYMBOLS,
    "EX": _LARGE_SYMBOLS,
    "[A-Z]*TT|TCSC|TEX": {},
    "[A-Z]+": _OLD_TEXT | _OLD_TEXT_PUNCTUATION,
}


def built_in_encoding(font: Dictionary, name: str) -> dict[int, str] | None:
    """For a font that keeps its encoding in a compact (CFF) program, which pypdf reads only with fontTools."""
    if "/Encoding" in font or "/FontFile3" not in dictionary(font, "/FontDescriptor"):
        return None
    return next((table for kind, table in _BY_NAME.items() if re.fullmatch(rf"CM(?:{kind})\d+", name)), None)


def bitmap_encoding(font: Dictionary) -> dict[int, str] | None:
    """The text for each code, if this is a bitmap font. Such a font has no name, and names its glyphs by code."""
    names = _names_by_code(font) if text(font, "/Subtype") == "/Type3" else {}
    if not names or not all(_is_named_by_code(name, code) for code, name in names.items()):
        return None
    latin = {code: chr(code) if chr(code).isprintable() else UNKNOWN for code in names}
    letters = {chr(code) for code in names} & set(ascii_lowercase)
    if _hangs_below_baseline(font, names):
        return dict.fromkeys(names, UNKNOWN) | _LARGE_SYMBOLS
    if _is_lower_than(font, names, 58, _MAX_FULL_STOP_HEIGHT) or _is_lower_than(font, names, 59, _MAX_FULL_STOP_HEIGHT):
        return latin | _MATH_LETTERS
    if letters.isdisjoint("aeost") and _is_minus(font, names):
        return latin | _MATH_SYMBOLS
    # Common Cyrillic letters have the codes of these, which Latin text seldom has together.
    used = {chr(code) for code in names} & set("åìîðñò")
    if len(used) >= 4 or ("ð" in used and used & set("îò")):
        return latin | _CYRILLIC_TEXT
    if len(letters) < _MIN_LETTERS:
        return latin | _COMPANIONS
    if any(code > 127 or code in (21, 22, 27, 28, 29, 30) for code in names) and not names.keys() & {11, 12, 13, 123}:
        return latin | _NEW_TEXT
    # These are the quotation marks in the new encoding, and dotless letters in the old one.
    has_quotes = names.keys() >= {16, 17} or (names.keys() & {16, 17} and 34 not in names)
    if has_quotes and not names.keys() & {11, 12, 13, 14, 19, 127}:
        return latin | _NEW_TEXT
    widths = {resolve(width) for width in array(font, "/Widths")} - {0}
    return latin | _OLD_TEXT | (_OLD_TEXT_PUNCTUATION if len(widths) > 1 and 125 not in names else {})


def _names_by_code(font: Dictionary) -> dict[int, str]:
    names, code = {}, 0
    for item in map(resolve, array(entry(font, "/Encoding"), "/Differences")[:1000]):
        if isinstance(item, int):
            code = item
        elif isinstance(item, str):
            if item != "/.notdef" and 0 <= code < 256:
                names[code] = item
            code += 1
    return names


def _is_named_by_code(name: str, code: int) -> bool:
    if _BASE_36_GLYPH.fullmatch(name) and int(name[1:], 36) == _FIRST_BASE_36_NAME + code:
        return True
    numbered = NUMBERED_GLYPH.fullmatch(name)
    return bool(numbered and int(numbered[1]) == code)


def _vertical_bounds(font: Dictionary, name: str | None) -> tuple[float, float] | None:
    """The bottom and the top of a glyph, as shares of its advance."""
    match = _GLYPH_BOUNDS.match(stream_data(entry(dictionary(font, "/CharProcs"), name or "")))
    if not match:
        return None
    advance, bottom, top = map(float, match.groups())
    return (bottom / advance, top / advance) if advance > 0 and top > bottom else None


def _is_lower_than(font: Dictionary, names: dict[int, str], code: int, height: float) -> bool:
    bounds = _vertical_bounds(font, names.get(code))
    return bounds is not None and 0 < bounds[1] < height


def _hangs_below_baseline(font: Dictionary, names: dict[int, str]) -> bool:
    """As the large brackets and operators do."""
    every = [_vertical_bounds(font, name) for name in list(names.values())[:2]]
    return all(bounds and bounds[0] < -_MIN_HANGING_DEPTH and abs(bounds[1]) < -bounds[0] / 8 for bounds in every)


def _is_minus(font: Dictionary, names: dict[int, str]) -> bool:
    bounds = _vertical_bounds(font, names.get(0))
    return bounds is not None and bounds[1] - bounds[0] < _MAX_MINUS_THICKNESS
