"""From each block's chance of being main text to a choice. The trees judge blocks; these rules keep a text whole."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress
from operator import mul

from ..dom import names
from .features import Features, Group, sums
from .layout import Block
from .lexicon import MARK

_OVERLAYS = MARK["nav"] | MARK["dialog"]
_DECLARED = MARK["main"] | MARK["article"]
# These surround the text, unless they lie in it: an article has a header, and notes at its side and foot.
_MARGINS = MARK["header"] | MARK["footer"] | MARK["aside"]
_UNREAD = MARK["control"] | MARK["hidden"]
_NAMED_CHROME = sum(MARK[f"named_{name}"] for name in ("menu", "footer", "sidebar", "overlay", "consent", "contents"))
_LISTS = names("dl ol table ul")
_ITEMS = names("dd dt li tr")
_CODE_LABEL = re.compile(r"highlight(?![a-z])|code-?(?:block|mirror)|cm-content", re.IGNORECASE)
# Shorter text is a label or a fragment.
_SENTENCE = 60
# With less content than this, a page is not worth the risk of choosing.
_SMALL_PAGE = 1200
# Where fewer elements than this have names, the trees have nothing to go by.
_PLAIN_SHARE = 0.1
_NEARLY_ALL = 0.85
# An item of more blocks than this is a card or a post, which has chrome of its own.
_BLOCKS_PER_ITEM = 2
# A byline or a row of buttons may stand between a heading and its text.
_HEADING_REACH = 3
_CAUTION = 0.95


def choose(features: Features, chances: list[float]) -> list[bool]:
    """For each block, whether it is main text."""
    threshold = _CAUTION * _best_expected_f1([block.size for block in features.blocks], chances) / 2
    choice = _Choice(features, [chance > threshold for chance in chances])
    choice.drop_overlays()
    choice.keep_plain_page()
    choice.fill_document()
    choice.fill_prose()
    choice.fill_lists()
    choice.add_headings()
    return choice.keep


def _best_expected_f1(sizes: list[int], chances: list[float]) -> float:
    """A block raises the expected F1 just when its chance is above half of this."""
    wanted = sum(map(mul, sizes, chances))
    best = right = taken = 0.0
    for chance, size in sorted(zip(chances, sizes, strict=True), reverse=True):
        if 2 * chance < best:
            break
        right += chance * size
        taken += size
        best = 2 * right / (taken + wanted)
    return best


class _Choice:
    def __init__(self, features: Features, keep: list[bool]) -> None:
        self.keep = keep
        self._features = features
        self._blocks = features.blocks
        self._sizes = [block.size for block in features.blocks]
        self._marks = [place.marks for place in features.places]
        #: Whether nothing in the markup speaks against the block.
        self._eligible = list(map(_is_eligible, self._blocks, self._marks))
        self._eligible_sizes = sums(map(mul, self._sizes, self._eligible))

    def _kept_sizes(self) -> list[float]:
        return sums(map(mul, self._sizes, self.keep))

    def drop_overlays(self) -> None:
        """Navigation and dialogs, where the page has other text. Some pages leave a `nav` open around it all."""
        outside = [not marks & _OVERLAYS for marks in self._marks]
        if sum(compress(self._sizes, map(mul, outside, self.keep))) > _SENTENCE:
            self.keep = list(map(bool.__and__, self.keep, outside))

    def keep_plain_page(self) -> None:
        """A small page, or one without class names, is all content but for what it marks as chrome."""
        boxes = self._features.box_places
        is_plain = sum(bool(box.look.label) for box in boxes) < _PLAIN_SHARE * len(boxes)
        content = self._eligible_sizes[-1]
        if content and (is_plain or content < _SMALL_PAGE):
            # What a page hides or puts aside may be its real text, if there is much more of that.
            is_elsewhere = (
                sum(
                    size
                    for size, kept, marks in zip(self._sizes, self.keep, self._marks)
                    if kept and marks & (_UNREAD | MARK["aside"]) and not marks & MARK["named_consent"]
                )
                > content
            )
            self.keep = list(map(bool.__or__, self.keep, self._eligible)) if is_elsewhere else self._eligible.copy()

    def fill_document(self) -> None:
        """Where nearly all of a region is main text, so are the gaps in it."""
        kept, eligible = self._kept_sizes(), self._eligible_sizes
        for group in self._features.groups:
            start, end = group.start, group.end
            inside = kept[end] - kept[start]
            if 2 * inside > kept[-1] and inside > _NEARLY_ALL * (eligible[end] - eligible[start]):
                chosen = list(compress(range(start, end), self.keep[start:end]))
                for index in range(chosen[0], chosen[-1]):
                    self.keep[index] |= self._eligible[index]
                return

    def fill_prose(self) -> None:
        """Prose beside main text, or from the same part of a template, is main text."""
        places, blocks = self._features.places, self._blocks
        votes: Counter[Group | int] = Counter()
        prose = [index for index, block in enumerate(blocks) if self._eligible[index] and _is_prose(block)]
        for index in prose:
            vote = blocks[index].size if self.keep[index] else -blocks[index].size
            votes[places[index].group] += vote
            votes[places[index].path] += vote
        said = {blocks[index].text for index in prose if self.keep[index]}
        for index in prose:
            if blocks[index].text not in said and max(votes[places[index].group], votes[places[index].path]) > 0:
                self.keep[index] = True

    def fill_lists(self) -> None:
        """No holes in a list, a table or a listing."""
        kept = self._kept_sizes()
        boxes = list(self._features.box_places)
        counts = Counter([box.start for box in boxes if box.node.tag in _ITEMS])
        items = sums(counts[index] for index in range(len(self._blocks)))
        done = 0
        for box in boxes:
            start, end = box.start, box.end
            if start < done or end - start == 1 or kept[end] == kept[start]:
                continue
            if box.node.tag in _LISTS:
                is_whole = end - start <= _BLOCKS_PER_ITEM * (items[end] - items[start])
            else:
                is_whole = bool(_CODE_LABEL.search(box.look.label))
            if is_whole:
                for index in range(start, end):
                    self.keep[index] |= not self._marks[index] & _UNREAD
                done = end

    def add_headings(self) -> None:
        """Backwards, so that a heading kept for its text keeps the heading above it in turn."""
        places, blocks = self._features.places, self._blocks
        # For each level, the first kept block before the next heading of that level or a higher one.
        nearest: list[int | None] = [None] * 6
        for index in reversed(range(len(blocks))):
            level = int(blocks[index].box.node.tag[1]) - 1 if self._features.is_heading[index] else 6
            if level < 6 and (text := nearest[level]) is not None and self._heads(index, text):
                self.keep[index] = True
            if self.keep[index]:
                nearest[:level] = [index] * level
            nearest[level:] = [None] * (6 - level)

    def _heads(self, heading: int, text: int) -> bool:
        marks, block = self._marks[heading], self._blocks[heading]
        if marks & (_OVERLAYS | MARK["hidden"]) & ~self._marks[text]:
            return False
        if text < self._features.places[heading].group.end and self._features.places[heading].group.depth:
            return True
        return text - heading <= _HEADING_REACH and (self._eligible[heading] or marks & MARK["control"] > 0)


def _is_prose(block: Block) -> bool:
    return block.box.node.tag == "pre" or block.size - 2 * block.link_size > _SENTENCE


def _is_eligible(block: Block, marks: int) -> bool:
    if marks & (_OVERLAYS | _UNREAD):
        return False
    if marks & _MARGINS and not marks & _DECLARED:
        return (
            bool(marks & MARK["header"])
            and not marks & MARK["footer"]
            and (_is_prose(block) or (block.box.node.tag == "h1" and not block.link_size))
        )
    if marks & _NAMED_CHROME:
        return _is_prose(block) and not marks & (MARK["named_consent"] | MARK["named_footer"])
    return True
