"""Fragments and lines of text. Positions are text coordinates (see `geometry`), and `y` is the baseline."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter

from ....markdown import Run
from ..geometry import Rectangle
from .characters import SOFT_HYPHEN, joins_without_space
from .direction import RIGHT_TO_LEFT, logical_order
from .spacing import word_gap

#: Where some text starts and ends, from the left.
Extent = tuple[float, float]

#: A gap wider than this separates table cells or columns. Nearly every space is narrower.
CELL_GAP = 0.85
#: Glyphs that overlap by more than this may be a letter and its accent.
ACCENT_OVERLAP = 0.2
#: Text below this share of its line's font size may be a superscript or a subscript.
SCRIPT_SIZE_RATIO = 0.9
#: Text below this share of the size of the prose beside it may be a margin note.
MARGIN_NOTE_SIZE_RATIO = 0.85
#: How far the middle of the small letters is above the baseline.
HALF_LETTER_HEIGHT = 0.3
#: Type that is this much larger than the text around it is that of a heading.
HEADING_SIZE_RATIO = 1.13

_UNSPACED_WORD_GAP = 0.6
_MIN_SUPERSCRIPT_RISE = 0.2
_MIN_SUBSCRIPT_DROP = 0.08
_SAME_SIZE_RATIO = 0.95
# If less of a line than this has its largest font size, that text is a drop cap or a tall symbol.
_MIN_MAIN_SIZE_SHARE = 1 / 8
# TeX draws a stroke and then the sign.
_STRUCK_EQUALS = re.compile("[⁄\u0338] ?=")
_ANY_SOFT_HYPHEN = re.compile(SOFT_HYPHEN)
_INNER_SOFT_HYPHEN = re.compile(f"{SOFT_HYPHEN}(?! *$)")
_right_of = attrgetter("right")
_COMMENT_SIGN = re.compile(r"(?:#+|//|/\*|;;+)(?: |$)")


@dataclass(slots=True)
class TextFragment:
    """Text that was drawn by one operator, without a wide gap."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    monospaced: bool = False
    url: str | None = None
    struck: bool = False
    #: The id of its marked content, by which the structure tree of a tagged PDF refers to it.
    content_id: int | None = None
    #: In points: the space after each letter of letter-spaced text. `right` includes that after the last.
    tracking: float = 0


class TextLine:
    """Fragments that follow each other on a baseline, without a gap as wide as that between cells."""

    __slots__ = (
        "bold",
        "draw_order",
        "fragments",
        "joined_from",
        "left",
        "monospaced",
        "right",
        "runs",
        "size",
        "text",
        "y",
    )

    def __init__(self, fragments: list[TextFragment], draw_order: int) -> None:
        if len(fragments) > 1 and RIGHT_TO_LEFT.search("".join([fragment.text for fragment in fragments])):
            fragments = sorted(fragments, key=attrgetter("left"))
        visible = fragments if len(fragments) == 1 else visible_fragments(fragments) or fragments
        main = visible[0] if len(visible) == 1 else _main_fragment(visible)
        self.fragments = fragments
        #: A line that was drawn later has a higher number.
        self.draw_order = draw_order
        #: The lines that were drawn apart and then joined into this one.
        self.joined_from: Sequence[TextLine] = ()
        self.left: float = visible[0].left
        self.right: float = max(map(_right_of, visible))
        self.y: float = main.y
        self.size: float = main.size
        self.monospaced: bool = main.monospaced and all(fragment.monospaced for fragment in visible)
        # Code and superscripts in a bold line are often not bold themselves.
        self.bold: bool = main.bold and all(
            fragment.bold or fragment.monospaced or fragment.size < main.size for fragment in visible
        )
        self.runs: list[Run] = _runs(fragments, main)
        self.text: str = "".join([run.text for run in self.runs])
        if SOFT_HYPHEN in self.text:
            self._show_soft_hyphens()

    def _show_soft_hyphens(self) -> None:
        """Many fonts give every hyphen and minus as a soft hyphen. It is one only where it breaks a word at the end."""
        breaks_word = self.text.endswith(SOFT_HYPHEN) and self.text[-2:-1].isalpha()
        kept = visible_fragments(self.fragments)[-1] if breaks_word else None
        self.fragments = [
            replace(each, text=(_INNER_SOFT_HYPHEN if each is kept else _ANY_SOFT_HYPHEN).sub("-", each.text))
            for each in self.fragments
        ]
        self.runs = _runs(self.fragments, _main_fragment(visible_fragments(self.fragments)))
        self.text = "".join([run.text for run in self.runs])

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        """The y of the middle of its small letters."""
        return self.y - HALF_LETTER_HEIGHT * self.size

    @property
    def is_commented_code(self) -> bool:
        """Whether it is monospaced up to the sign that starts a comment, which stands well apart from the code."""
        if not self.fragments[0].monospaced:
            return False
        for before, fragment in pairwise(self.fragments):
            if not fragment.monospaced:
                return False
            if _COMMENT_SIGN.match(fragment.text) and fragment.left - before.right > CELL_GAP * self.size:
                return True
        return False

    def is_aligned_in(self, column: Extent) -> bool:
        """Whether it is flush left, flush right or centred there, to within a point."""
        left, right = column
        return min(abs(self.left - left), abs(self.right - right), abs(self.centre - (left + right) / 2)) < 1

    def split_before(self, indexes: list[int]) -> list[TextLine]:
        """Its parts, with a new one starting at each of these fragments."""
        return [TextLine(self.fragments[start:end], self.draw_order) for start, end in pairwise([0, *indexes, None])]


