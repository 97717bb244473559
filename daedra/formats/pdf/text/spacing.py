"""How wide a gap must be to separate the words of a line that is letter-spaced or very tightly set."""

from __future__ import annotations

from itertools import pairwise
from statistics import median

#: A gap wider than this is a space, and not kerning.
WORD_GAP = 0.14
#: A gap wider than this may be a space on a tight line.
TIGHT_WORD_GAP = 0.06

_MIN_SPACED_LETTERS = 5
_MAX_TRACKING = 0.8
# The gaps between the letters of a word, and the spaces of a tight line, differ by no more than this.
_KERNING = 0.13
_TIGHT_GAP_SPREAD = 0.03
_MIN_MEAN_WORD_CHARS = 3
_MIN_TIGHT_SPACES = 3
_MIN_TIGHT_SPACE = 0.09
_MIN_SINGLE_GLYPH_SHARE = 0.6
_MAX_PIXEL_GAP = 0.22


def word_gap(texts: list[str], gaps: list[float]) -> float:
    """`gaps` are those between the texts, in ems."""
    if len(gaps) < 2:
        return WORD_GAP
    tracking = _tracking(texts, gaps)
    if tracking:
        return tracking + WORD_GAP
    # A printer that puts each glyph on a whole pixel leaves gaps within words. Its spaces are characters.
    if " " in texts and sum(len(text) == 1 for text in texts) > _MIN_SINGLE_GLYPH_SHARE * len(texts):
        return _MAX_PIXEL_GAP if sum(gap > TIGHT_WORD_GAP for gap in gaps) > texts.count(" ") / 2 else WORD_GAP
    narrow = [gap for gap in gaps if TIGHT_WORD_GAP < gap <= WORD_GAP]
    if len(narrow) >= _MIN_TIGHT_SPACES and (space := _tight_space(texts, gaps)):
        return space - _TIGHT_GAP_SPREAD / 2
    if len(narrow) < 2 or max(narrow) - min(narrow) > _TIGHT_GAP_SPREAD:
        return WORD_GAP
    whole = "".join(texts)
    other_spaces = whole.count(" ") + sum(1 for gap in gaps if gap > WORD_GAP)
    are_spaces = len(narrow) > other_spaces and len(whole) >= _MIN_MEAN_WORD_CHARS * (len(narrow) + 1)
    return TIGHT_WORD_GAP if are_spaces else WORD_GAP


def _tight_space(texts: list[str], gaps: list[float]) -> float:
    """The space of a tight phrase within a looser line: one narrow gap that is repeated between whole words."""
    if any(text.endswith(" ") for text in texts):
        return 0
    for start in range(len(gaps) - _MIN_TIGHT_SPACES + 1):
        run = gaps[start : start + _MIN_TIGHT_SPACES]
        words = texts[start + 1 : start + _MIN_TIGHT_SPACES]
        is_even = _MIN_TIGHT_SPACE < min(run) <= max(run) <= min(WORD_GAP, min(run) + _TIGHT_GAP_SPREAD / 2)
        if is_even and all(len(word) > 1 and word.isalpha() for word in words):
            return min(run)
    return 0


def _tracking(texts: list[str], gaps: list[float]) -> float:
    """The extra space after every letter, or 0 if the line is not letter-spaced."""
    letters = [text for text in map(str.strip, texts) if len(text) == 1 and text.isalpha()]
    if len(letters) < _MIN_SPACED_LETTERS or len(letters) < 0.6 * len("".join(texts).replace(" ", "")):
        return 0
    usual = median(gaps)
    if not TIGHT_WORD_GAP < usual < _MAX_TRACKING or any(gap < usual - _KERNING for gap in gaps):
        return 0
    # The letters of an alphabet are not a word.
    return 0 if all(before < after for before, after in pairwise(letters)) else usual
