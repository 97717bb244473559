"""What the trees know of each block: columns of bytes, one byte a block.

The order and meaning of the columns are part of the fitted model. After a change here, run benchmarks/fit_main_text.py.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import mul, sub

from ..document import Document, types_of
from ..dom import HEADINGS
from .layout import Box, Layout, look_of
from .lexicon import MARK, MARK_COUNT, NAMED_CHROME, Lexicon

_TAG_RANKS = {
    tag: rank
    for rank, tag in enumerate(("h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd", "pre", "p", "tr", "td", "li", "div"))
}
_ENDINGS = dict.fromkeys('.。।”"', 4) | dict.fromkeys("!！", 3) | dict.fromkeys("?？؟", 2) | dict.fromkeys(":：", 1)
_ENDINGS |= dict.fromkeys("…]»›→", 5)
_PRICE = re.compile(r"[$€£¥₹円](?:(?<!円) ?\d|(?<=\d[€円])|(?<=\d [€円]))")
_PAGE_KINDS = ("article|blogposting", "product", "itemlist|collection", "discussion|qapage", "service|business")
_LOGS = bytes(round(8 * math.log2(1 + count)) for count in range(4096))
# What is left of a block's size after this is prose: labels and menu entries have none.
_LABEL_SIZE = 30
_REGIONS = NAMED_CHROME | MARK["nav"] | MARK["header"] | MARK["aside"] | MARK["footer"]


def log(count: float) -> int:
    """Eight steps for each doubling."""
    return _LOGS[int(count)] if count < 4096 else min(255, round(8 * math.log2(count)))


def signed(score: float) -> int:
    return 0 if score < -128 else 255 if score > 127 else int(score + 128)


def sums(values: Iterable[float]) -> list[float]:
    """`sums(values)[end] - sums(values)[start]` is the sum of a range."""
    return list(accumulate(values, initial=0))


def transposed(rows: Sequence[bytes]) -> list[bytes]:
    matrix, width = b"".join(rows), len(rows[0])
    return [matrix[column::width] for column in range(width)]


def shifted(column: bytes, places: int) -> bytes:
    """For each block, the value of the block that many places later."""
    padding = bytes(abs(places))
    return (column + padding)[places:] if places > 0 else (padding + column)[: len(column)]


class Group:
    """A run of several blocks that some element holds, with all the wrappers that hold just the same run."""

    __slots__ = (
        "alone",
        "around",
        "best",
        "branch",
        "depth",
        "end",
        "parent",
        "path",
        "row",
        "share",
        "start",
        "titled",
        "total",
        "worst",
    )

    def __init__(self, start: int, end: int, parent: Group | None, path: int = 0) -> None:
        self.path = path
        self.start, self.end = start, end
        self.parent: Group = parent or self
        self.depth: int = parent.depth + 1 if parent else 0
        #: The outermost group around this one that has less than half of the page's prose.
        self.branch: Group = self
        #: The innermost group around this one that holds the page's title.
        self.titled: Group = self
        self.around = self.total = self.alone = self.worst = self.best = self.share = 0.0
        self.row = b""


class Place:
    """Where a box stands, and what it inherits."""

    __slots__ = ("alone", "group", "marks", "own", "path")

    def __init__(self, group: Group, path: int, marks: int, own: float, alone: float) -> None:
        self.group = group
        #: Equal for boxes with the same tags and first classes all the way up: the parts of a template.
        self.path = path
        self.marks = marks
        self.own = own
        self.alone = alone


class Features:
    def __init__(self, layout: Layout, lexicon: Lexicon, kinds: bytes) -> None:
        """`kinds` comes from `page_kinds`."""
        self.blocks = blocks = layout.blocks
        self._sizes = [block.size for block in blocks]
        self.sizes = sums(self._sizes)
        self.link_sizes = sums([block.link_size for block in blocks])
        self.prose = sums([max(0, block.size - block.link_size - _LABEL_SIZE) for block in blocks])
        #: The block of the first `h1`, or -1.
        self.title = next((index for index, block in enumerate(blocks) if block.box.node.tag == "h1"), -1)
        self.groups = [Group(0, len(blocks), None)]
        self.box_places = self._place_boxes(layout.boxes, lexicon)
        self.places = [self.box_places[block.box] for block in blocks]
        self.is_heading = [block.box.node.tag in HEADINGS for block in blocks]
        own = self._own_columns(lexicon)
        self.is_priced = own[6]
        self._text_scores = sums(map(mul, own[2], self._sizes))
        self.columns = [
            *own,
            *(shifted(column, places) for places in (-1, 1) for column in own[:6]),
            *(shifted(column, places) for places in (-2, 2) for column in own[:2]),
            *transposed([place.marks.to_bytes(MARK_COUNT, "little") for place in self.places]),
            *self._group_columns(own[2], own[6], own[10]),
            *self._window_columns(),
            *self._path_columns(own[2]),
            *self._position_columns(own[2]),
            *(bytes([value]) * len(blocks) for value in kinds + self._page_row(own[6])),
        ]

    def _place_boxes(self, boxes: list[Box], lexicon: Lexicon) -> dict[Box, Place]:
        # The classes of the body name the kind of page, not a region of it.
        places = {boxes[0]: Place(self.groups[0], 0, 0, 0, 0)}
        paths: dict[tuple[int, str, str], int] = {}
        for box in boxes[1:]:
            outer = places[box.parent or box]
            own, around, alone, marks = lexicon.sense(box.look)
            path = paths.setdefault((outer.path, box.node.tag, box.label[:12].partition(" ")[0]), len(paths) + 1)
            if marks & _REGIONS and self._wraps_page(box):
                # Without a title in it, a footer may just be longer than a short page.
                marks &= ~_REGIONS | (MARK["footer"] if self.title < 0 else 0)
            group = outer.group
            if box.end - box.start == 1:
                places[box] = Place(group, path, marks | outer.marks, own + outer.own, min(alone, outer.alone or alone))
                continue
            if box.end - box.start < group.end - group.start:
                group = Group(box.start, box.end, group, path)
                group.alone, group.total = alone, group.parent.total
                self.groups.append(group)
            group.around += around
            group.total += around
            if abs(alone) > abs(group.alone):
                group.alone = alone
            places[box] = Place(group, path, marks | outer.marks, 0, 0)
        return places

    def _wraps_page(self, box: Box) -> bool:
        """Such as `<div class="has-sidebar">`, or a header that was never ended."""
        prose = self.prose[box.end] - self.prose[box.start]
        return (
            box.end - box.start > 1
            and prose > 0.8 * self.prose[-1]
            and (self.title < 0 or box.start <= self.title < box.end)
        )

    def _own_columns(self, lexicon: Lexicon) -> list[bytes]:
        copies = Counter([block.text for block in self.blocks])
        text_scores: dict[str, int] = {}
        rows = []
        for block, place in zip(self.blocks, self.places, strict=True):
            text = block.text
            opening = text[:100]
            repeated = text in text_scores
            if not repeated:
                text_scores[text] = signed(lexicon.text_score(text))
            lead = lexicon.sense(look_of(block.lead)).own if block.lead else 0
            row = (
                log(block.size),
                32 * block.link_size // block.size,
                text_scores[text],
                _TAG_RANKS.get(block.box.node.tag, len(_TAG_RANKS)),
                signed(place.own + lead),
                5 if text.endswith("...") else _ENDINGS.get(text[-1], 0),
                _PRICE.search(opening) is not None,
                signed(place.alone),
                log(block.pieces),
                log(copies[text]),
                repeated,
                signed(place.own + lead + place.group.total + text_scores[text] - 128),
                3 if opening.isupper() else 2 if opening.istitle() else 0 if opening[0].isalpha() else 1,
            )
            rows.append(bytes(row))
        return transposed(rows)

    def _group_columns(self, text_scores: bytes, prices: bytes, repeats: bytes) -> list[bytes]:
        sizes, link_sizes, prose = self.sizes, self.link_sizes, self.prose
        headings, priced, repeated = sums(self.is_heading), sums(prices), sums(map(mul, repeats, self._sizes))
        twins = Counter([(group.parent, group.path) for group in self.groups])
        children = Counter([group.parent for group in self.groups])
        rows = {}
        for group in self.groups:
            start, end, parent = group.start, group.end, group.parent
            size = sizes[end] - sizes[start]
            group.share = (prose[end] - prose[start] + size / 20) / (prose[-1] + sizes[-1] / 20)
            group.row = bytes(
                (
                    log(end - start),
                    log(size / (end - start)),
                    int(32 * (link_sizes[end] - link_sizes[start]) / size),
                    log(1000 * group.share),
                    signed(group.alone),
                    signed(group.around),
                    int(32 * (headings[end] - headings[start]) / (end - start)),
                    log(children[group]),
                    int((self._text_scores[end] - self._text_scores[start]) / size),
                    text_scores[start],
                    log(twins[parent, group.path]),
                    log(priced[end] - priced[start]),
                    int(16 * (repeated[end] - repeated[start]) / size),
                )
            )
            group.titled = group if start <= self.title < end else parent.titled
            if parent is not group:
                group.worst = min(group.alone, parent.worst)
                group.best = max(group.alone, parent.best)
                if parent.share < 0.5:
                    group.branch = parent.branch
            branch = group.branch
            trunk = branch if branch.share >= 0.5 else branch.parent
            inherited = (
                *(signed(group.total), signed(group.worst), signed(group.best)),
                *(log(group.depth), log(group.depth - trunk.depth), int(100 * trunk.share), signed(trunk.best)),
                *(
                    log(group.depth - group.titled.depth),
                    int(100 * group.titled.share),
                    log(twins[parent.parent.parent, parent.parent.path]),
                ),
            )
            rows[group] = group.row + parent.row + parent.parent.row[:5] + branch.row + bytes(inherited)
        return transposed([rows[place.group] for place in self.places])

    def _window_columns(self) -> list[bytes]:
        """How much prose comes just before and just after each block."""
        columns: list[bytes] = []
        for width in (4, 16):
            padded = [0.0] * width + self.prose + [self.prose[-1]] * width
            ahead = bytes(map(log, map(sub, padded[width:], padded)))
            columns += ahead[: len(self.blocks)], ahead[width + 1 :]
        return columns

    def _path_columns(self, text_scores: bytes) -> list[bytes]:
        totals: dict[int, list[int]] = {}
        for block, place, score in zip(self.blocks, self.places, text_scores, strict=True):
            total = totals.setdefault(place.path, [0, 0, 0, 0])
            total[3] += score
            total[0] += 1
            total[1] += block.size
            total[2] += block.link_size
        page = self.sizes[-1]
        rows = {
            path: bytes(
                (log(count), log(size / count), 32 * link_size // size, log(1000 * size / page), score // count)
            )
            for path, (count, size, link_size, score) in totals.items()
        }
        return transposed([rows[place.path] for place in self.places])

    def _position_columns(self, text_scores: bytes) -> list[bytes]:
        count, all_prose = len(self.blocks), self.prose[-1] + 1
        title = self.title
        heading = 0
        latest = [heading := index if is_heading else heading for index, is_heading in enumerate(self.is_heading)]
        return [
            bytes([100 * index // count for index in range(count)]),
            bytes([int(100 * before / all_prose) for before in self.prose[:-1]]),
            bytes(count)
            if title < 0
            else bytes([1] * title + [2 + min(250, log(after)) for after in range(count - title)]),
            bytes([text_scores[heading] for heading in latest]),
            bytes([log(index - heading) for index, heading in enumerate(latest)]),
        ]

    def _page_row(self, prices: bytes) -> bytes:
        size = self.sizes[-1]
        return bytes((log(self.prose[-1]), int(16 * self.prose[-1] / size), log(sum(prices)) // 4))


def page_kinds(document: Document) -> bytes:
    """Which kinds of page the metadata claims."""
    claimed = " ".join([document.meta.get("og:type", "").lower(), *map(types_of, document.linked_data)])
    return bytes(re.search(kind, claimed) is not None for kind in _PAGE_KINDS)
