"""Which paragraphs are headings, and of what level: by the outline where it names them, else by their type."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque

from ...text.words import fold
from .blocks import Block, Paragraph
from .tables import LEADER

_MAX_LINES = 3
_MAX_CHARS = 200
_MAX_BOLD_CHARS = 90
_NUMBERING = re.compile(r"(?:(?:chapter|appendix|part|section) )?(?:\d+|[a-z]|[ivx]+)(?:\.\d+)*[.:)]? ")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_a-zA-Zα-ωΑ-Ω]")
_ENDS_LIKE_TEXT = re.compile(r"[.,;:。]$|\s\d+$")
_LABEL = re.compile(r"[^\W\d_]+(?: \w+)?")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)?|table|listing) ?\d", re.IGNORECASE)

#: Size and boldness, so that the more prominent style is the greater.
_Style = tuple[float, bool]


def mark_headings(paragraphs: list[Paragraph], outline: list[tuple[str, int]], body_size: float) -> None:
    short = [each for each in paragraphs if len(each.lines) <= _MAX_LINES and len(each.text) <= _MAX_CHARS]
    body = [each for each in paragraphs if each.size == body_size]
    bold_is_rare = sum(len(each.text) * (1 if each.bold else -1) for each in body) < 0
    prominent = [each for each in short if _stands_out(each, body_size, bold_is_rare)]
    _apply_outline(outline, prominent, short)
    votes: defaultdict[_Style, Counter[int]] = defaultdict(Counter)
    for each in prominent:
        if each.heading_level:
            votes[_style(each)][each.heading_level] += 1
    # Beside an outline, the rest must be bold or large: authors and addresses are often just a little larger.
    rest = [
        each
        for each in prominent
        if not each.heading_level and (not votes or each.bold or _style(each) in votes or each.size > 1.4 * body_size)
    ]
    levels = _levels({*votes, *map(_style, rest)}, votes)
    for each in rest:
        each.heading_level = levels[_style(each)]


def unmark_labels(page: list[Block]) -> None:
    """A word or two right above a higher heading, such as "Chapter 2", would be an empty section of the one before."""
    level_below = 0
    for block in reversed(page):
        if not isinstance(block, Paragraph):
            level_below = 0
        elif 0 < level_below < block.heading_level and _LABEL.fullmatch(block.text):
            block.heading_level = 0
        else:
            level_below = block.heading_level


def body_size(paragraphs: list[Paragraph], other_sizes: Counter[float]) -> float:
    """The size of most running text; that of tables and code counts for less, as it is often smaller."""
    sizes = Counter({size: count // 10 for size, count in other_sizes.items()})
    for each in paragraphs:
        sizes[each.size] += len(each.text) * min(len(each.lines), 3)
    return max(sizes, key=lambda size: (sizes[size], -size), default=0)


def _style(paragraph: Paragraph) -> _Style:
    return round(paragraph.size * 2) / 2, paragraph.bold


def _stands_out(paragraph: Paragraph, body_size: float, bold_is_rare: bool) -> bool:
    text = paragraph.text
    bulleted = paragraph.marker and paragraph.marker.length and paragraph.marker.number is None
    if bulleted or LEADER.search(text) or _CAPTION.match(text) or not _WORD.search(text):
        return False
    if paragraph.size > 1.13 * body_size:
        return paragraph.bold or paragraph.size > 1.4 * body_size or not text.endswith((".", ",", ";", "。"))
    if not (paragraph.bold and bold_is_rare and paragraph.size > (0.85 if paragraph.marker else 0.95) * body_size):
        return False
    starts_well = text[0].isalnum() and not text[0].islower()
    return len(text) <= _MAX_BOLD_CHARS and starts_well and not _ENDS_LIKE_TEXT.search(text)


def _key(title: str) -> str:
    """The outline and the page may differ in numbering, case and punctuation."""
    folded = fold(title[: 2 * _MAX_CHARS])
    numbering = _NUMBERING.match(folded)
    return _NOT_ALPHANUMERIC.sub("", folded[numbering.end() :] if numbering else folded)


def _apply_outline(outline: list[tuple[str, int]], prominent: list[Paragraph], short: list[Paragraph]) -> None:
    """Titles are found by their words, as resolving their destinations would cost more than reading the pages."""
    levels: defaultdict[str, deque[int]] = defaultdict(deque)
    for title, level in outline:
        if key := _key(title):
            levels[key].append(level)
    if not levels:
        return
    for each in prominent:
        if waiting := levels.get(_key(each.text)):
            each.heading_level = waiting.popleft()
    # A title in plain type is believed only if no other line could be meant, as one in a table of contents might.
    plain: defaultdict[str, list[Paragraph]] = defaultdict(list)
    for each in short:
        if not each.heading_level and levels.get(key := _key(each.text)):
            plain[key].append(each)
    for key, found in plain.items():
        for each, level in zip(reversed(found), reversed(levels[key]), strict=False):
            each.heading_level = level


def _levels(styles: set[_Style], votes: dict[_Style, Counter[int]]) -> dict[_Style, int]:
    """A style that the outline uses has its level there; another lies one below the next larger."""
    levels = {}
    level = 0
    ranked = sorted(styles, reverse=True)
    for index, style in enumerate(ranked[:100]):
        if style in votes:
            level = votes[style].most_common(1)[0][0]
        else:
            below = next((votes[lesser].most_common(1)[0][0] for lesser in ranked[index:] if lesser in votes), 6)
            level = min(level + 1, below)
        levels[style] = level
    return dict.fromkeys(styles, level) | levels
