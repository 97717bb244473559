"""Leaving out text that nobody can see: clipped, covered, unpainted, tiny, or in the colour of its ground.

The page is not drawn, so only plain cases are decided. Text stays wherever a picture, a gradient, a curved shape or
transparency may make it visible.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from ..geometry import Rectangle
from ..text.lines import TextFragment
from ..text.slicing import character_edges, sliced
from .drawing import PathRecorder
from .paint import BLACK, WHITE, PaintedArea, look_alike
from .shown_text import ShownFragment

#: Stands for text under a black bar.
REDACTED = "█"

# In ems above the baseline: the part of a line without which it cannot be read.
_LETTERS_TOP = 0.6
_LETTERS_BOTTOM = 0.05
# In points. Text is too small to read below the first size, if the page also has text of the second.
_MIN_LEGIBLE_SIZE = 1.5
_ORDINARY_SIZE = 6
# Comparisons of a fragment with an area. Once a page has used them up, the rest of its text stays.
_MAX_COMPARISONS = 400_000
_MAX_COLOURS = 50
# In ems.
_MAX_STRIP_HEIGHT = 3
_MAX_GAP_IN_WORD = 0.1
_MAX_SYMBOL_DROP = 2
_WORD = re.compile(r"\S+")


def shown_fragments(
    shown: list[ShownFragment], areas: list[PaintedArea], paths: PathRecorder
) -> defaultdict[int, list[TextFragment]]:
    """What can be seen of the fragments, by their direction in degrees and in drawing order."""
    if any(look_alike(colour, WHITE) for colour in {each.colour for each in shown}):
        areas = areas + [PaintedArea(box, order=0) for box in paths.hatched_areas()]
    by_angle: defaultdict[int, list[ShownFragment]] = defaultdict(list)
    for each in shown:
        by_angle[each.angle].append(each)
    has_ordinary_text = any(each.is_painted and each.fragment.size >= _ORDINARY_SIZE for each in shown)
    fragments: defaultdict[int, list[TextFragment]] = defaultdict(list)
    for angle, own in by_angle.items():
        turned = [_turned(area, angle) for area in areas] if angle else areas
        fragments[angle] = _Visibility(own, turned, has_ordinary_text=has_ordinary_text).fragments()
    return fragments


def _turned(area: PaintedArea, angle: int) -> PaintedArea:
    return area._replace(box=area.box.turned(angle), colour=None if angle % 90 else area.colour)


def _letters(fragment: TextFragment) -> Rectangle:
    top, bottom = fragment.y - _LETTERS_TOP * fragment.size, fragment.y - _LETTERS_BOTTOM * fragment.size
    return Rectangle(fragment.left, top, fragment.right, bottom)


class _Visibility:
    """Judges the text of one direction."""

    def __init__(self, shown: list[ShownFragment], areas: list[PaintedArea], *, has_ordinary_text: bool) -> None:
        self._shown = shown
        self._areas = sorted(areas, key=lambda area: area.order)
        self._has_ordinary_text = has_ordinary_text
        self._from_top = sorted(shown, key=lambda each: each.fragment.y)
        self._baselines = [each.fragment.y for each in self._from_top]
        self._colours = list({each.colour for each in shown})[:_MAX_COLOURS]
        self._comparisons_left = _MAX_COMPARISONS
        #: By a fragment's order, the areas that hide it or a part of it.
        self._covers: defaultdict[int, list[PaintedArea]] = defaultdict(list)

    def fragments(self) -> list[TextFragment]:
        for area in self._areas:
            self._find_hidden_by(area)
        kept: list[TextFragment] = []
        for each in self._shown:
            fragment = each.fragment
            is_ordinary = each.colour == BLACK and each.is_painted and fragment.size >= _MIN_LEGIBLE_SIZE
            if not is_ordinary and self._is_invisible(each):
                continue
            clip = each.paint.clip.turned(each.angle) if each.angle else each.paint.clip
            if each.order in self._covers:
                parts = self._uncovered_parts(each)
            elif clip.left <= fragment.left and fragment.right <= clip.right and clip.top < fragment.y < clip.bottom:
                kept.append(fragment)
                continue
            else:
                parts = [fragment]
            for part in parts:
                kept += _within_clip(part, clip, kept[-1] if kept else None)
        return kept

    def _spend(self, comparisons: int) -> bool:
        self._comparisons_left -= comparisons
        return self._comparisons_left > 0

    def _text_in(self, box: Rectangle, margin: float) -> list[ShownFragment]:
        """The fragments that reach into the box, with their baseline in it or at most `margin` below it."""
        first, end = bisect_left(self._baselines, box.top), bisect_right(self._baselines, box.bottom + margin)
        level = self._from_top[first:end] if self._spend(end - first) else []
        return [each for each in level if each.fragment.left < box.right and box.left < each.fragment.right]

    def _find_hidden_by(self, area: PaintedArea) -> None:
        box = area.box
        if (area.colour is None and not area.is_picture) or box.height < _MIN_LEGIBLE_SIZE:
            return
        # Most areas are a ground that is painted first, in a colour that no text has.
        has_text_colour = any(look_alike(colour, area.colour) for colour in self._colours)
        if not area.order and not has_text_colour:
            return
        for each in self._text_in(box, margin=1):
            is_below = each.order < area.order
            if not is_below and not (has_text_colour and look_alike(each.colour, area.colour)):
                continue
            letters = _letters(each.fragment)
            if letters.top < box.top or letters.bottom > box.bottom:
                continue
            if area.is_picture:
                # A picture may show the very words below it, as a scan does. A strip with others on it is a patch.
                is_strip = box.height < _MAX_STRIP_HEIGHT * each.fragment.size
                is_hidden = is_strip and self._is_written_on(letters.intersection(box), after=area.order)
            else:
                is_hidden = is_below or self._has_colour_of_ground(each, letters.intersection(box))
            if is_hidden:
                self._covers[each.order].append(area)

    def _is_written_on(self, box: Rectangle, after: int) -> bool:
        return any(
            each.order >= after and each.is_painted and _letters(each.fragment).overlaps(box)
            for each in self._text_in(box, margin=box.height)
        )

    def _is_invisible(self, each: ShownFragment) -> bool:
        fragment = each.fragment
        if not fragment.text.strip():
            return False
        if not each.is_painted:
            # It may be the text of a scan, or of letters that are drawn as outlines.
            return self._has_ordinary_text and not self._may_label_drawing(_letters(fragment))
        if fragment.size < _MIN_LEGIBLE_SIZE and self._has_ordinary_text:
            return fragment.right - fragment.left < _MIN_LEGIBLE_SIZE * len(fragment.text)
        return look_alike(each.colour, WHITE) and self._has_colour_of_ground(each, _letters(fragment))

    def _may_label_drawing(self, box: Rectangle) -> bool:
        if not self._spend(len(self._areas)):
            return True
        return any(area.colour is None and area.box.overlaps(box) for area in self._areas)

    def _has_colour_of_ground(self, each: ShownFragment, box: Rectangle) -> bool:
        """Whether all that shows behind the fragment, within `box`, is certain to have the fragment's colour."""
        if not self._spend(len(self._areas)) or self._is_on_symbol(each, box):
            return False
        for area in reversed(self._areas):
            if area.order <= each.order and area.box.overlaps(box):
                if not look_alike(area.colour, each.colour):
                    return False
                if area.box.contains(box):
                    return True
        return look_alike(each.colour, WHITE)

    def _is_on_symbol(self, each: ShownFragment, box: Rectangle) -> bool:
        """A white digit may stand on a black disc that is itself a glyph."""
        return any(
            other.order < each.order
            and len(set(other.fragment.text.strip())) == 1
            and not look_alike(other.colour, each.colour)
            and other.fragment.y - other.fragment.size < box.top
            for other in self._text_in(box, margin=_MAX_SYMBOL_DROP * each.fragment.size)
        )

    def _uncovered_parts(self, each: ShownFragment) -> list[TextFragment]:
        fragment, covers = each.fragment, self._covers[each.order]
        if not self._spend(len(fragment.text) * len(covers)):
            return [fragment]
        edges = character_edges(fragment, each.font.character_widths())

        def cover_of(index: int) -> PaintedArea | None:
            margin = (edges[index + 1] - edges[index]) / 4
            left, right = edges[index] + margin, edges[index + 1] - margin
            return next((area for area in reversed(covers) if area.box.left <= left and right <= area.box.right), None)

        parts = []
        for cover, group in groupby(range(len(fragment.text)), key=cover_of):
            indexes = list(group)
            part = sliced(fragment, edges, indexes[0], indexes[-1] + 1)
            if cover is None:
                parts.append(part)
            elif part.text.strip() and self._is_redaction(cover, part, each.order):
                parts.append(replace(part, text=REDACTED))
        return parts

    def _is_redaction(self, cover: PaintedArea, part: TextFragment, order: int) -> bool:
        is_bar = look_alike(cover.colour, BLACK) and cover.box.height < _MAX_STRIP_HEIGHT * part.size
        return is_bar and not self._is_written_on(_letters(part), after=max(cover.order, order + 1))


