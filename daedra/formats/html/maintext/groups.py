"""A page's blocks in nested groups, and what each block inherits from the elements around it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, compress, pairwise
from operator import attrgetter

from ..tree.node import HEADINGS
from .claims import PageClaims
from .layout import BlockLayout, Hints, LayoutBox, TextBlock
from .lexicon import Lexicon, MarkupScore
from .marks import find_marks, first_name
from .regions import NAMED_BOILERPLATE, REGION

# Only the part of a block's size beyond this counts as prose, so that labels and menu entries have none.
_LABEL_SIZE = 30
_BOILERPLATE = NAMED_BOILERPLATE | REGION["nav"] | REGION["header"] | REGION["aside"] | REGION["footer"]
# An element with more than this share of the prose wraps the page, whatever its name says.
_WRAPPER_SHARE = 0.8
# A heading that makes up less of the page's stated title may be the name of the site or of a section.
_MIN_TITLE_SHARE = 0.4
# A hidden element with the title and no more blocks than this is a copy of the banner for another size of screen.
_MAX_BANNER_BLOCKS = 20
_HOME_PAGE = re.compile(r"/|(?:https?:)?//[^/?#]*/?")
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)")


class LinkKind(IntEnum):
    NONE = 0
    OTHER_SITE = 1
    SAME_SITE = 2
    SAME_PAGE = 3


def prefix_sums(values: Iterable[float]) -> list[float]:
    """`sums[end] - sums[start]` is the sum of `values[start:end]`."""
    return list(accumulate(values, initial=0))


class BlockGroup:
    """The blocks from `start` to `end`, which one element holds. Wrappers around the same blocks share a group."""

    def __init__(self, start: int, end: int, parent: BlockGroup | None, path: int) -> None:
        self.start, self.end = start, end
        #: The group of the whole page is its own parent.
        self.parent: BlockGroup = parent or self
        self.path = path
        self.depth: int = parent.depth + 1 if parent else 0
        #: The sum of its elements' `as_container` scores.
        self.container_score = 0.0
        #: The same, with those of all the groups around it.
        self.inherited_score: float = parent.inherited_score if parent else 0.0
        #: Of its elements' `standalone` scores, the one furthest from zero.
        self.standalone_score = 0.0
        #: The range of `standalone_score` over this group and those around it.
        self.lowest_score = self.highest_score = 0.0
        self.prose_share = 0.0
        #: The outermost group around this one that has less than half of the page's prose.
        self.section: BlockGroup = self
        #: The innermost group around this one that holds the page's title.
        self.title_group: BlockGroup = self


@dataclass(slots=True)
class BoxContext:
    """Where a box stands in the page, and what it inherits."""

    group: BlockGroup
    #: Equal for boxes with the same tags and first classes all the way up, as the repeated parts of a template have.
    path: int
    #: The flags of the regions that it lies in.
    regions: int
    #: The sum of the `as_block` scores of the elements that hold only this block.
    block_score: float = 0
    #: The lowest `standalone` score of those elements.
    standalone_score: float = 0


class GroupedBlocks:
    """What the features and the rules both need to know of a page."""

    def __init__(self, layout: BlockLayout, lexicon: Lexicon, claims: PageClaims) -> None:
        self.layout = layout
        self.claims = claims
        self.blocks = blocks = layout.blocks
        self.sizes = [block.size for block in blocks]
        self.is_heading = [block.tag in HEADINGS for block in blocks]
        self.size_sums = prefix_sums(self.sizes)
        self.prose_sums = prefix_sums([max(0, block.size - block.link_size - _LABEL_SIZE) for block in blocks])
        self.marks = find_marks(layout, claims)
        #: How many blocks have each text. A button's label has many copies, and a name has few.
        self.copies = Counter([block.text for block in blocks])
        self.link_kinds = _link_kinds(blocks)
        headings = list(compress(range(len(blocks)), self.is_heading))
        #: For each block, the index of the last heading up to it.
        self.last_headings: list[int] = []
        for start, end in pairwise([0, *headings, len(blocks)]):
            self.last_headings += [start] * (end - start)
        #: The index of the page's own heading.
        self.title_index = self._find_title(headings)
        #: Parents come before their children.
        self.groups = [BlockGroup(0, len(blocks), parent=None, path=0)]
        self._boxes_by_tag: dict[str, list[LayoutBox]] = defaultdict(list)
        self.box_contexts = self._group_boxes(layout.boxes, lexicon)
        self._relate_groups()
        #: One for each block.
        self.contexts = [self.box_contexts[block.box] for block in blocks]
        self.indexes_by_path: dict[int, list[int]] = defaultdict(list)
        for index, context in enumerate(self.contexts):
            self.indexes_by_path[context.path].append(index)
        self.size_by_path = {
            path: sum(map(self.sizes.__getitem__, indexes)) for path, indexes in self.indexes_by_path.items()
        }

    def boxes_of(self, *tags: str) -> list[LayoutBox]:
        """The boxes with these tags, one tag after the other."""
        return [box for tag in tags for box in self._boxes_by_tag[tag]]

    def boxes_from(self, start: int, end: int) -> list[LayoutBox]:
        """The boxes whose first block is in this range."""
        boxes, key = self.layout.boxes, attrgetter("start")
        return boxes[bisect_left(boxes, start, key=key) : bisect_left(boxes, end, key=key)]

    def group_around(self, start: int, end: int) -> BlockGroup:
        """The innermost group that holds this range of blocks."""
        group = self.contexts[start].group
        while group.end < end:
            group = group.parent
        return group

    def is_repeated_link(self, index: int) -> bool:
        """Whether a block is a link such as "Source" or "Reply", which stands beside every entry."""
        block = self.blocks[index]
        return 2 * block.link_size > block.size and self.copies[block.text] > 2 and index not in self.marks.code

    def _find_title(self, headings: list[int]) -> int | None:
        """The heading that repeats most of the stated title, or else the first `h1`. Blogs often use an `h2`."""
        blocks, titles = self.blocks, self.claims.titles
        min_length = _MIN_TITLE_SHARE * min(map(len, filter(None, titles.split("\n"))), default=0)
        # A heading that links to the home page is the site's name.
        headings = [index for index in headings if not _HOME_PAGE.fullmatch(blocks[index].href)]
        stated = [
            index for index in headings if len(blocks[index].text) > min_length and blocks[index].text.lower() in titles
        ]
        if stated:
            return min(stated, key=lambda index: (-len(blocks[index].text), blocks[index].tag))
        return next((index for index in headings if blocks[index].tag == "h1"), None)

    def _holds_title(self, span: BlockGroup | LayoutBox) -> bool:
        return self.title_index is not None and span.start <= self.title_index < span.end

    def _group_boxes(self, boxes: list[LayoutBox], lexicon: Lexicon) -> dict[LayoutBox, BoxContext]:
        # The body is not scored: its classes name the kind of page, not a region of it.
        contexts = {boxes[0]: BoxContext(self.groups[0], path=0, regions=0)}
        paths: dict[tuple[int, str, str], int] = {}
        # Most elements repeat the markup of an earlier one.
        known: dict[Hints, tuple[MarkupScore, str]] = {}
        for box in boxes[1:]:
            outer, hints = contexts[box.parent or box], box.hints
            self._boxes_by_tag[hints.tag].append(box)
            # While a dialog is open, the page behind it is marked as hidden.
            if hints.hidden and self._holds_title(box) and box.end - box.start > _MAX_BANNER_BLOCKS:
                hints = hints._replace(hidden=False)
            found = known.get(hints)
            if found is None:
                found = known[hints] = lexicon.markup_score(hints), first_name(hints.identifiers)
            (as_block, as_container, standalone, regions), first_class = found
            path = paths.setdefault((outer.path, box.node.tag, first_class), len(paths) + 1)
            if regions & _BOILERPLATE and self._wraps_page(box):
                # On a page without a title, this may be a real footer that is longer than the text.
                still_footer = regions & REGION["footer"] if self.title_index is None else 0
                regions = (regions & ~_BOILERPLATE) | still_footer
            regions |= outer.regions
            group = outer.group
            block_count = box.end - box.start
            if block_count == 1:
                if outer.standalone_score and outer.standalone_score < standalone:
                    standalone = outer.standalone_score
                contexts[box] = BoxContext(group, path, regions, as_block + outer.block_score, standalone)
                continue
            if block_count < group.end - group.start:
                group = BlockGroup(box.start, box.end, group, path)
                self.groups.append(group)
            group.container_score += as_container
            group.inherited_score += as_container
            if abs(standalone) > abs(group.standalone_score):
                group.standalone_score = standalone
            contexts[box] = BoxContext(group, path, regions)
        return contexts

    def _relate_groups(self) -> None:
        """Fill in the fields that depend on the groups further out."""
        prose, sizes = self.prose_sums, self.size_sums
        for group in self.groups:
            start, end, parent = group.start, group.end, group.parent
            # All text counts a little, so that a page without prose has shares too.
            weight = prose[end] - prose[start] + (sizes[end] - sizes[start]) / 20
            group.prose_share = weight / (prose[-1] + sizes[-1] / 20)
            if parent is group:
                continue
            if not self._holds_title(group):
                group.title_group = parent.title_group
            group.lowest_score = min(group.standalone_score, parent.lowest_score)
            group.highest_score = max(group.standalone_score, parent.highest_score)
            if parent.prose_share < 0.5:
                group.section = parent.section

    def _wraps_page(self, box: LayoutBox) -> bool:
        """True for `<div class="has-sidebar">` around everything, or for a header that was never ended."""
        prose = self.prose_sums[box.end] - self.prose_sums[box.start]
        if box.end - box.start == 1 or prose <= _WRAPPER_SHARE * self.prose_sums[-1]:
            return False
        return self.title_index is None or self._holds_title(box)


def _link_kinds(blocks: list[TextBlock]) -> list[LinkKind]:
    """A page may come without its address, so the host that it links to most is taken for its own."""
    kinds = [LinkKind.NONE] * len(blocks)
    hosts = {}
    for index, block in enumerate(blocks):
        if block.href.startswith(("#", "javascript:")):
            kinds[index] = LinkKind.SAME_PAGE
        elif block.href:
            absolute = _HOST.match(block.href)
            hosts[index] = absolute[1] if absolute else ""
    counts = Counter(hosts.values())
    own_host = max(counts, key=counts.__getitem__, default="")
    for index, host in hosts.items():
        kinds[index] = LinkKind.SAME_SITE if host in ("", own_host) else LinkKind.OTHER_SITE
    return kinds
