"""What differs between writing systems: spaces, direction, accents and ligatures."""

from __future__ import annotations

import re
import unicodedata

UNKNOWN = "\ufffd"

_RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff"
RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")
UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")

_LEFT_LETTER = re.compile(f"[^\\W\\d_{_RTL}]")
_LEFT_STRETCH = re.compile(f"[^\\W_{_RTL}](?:[^{_RTL}]*[^\\W_{_RTL}])?%?")
_NUMBERS_ONLY = re.compile(r"\d+(?:[.,:/-]\d+)*%?")
_RIGHT_STRETCH = re.compile(f"[{_RTL}](?:[{_RTL}\\W\\d]*[{_RTL}])?")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
# Ligatures, Arabic letter shapes, and the radicals that fonts name in place of the ideographs that look the same.
_PRESENTATION_FORM = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]")
# Controls, and Adobe's private parts of tall brackets.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\uf8e5-\uf8fe\ufeff\ufffe\uffff]")
_SPACE = re.compile(r"[^\S\u3000]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)


def glyph_text(text: str) -> str:
    """The letters that one glyph stands for, from left to right like the rest of a drawn line."""
    if text.isascii() and text.isprintable():
        return text
    text = _PRESENTATION_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _SURROGATE.sub(UNKNOWN, _INVISIBLE.sub("", _SPACE.sub(" ", text)))
    return text[::-1] if RIGHT_TO_LEFT.search(text) else text


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > len(_LEFT_LETTER.findall(text))


def logical_order(drawn: str) -> str:
    """A line as it is read, from the line as it is drawn. Numbers and Latin words keep their direction."""
    drawn = drawn.strip()
    # A full stop at the right end shows a left-to-right paragraph, whatever its letters.
    stop = drawn[-1] if drawn.endswith((".", "!", "?")) else ""
    if is_right_to_left(drawn) and not (stop and _LEFT_LETTER.search(drawn)):
        return _reversed(drawn.removesuffix(stop)) + stop
    return _RIGHT_STRETCH.sub(lambda match: _reversed(match[0]), drawn)


def _reversed(drawn: str) -> str:
    def restore(match: re.Match[str]) -> str:
        stretch = match[0]
        if _LEFT_LETTER.search(stretch):
            return stretch[::-1].translate(mirror)
        return _NUMBERS_ONLY.sub(lambda number: number[0][::-1], stretch)

    # Brackets are drawn mirrored. Some writers name them by their shape and others by their meaning.
    mirror = {} if 0 <= drawn.find(")") < drawn.find("(") else _MIRRORED
    return _LEFT_STRETCH.sub(restore, drawn[::-1].translate(mirror))


def unspaced(before: str, after: str) -> bool:
    """Whether two texts meet in a script that puts no spaces between words."""
    return before[-1:] > "\u0dff" and bool(UNSPACED.match(before[-1]) and UNSPACED.match(after))


def overstrike(before: str, after: str) -> tuple[str, str]:
    """TeX draws an accent and then steps back to draw its letter, or the other way round for one below."""
    if after[:1] in ("¸", "˛") and before[-1:].isalpha():
        return before[:-1] + unicodedata.normalize("NFC", before[-1] + _ACCENTS[after[0]]), after[1:]
    if before[-1:] in _ACCENTS and after[:1].isalpha():
        letter = unicodedata.normalize("NFC", after[0].replace("ı", "i") + _ACCENTS[before[-1]])
        return before[:-1], letter + after[1:]
    return before, after