class FragmentsByBaseline:
    """Finds the fragments at a height of the page, without a search through all."""

    def __init__(self, fragments: Iterable[TextFragment]) -> None:
        self._from_top = sorted(fragments, key=attrgetter("y"))
        self._baselines = [fragment.y for fragment in self._from_top]

    def between(self, top: float, bottom: float, limit: int | None = None) -> list[TextFragment]:
        first, end = bisect_left(self._baselines, top), bisect_right(self._baselines, bottom)
        return self._from_top[first : min(end, first + limit) if limit else end]


def visible_fragments(fragments: list[TextFragment]) -> list[TextFragment]:
    return [fragment for fragment in fragments if fragment.text.strip()]


def extent(lines: list[TextLine]) -> Extent:
    return min(line.left for line in lines), max(line.right for line in lines)


def bounds(lines: list[TextLine]) -> Rectangle:
    left, right = extent(lines)
    return Rectangle(left, min(line.y - line.size for line in lines), right, max(line.y for line in lines))


def most_common_size(lines: Iterable[TextLine]) -> float:
    """The font size that most of the text has."""
    char_counts: Counter[float] = Counter()
    for line in lines:
        char_counts[round(line.size, 1)] += len(line.text)
    return max(char_counts, key=lambda size: char_counts[size], default=0)


def _main_fragment(fragments: list[TextFragment]) -> TextFragment:
    """The fragment that gives a line its baseline and size: the longest one in the largest type."""
    threshold = _SAME_SIZE_RATIO * max([fragment.size for fragment in fragments])
    candidates = [fragment for fragment in fragments if fragment.size > threshold]
    if _char_count(candidates) < _MIN_MAIN_SIZE_SHARE * _char_count(fragments):
        candidates = [fragment for fragment in fragments if fragment.size <= threshold]
    return max(candidates, key=lambda fragment: len(fragment.text))


def _char_count(fragments: list[TextFragment]) -> int:
    return sum([len(fragment.text) for fragment in fragments])


@dataclass(slots=True)
class _StyleGroup:
    """The texts of neighbouring fragments that have one style."""

    texts: list[str]
    monospaced: bool
    script: str
    url: str | None
    struck: bool


def _runs(fragments: list[TextFragment], main: TextFragment) -> list[Run]:
    """The line's text, in one run for each stretch of one style."""
    # Most cells of a table are one plain fragment.
    if len(fragments) == 1 and main.text.isascii():
        text = " ".join(main.text.split())
        return [Run(text, code=main.monospaced, url=main.url, strike=main.struck)] if text else []
    texts = _spaced_texts(fragments)
    whole = "".join(texts)
    if not whole.isascii() and RIGHT_TO_LEFT.search(whole):
        # Word draws the space that follows a Latin word on the right of it, also where the next word is on its left.
        for index, (before, text) in enumerate(pairwise(texts), 1):
            if text.isascii() and text[:1].isalpha() and text.endswith(" ") and RIGHT_TO_LEFT.match(before[-1:]):
                texts[index] = " " + text
        return [Run(" ".join(logical_order("".join(texts)).split()))]
    runs: list[Run] = []
    for group in _group_by_style(fragments, texts, main):
        raw = "".join(group.texts)
        text = " ".join(raw.split())
        if not text:
            continue
        if not text.isascii():
            text = _STRUCK_EQUALS.sub("≠", text)
        if runs and raw[0].isspace() and not runs[-1].text.endswith(" "):
            text = " " + text
        if raw[-1].isspace():
            text += " "
        script = group.script
        # TeX's degree sign is a raised ring.
        if script == "sup" and text.strip() in ("◦", "∘"):
            text, script = text.replace(text.strip(), "°"), ""
        runs.append(Run(text, code=group.monospaced, script=script, url=group.url, strike=group.struck))
    if runs and runs[-1].text.endswith(" "):
        runs[-1] = runs[-1]._replace(text=runs[-1].text.removesuffix(" "))
    return runs


def _group_by_style(fragments: list[TextFragment], texts: list[str], main: TextFragment) -> list[_StyleGroup]:
    groups: list[_StyleGroup] = []
    for fragment, text in zip(fragments, texts, strict=True):
        script = _script(fragment, main)
        if groups:
            last = groups[-1]
            same_style = last.monospaced == fragment.monospaced and last.script == script and last.url == fragment.url
            # White space has no style of its own.
            if (same_style and last.struck == fragment.struck) or not text.strip():
                last.texts.append(text)
                continue
        groups.append(_StyleGroup([text], fragment.monospaced, script, fragment.url, fragment.struck))
    return groups


def _spaced_texts(fragments: list[TextFragment]) -> list[str]:
    """The text of each fragment, with a space in front if a gap precedes it."""
    texts = [fragments[0].text]
    if len(fragments) == 1:
        return texts
    gaps = [(after.left - before.right) / max(after.size, before.size) for before, after in pairwise(fragments)]
    usual_limit = word_gap([fragment.text for fragment in fragments], gaps)
    for (before, fragment), gap in zip(pairwise(fragments), gaps, strict=True):
        is_space = gap > usual_limit and (
            gap > _UNSPACED_WORD_GAP or not joins_without_space(before.text, fragment.text)
        )
        texts.append(" " + fragment.text if is_space else fragment.text)
    return texts


def _script(fragment: TextFragment, main: TextFragment) -> str:
    if fragment.size >= SCRIPT_SIZE_RATIO * main.size:
        return ""
    rise = (main.y - fragment.y) / main.size
    if rise > _MIN_SUPERSCRIPT_RISE:
        return "sup"
    return "sub" if rise < -_MIN_SUBSCRIPT_DROP else ""