def _within_clip(fragment: TextFragment, clip: Rectangle, before: TextFragment | None) -> list[TextFragment]:
    """A word that is cut stays whole, as half a number would be a wrong one. So does a line of code."""
    top, bottom = fragment.y - _LETTERS_TOP * fragment.size, fragment.y
    if bottom < clip.top or top > clip.bottom or clip.width <= 0 or clip.height <= 0:
        return []
    continues_word = (
        before is not None
        and before.y == fragment.y
        and (
            fragment.monospaced
            or (abs(fragment.left - before.right) < _MAX_GAP_IN_WORD * fragment.size and not before.text.endswith(" "))
        )
    )
    if clip.left <= fragment.left and fragment.right <= clip.right:
        return [fragment]
    edges = character_edges(fragment)
    # The edges within a fragment are estimates.
    margin = fragment.size / 2 if " " in fragment.text.strip() else 0
    words = [
        word
        for word in _WORD.finditer(fragment.text)
        if (edges[word.start()] < clip.right + margin and edges[word.end()] > clip.left - margin)
        or (continues_word and (fragment.monospaced or word.start() == 0))
    ]
    if not words:
        return [fragment] if fragment.text.isspace() and (continues_word or fragment.left < clip.right) else []
    if fragment.monospaced:
        return [fragment]
    start = words[0].start() if fragment.text[: words[0].start()].strip() else 0
    end = words[-1].end() + 1 if fragment.text[words[-1].end() :].strip() else len(fragment.text)
    return [sliced(fragment, edges, start, end)]
