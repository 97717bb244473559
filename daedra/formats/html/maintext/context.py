"""The features of the second pass: where a block stands in relation to the text that the first pass found.

A teaser or a comment reads like a paragraph of the article. What gives it away is that it comes after the article's
last paragraph, in another element and from another part of the template.
"""

from __future__ import annotations

from itertools import accumulate
from operator import mul

from .columns import ZERO, Columns, as_columns, log_byte, log_distances, prefixed, shifted
from .groups import BlockGroup, GroupedBlocks, prefix_sums

_NEIGHBOURS = (-2, -1, +1, +2)
_GROUP_FEATURES = ("percent", "share")
_GROUP_NAMES = [
    *prefixed("found.group", _GROUP_FEATURES),
    *prefixed("found.parent", _GROUP_FEATURES),
    *prefixed("found.section", _GROUP_FEATURES),
    *prefixed("body", ("levels_down", "levels_up", "branch_percent", "branch_share", "common_share")),
]
_PATH_NAMES = prefixed("found.path", _GROUP_FEATURES)
CONTEXT_NAMES = (
    "found.percent",
    *(f"found{offset:+}.percent" for offset in _NEIGHBOURS),
    *prefixed("found", ("share_before", "heading_percent", "size")),
    *_GROUP_NAMES,
    *_PATH_NAMES,
    *prefixed("body", ("position", "gap", "lowest_text_score", "share", "path_share", "holds_title")),
)


def context_columns(page: GroupedBlocks, probabilities: list[float], text_scores: bytes) -> Columns:
    """A column for each of `CONTEXT_NAMES`, from the probabilities of the first pass.

    A `percent` is a mean probability. A `share` is a part of all the main text that the first pass expects.
    """
    found = _FoundText(page, probabilities)
    percents = bytes([int(100 * probability) for probability in probabilities])
    columns = {f"found{offset:+}.percent": shifted(percents, offset) for offset in _NEIGHBOURS}
    columns["found.percent"] = percents
    columns["found.share_before"] = bytes([int(100 * before / found.total) for before in found.sums[:-1]])
    columns["found.heading_percent"] = bytes([percents[heading] for heading in page.last_headings])
    columns |= _path_columns(page, found) | _group_columns(page, found) | _position_columns(page, found, text_scores)
    body = found.body
    constants = {
        "found.size": log_byte(found.total) // 4,
        "body.share": found.share(body) // 5,
        "body.path_share": int(20 * found.by_path[found.body_path] / found.total),
        "body.holds_title": log_byte(body.depth - body.title_group.depth),
    }
    return columns | {name: bytes([value]) * len(percents) for name, value in constants.items()}


class _FoundText:
    """The main text that the first pass expects, and the body: the part of the page that has most of it."""

    def __init__(self, page: GroupedBlocks, probabilities: list[float]) -> None:
        self._size_sums = page.size_sums
        #: For each block, its size times its probability.
        self.expected = list(map(mul, page.sizes, probabilities))
        self.sums = prefix_sums(self.expected)
        self.total = self.sums[-1] + 1
        self.by_path = {
            path: sum(map(self.expected.__getitem__, indexes)) for path, indexes in page.indexes_by_path.items()
        }
        #: The part of the template that the body's paragraphs come from.
        self.body_path = max(self.by_path, key=self.by_path.__getitem__)
        paragraphs = page.indexes_by_path[self.body_path]
        floor = max(map(probabilities.__getitem__, paragraphs)) / 2
        likely = [index for index in paragraphs if probabilities[index] >= floor]
        #: The indexes of the body's first and last paragraphs.
        self.first, self.last = likely[0], likely[-1]
        #: The innermost group that holds both.
        self.body = page.group_around(self.first, self.last + 1)

    def share(self, group: BlockGroup) -> int:
        return int(100 * (self.sums[group.end] - self.sums[group.start]) / self.total)

    def percent(self, group: BlockGroup) -> int:
        size = self._size_sums[group.end] - self._size_sums[group.start]
        return int(100 * (self.sums[group.end] - self.sums[group.start]) / size)


def _path_columns(page: GroupedBlocks, found: _FoundText) -> Columns:
    rows = {
        path: bytes((int(100 * expected / page.size_by_path[path]), int(100 * expected / found.total)))
        for path, expected in found.by_path.items()
    }
    return as_columns(_PATH_NAMES, [rows[context.path] for context in page.contexts])


def _group_columns(page: GroupedBlocks, found: _FoundText) -> Columns:
    """The way from the body to a group leads up to the group that holds both, and from there down a branch."""
    body = found.body
    own_rows: dict[BlockGroup, bytes] = {}
    branches: dict[BlockGroup, BlockGroup] = {}
    rows = {}
    for group in page.groups:
        own_rows[group] = bytes((found.percent(group), found.share(group)))
        if group.start <= body.start and body.end <= group.end:
            common = branch = group
        else:
            branch = branches[group] = branches.get(group.parent, group)
            common = branch.parent
        way = bytes((log_byte(group.depth - common.depth), log_byte(body.depth - common.depth)))
        around = own_rows[group] + own_rows[group.parent] + own_rows[group.section]
        rows[group] = around + way + own_rows[branch] + own_rows[common][1:]
    return as_columns(_GROUP_NAMES, [rows[context.group] for context in page.contexts])


def _position_columns(page: GroupedBlocks, found: _FoundText, text_scores: bytes) -> Columns:
    """How far outside the body a block is, and what lies between the two."""
    first, after = found.first, found.last + 1
    count, inside = len(page.blocks), after - first
    before_body = bytes([ZERO - 1 - distance for distance in log_distances(first)])[::-1]
    after_body = bytes([ZERO + 1 + distance for distance in log_distances(count - after)])
    # The size of the boilerplate up to each block.
    rejected = [size - expected for size, expected in zip(page.size_sums, found.sums, strict=True)]
    gaps_before = bytes([log_byte(abs(rejected[first] - each)) for each in rejected[1 : first + 1]])
    gaps_after = bytes([log_byte(abs(each - rejected[after])) for each in rejected[after:-1]])
    # A line such as "Share this" or "Related stories" ends the article for all that follows it.
    lowest_before = _running_minimum(text_scores[:first][::-1])[::-1]
    lowest_after = _running_minimum(text_scores[after:])
    return {
        "body.position": before_body + bytes([ZERO]) * inside + after_body,
        "body.gap": gaps_before + bytes(inside) + gaps_after,
        "body.lowest_text_score": lowest_before + b"\xff" * inside + lowest_after,
    }


def _running_minimum(column: bytes) -> bytes:
    lowest: list[int] = list(accumulate(column, min))
    return bytes(lowest)
