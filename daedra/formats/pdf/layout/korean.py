"""Korean has spaces between words, but most programs end a line after any syllable, and many drop a space there.

So each break is judged by the syllables around it: by where the document itself has them within its lines, and by
which syllables usually end or start a word.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log

from ..text.characters import HANGUL

# Particles and verb endings, which never stand as a word.
_ENDING = re.compile(
    "(?:[은는을를의에로와과가며고다들된될됨]|(?:에서|에게|으로|부터|까지|에|로|와)[는도의서써]?|들[은이을의에과]"
    "|[가-힣]?[습합됩입]니다|니다|(?:하였|되었|이었|[했됐였었았한된하이])(?:다|으며|고|으나)|[하되][는며여어고기지면]|적(?:인|으로)"
    ")(?![가-힣])"
)
_NEIGHBOURS = re.compile("(?=([가-힣])( ?)([가-힣]))")
# The share of places between two syllables that have a space: in general, after some syllables, and before some.
_USUAL_SHARE = 0.3
_SHARE_AFTER = (
    dict.fromkeys("은는을를며된될할른및런떤", 0.95)
    | dict.fromkeys("의에로와과가고서게한면도께", 0.7)
    | dict.fromkeys("이여해지나만다까인어야수기터", 0.35)
)
_SHARE_AFTER_OTHERS = 0.15
_SHARE_BEFORE = dict.fromkeys("은는을를며니습으었였았됩된될되에의로와과게서다고면들합", 0.04) | dict.fromkeys(
    "있없것수그않위때및또같모", 0.75
)
# The shares above count as much as this many places in the document.
_PRIOR_WEIGHT = 3
# No break is judged with more certainty than this, and words are joined only if a space is less likely than the second.
_MIN_CHANCE = 0.07
_MAX_CHANCE_TO_JOIN = 0.35
# With a space at the end of this share of the lines, the file keeps them all.
_MIN_SHARE_OF_KEPT_SPACES = 0.15


class KoreanSpacing:
    def __init__(self, paragraphs: Sequence[Sequence[str]]) -> None:
        """Each paragraph is given as its lines, with a space at their end where the file has one."""
        #: By the syllables before and after a place, of which either may be empty, and by what stands there.
        self._counts: Counter[tuple[str, str, str]] = Counter()
        for lines in paragraphs:
            for before, space, after in _NEIGHBOURS.findall("\n".join(lines)):
                self._counts.update([(before, space, after), (before, space, ""), ("", space, after)])
        breaks = [
            (above, below)
            for lines in paragraphs
            for above, below in pairwise(lines)
            if HANGUL.match(above.rstrip()[-1:]) and HANGUL.match(below)
        ]
        chances = (max(self._chance_of_space(above.rstrip()[-1], below), _MIN_CHANCE) for above, below in breaks)
        # This is the likelihood ratio of lines that end only between words to lines that end anywhere.
        self._breaks_words = sum(log(chance / _USUAL_SHARE) for chance in chances) < 0
        self._keeps_spaces = sum(above.endswith(" ") for above, _ in breaks) > _MIN_SHARE_OF_KEPT_SPACES * len(breaks)

    def is_within_word(self, above: str, below: str) -> bool:
        if self._breaks_words and HANGUL.match(above[-1]):
            return self._keeps_spaces or self._chance_of_space(above[-1], below) < _MAX_CHANCE_TO_JOIN
        return bool(_ENDING.match(below))

    def _chance_of_space(self, before: str, below: str) -> float:
        if _ENDING.match(below):
            return 0
        after = below[0]
        odds = (
            self._odds(before, "", _SHARE_AFTER.get(before, _SHARE_AFTER_OTHERS))
            * self._odds("", after, _SHARE_BEFORE.get(after, _USUAL_SHARE))
            / (_USUAL_SHARE / (1 - _USUAL_SHARE))
        )
        spaced, unspaced = self._counts[before, " ", after], self._counts[before, "", after]
        return (spaced + odds / (1 + odds)) / (spaced + unspaced + 1)

    def _odds(self, before: str, after: str, prior_share: float) -> float:
        spaced = self._counts[before, " ", after] + _PRIOR_WEIGHT * prior_share
        unspaced = self._counts[before, "", after] + _PRIOR_WEIGHT * (1 - prior_share)
        return spaced / unspaced
