"""Cleaning up the characters of glyphs: ligatures, accents, and scripts that are written without spaces."""

from __future__ import annotations

import re
import unicodedata

from .direction import RIGHT_TO_LEFT

#: Stands for a glyph whose font does not say which character it is.
UNKNOWN = "\ufffd"
SOFT_HYPHEN = "\N{SOFT HYPHEN}"
#: Thai, Lao, Chinese and Japanese, which put no spaces between words.
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_FIRST_UNSPACED_CHARACTER = "\u0e00"
HANGUL = re.compile("[가-힣]")
#: Four letters in a row, which numbers, units and formulas seldom have.
LONG_WORD = re.compile(r"[^\W\d_]{4}")

# Ligatures, Arabic letter shapes, and the radicals that fonts name in place of the ideographs that look the same.
_PRESENTATION_FORM = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]")
# Adobe's fonts have private characters for the pieces of tall brackets.
_BRACKET_PIECES = str.maketrans("\uf8e6" + "".join(map(chr, range(0xF8EB, 0xF8FF))), "⏐⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭")
# Control characters, and the other private characters of those fonts.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\uf8e5-\uf8ea\ufeff\ufffe\uffff]")
# Any white space but the ideographic space.
_SPACE = re.compile(r"[^\S\u3000]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COMBINING_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENTS_BELOW = ("¸", "˛")


def glyph_text(text: str) -> str:
    """The letters that one glyph stands for, from left to right like the rest of a drawn line."""
    if text.isascii() and text.isprintable():
        return text
    text = _PRESENTATION_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _SURROGATE.sub(UNKNOWN, _INVISIBLE.sub("", _SPACE.sub(" ", text.translate(_BRACKET_PIECES))))
    return text[::-1] if RIGHT_TO_LEFT.search(text) else text


def joins_without_space(before: str, after: str) -> bool:
    """Whether two texts meet in a script that puts no spaces between words."""
    # This comparison spares most text the slower patterns.
    if before[-1:] < _FIRST_UNSPACED_CHARACTER:
        return False
    return bool(UNSPACED_SCRIPT.match(before[-1]) and UNSPACED_SCRIPT.match(after))


def combine_accent(before: str, after: str) -> tuple[str, str]:
    """Two overlapping texts, with an accent where they meet merged into its letter.

    TeX draws an accent and then steps back to draw the letter. For an accent below, it draws the letter first.
    """
    if after.startswith(_ACCENTS_BELOW) and before[-1:].isalpha():
        letter = unicodedata.normalize("NFC", before[-1] + _COMBINING_ACCENTS[after[0]])
        return before[:-1] + letter, after[1:]
    if before[-1:] in _COMBINING_ACCENTS and after[:1].isalpha():
        letter = unicodedata.normalize("NFC", after[0].replace("ı", "i") + _COMBINING_ACCENTS[before[-1]])
        return before[:-1], letter + after[1:]
    return before, after
