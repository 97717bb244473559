"""From each block's chance of being main text to a choice. The trees judge blocks; these rules keep a text whole."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress, pairwise
from operator import mul, or_

from ..dom import names
from .features import Features, Group, sums
from .layout import Block
from .lexicon import MARK, NAMED_CHROME

_LANDMARKS = MARK["nav"] | MARK["dialog"] | MARK["footer"]
_DECLARED = MARK["main"] | MARK["article"]
_UNREAD = MARK["control"] | MARK["hidden"]
_LISTS = names("dl ol table ul")
_ITEMS = names("dd dt li tr")
_CODE_LABEL = re.compile(r"(?<!\S)(?:highlight|code|code-?block|codemirror|cm-content)(?!\S)", re.IGNORECASE)
_NOTE_LABEL = re.compile(r"footnote|admonition")
_NOTE_ROLES = names("doc-endnotes doc-footnote note")
_SKIP_LINK = re.compile(r"(?:skip|jump) to ", re.IGNORECASE)
# Losing text is worse than keeping too much, so the threshold is set a little below the best one.
_CAUTION = 0.95
# Shorter text is a label or a fragment.
_SENTENCE = 60
# With less content than this, a page is not worth the risk of choosing.
_SMALL_PAGE = 1200
# Where fewer elements than this have names, the trees have nothing to go by.
_PLAIN_SHARE = 0.1
_NEARLY_ALL = 0.85
# Below this chance a fragment is dropped even from the middle of a document.
_HOPELESS = 0.15
# An item of more blocks than this is a card or a post, which has chrome of its own.
_BLOCKS_PER_ITEM = 2
# A list with less of it chosen than this was only grazed.
_GRAZED = 0.2
# A byline or a row of buttons may stand between a heading and its text.
_HEADING_REACH = 3
# A rating and a few labels may stand between a product's name and its price.
_PRICE_REACH = 8


def choose(features: Features, chances: list[float]) -> list[bool]:
    """For each block, whether it is main text."""
    choice = _Choice(features, chances)
    choice.keep_plain_page()
    choice.fill_document()
    choice.fill_prose()
    choice.add_notes()
    choice.fill_lists()
    choice.add_headings()
    choice.add_price()
    choice.drop_echoes()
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
    def __init__(self, features: Features, chances: list[float]) -> None:
        self._features = features
        self._blocks = features.blocks
        self._sizes = [block.size for block in features.blocks]
        self._marks = [place.marks for place in features.places]
        #: Whether nothing in the markup speaks against the block.
        self._eligible = list(map(_is_eligible, self._blocks, self._marks))
        self._eligible_sizes = sums(map(mul, self._sizes, self._eligible))
        # Navigation, dialogs and the site's footer have no chance, unless they are all that the page has.
        if self._eligible_sizes[-1]:
            chances = [0 if _is_landmark(marks) else each for each, marks in zip(chances, self._marks, strict=True)]
        self._chances = chances
        threshold = _CAUTION * _best_expected_f1(self._sizes, chances) / 2
        self.keep = [chance > threshold for chance in chances]

    def _kept_sizes(self) -> list[float]:
        return sums(map(mul, self._sizes, self.keep))

    def keep_plain_page(self) -> None:
        """A small page, or one without class names, is all content but for what it marks as chrome."""
        boxes = self._features.box_places
        is_plain = sum([bool(box.label) for box in boxes]) < _PLAIN_SHARE * len(boxes)
        kept, content = self._kept_sizes()[-1], self._eligible_sizes[-1]
        if is_plain or max(content, kept) < _SMALL_PAGE or kept < _SENTENCE:
            self.keep = list(map(or_, self.keep, self._eligible))

    def fill_document(self) -> None:
        """Where nearly all of a region is main text, so are the gaps in it."""
        kept, eligible = self._kept_sizes(), self._eligible_sizes
        for group in self._features.groups:
            start, end = group.start, group.end
            inside = kept[end] - kept[start]
            if 2 * inside > kept[-1] and inside > _NEARLY_ALL * (eligible[end] - eligible[start]):
                chosen = list(compress(range(start, end), self.keep[start:end]))
                for index in range(chosen[0], chosen[-1]):
                    if self._eligible[index] and (self._chances[index] > _HOPELESS or _is_prose(self._blocks[index])):
                        self.keep[index] = True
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

    def add_notes(self) -> None:
        """Footnotes and admonitions often come last, in an `aside` or full of links, yet they belong to the text."""
        done = 0
        for box, place in self._features.box_places.items():
            if box.start < done or not box.parent or not (box.look[2] in _NOTE_ROLES or _NOTE_LABEL.search(box.label)):
                continue
            done = box.end
            follows_text = any(self.keep[max(0, box.start - _HEADING_REACH) : box.start])
            if follows_text and not _is_landmark(place.marks):
                for index in range(box.start, box.end):
                    self.keep[index] |= not self._marks[index] & _UNREAD

    def fill_lists(self) -> None:
        """No holes in a list, a table or a listing."""
        kept, sizes = self._kept_sizes(), self._features.sizes
        boxes = list(self._features.box_places)[1:]
        item_starts = Counter([box.start for box in boxes if box.node.tag in _ITEMS])
        items = sums([item_starts.get(index, 0) for index in range(len(self._blocks))])
        done = 0
        for box in boxes:
            start, end = box.start, box.end
            if start < done or end - start == 1 or kept[end] == kept[start]:
                continue
            if box.node.tag in _LISTS:
                is_whole = end - start <= _BLOCKS_PER_ITEM * (items[end] - items[start])
            else:
                is_whole = bool(_CODE_LABEL.search(box.label))
            if is_whole:
                self._settle(start, end, (kept[end] - kept[start]) / (sizes[end] - sizes[start]))
                done = end

    def _settle(self, start: int, end: int, share: float) -> None:
        """Keep all of a range or none of it."""
        chosen = compress(self._blocks[start:end], self.keep[start:end])
        is_wanted = share > _GRAZED or any(map(_is_prose, chosen))
        for index in range(start, end):
            is_unread = self._marks[index] & _UNREAD & ~self._marks[start]
            self.keep[index] = is_wanted and (self.keep[index] or not is_unread)

    def add_headings(self) -> None:
        """Backwards, so that a heading kept for its text keeps the heading above it in turn."""
        # For each level, the first kept block before the next heading of that level or a higher one.
        nearest: list[int | None] = [None] * 6
        for index in reversed(range(len(self._blocks))):
            level = 6
            if self._features.is_heading[index]:
                level = int(self._blocks[index].box.node.tag[1]) - 1
                text = nearest[level]
                self.keep[index] |= text is not None and self._heads(index, text)
                nearest[level:] = [None] * (6 - level)
            if self.keep[index]:
                nearest[:level] = [index] * level

    def add_price(self) -> None:
        """The first price under the title, which is too short for the trees to care about."""
        title = self._features.title
        if title < 0 or not self.keep[title]:
            return
        for index in range(title + 1, min(title + 1 + _PRICE_REACH, len(self._blocks))):
            if self._features.is_priced[index] and self._eligible[index]:
                self.keep[index] |= self._sizes[index] < _SENTENCE and not self._blocks[index].link_size
                return

    def drop_echoes(self) -> None:
        """Pages write a title or a paragraph twice over, in different markup for each size of screen."""
        blocks, places = self._blocks, self._features.places
        for first, second in pairwise(list(compress(range(len(blocks)), self.keep))):
            if blocks[first].text == blocks[second].text and not self._marks[second] & (MARK["table"] | MARK["code"]):
                is_variant = places[first].path != places[second].path
                is_telling = self._features.is_heading[first] or _is_prose(blocks[first])
                if is_variant and is_telling and blocks[second].box.node.tag == blocks[first].box.node.tag != "li":
                    self.keep[second] = False

    def _heads(self, heading: int, text: int) -> bool:
        marks, group = self._marks[heading], self._features.places[heading].group
        if _is_landmark(marks) or marks & MARK["hidden"] & ~self._marks[text]:
            return False
        if group.depth and text < group.end:
            return True
        if self._blocks[heading].box.node.tag == "h1":
            return self._eligible[heading]
        return text - heading <= _HEADING_REACH and (self._eligible[heading] or bool(marks & MARK["control"]))


def _is_prose(block: Block) -> bool:
    return block.box.node.tag == "pre" or block.size - 2 * block.link_size > _SENTENCE


def _is_landmark(marks: int) -> bool:
    """Inside an article, a footer may hold its notes and a dialog its details."""
    if marks & _DECLARED:
        return bool(marks & MARK["nav"] or (marks & MARK["dialog"] and marks & MARK["named_consent"]))
    return bool(marks & _LANDMARKS)


def _is_eligible(block: Block, marks: int) -> bool:
    if marks & (_UNREAD | MARK["dialog"]) or _is_landmark(marks) or (block.link_size and _SKIP_LINK.match(block.text)):
        return False
    if not marks & _DECLARED:
        if marks & (MARK["aside"] | MARK["named_consent"] | MARK["named_footer"]):
            return False
        if marks & MARK["header"]:
            return _is_prose(block) or (block.box.node.tag == "h1" and not block.link_size)
    return not marks & NAMED_CHROME or _is_prose(block)
