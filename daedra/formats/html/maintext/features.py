"""The features that the model judges blocks by. Each is a named column of bytes, with one byte for each block.

The model stores the names, and is refused if they differ from `FEATURE_NAMES`. After adding a feature or changing what
one means, run benchmarks/fit_main_text.py.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import mul, sub

from ..document import Document, types_of
from .groups import BlockGroup, GroupedBlocks, prefix_sums
from .layout import TextBlock, hints_of
from .lexicon import Lexicon
from .regions import REGION

Columns = dict[str, bytes]

_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd", "pre", "p", "tr", "td", "li", "div")
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS)}
_CONTINUED = 5
_ENDINGS = {":：": 1, "?？؟": 2, "!！": 3, '.。।”"': 4, "…]»›→": _CONTINUED}
_ENDING_CODES = {character: code for characters, code in _ENDINGS.items() for character in characters}
_PRICE = re.compile(r"[$€£¥₹円](?:(?<!円) ?\d|(?<=\d[€円])|(?<=\d [€円]))")
_OPENING_LENGTH = 100
_PAGE_KINDS = {
    "article": "article|blogposting",
    "product": "product",
    "listing": "itemlist|collection",
    "forum": "discussion|qapage",
    "service": "service|business",
}
_LOG_TABLE = bytes(round(8 * math.log2(1 + count)) for count in range(4096))
# The byte that stands for a score of zero.
_ZERO = 128

_BLOCK_FEATURES = (
    *("size", "link_density", "text_score", "tag", "markup_score", "ending", "has_price", "standalone_score"),
    *("text_count", "copies", "is_repeat", "total_score", "letter_case"),
)
# For a block this many places away, the features of it that are used.
_NEIGHBOUR_FEATURES = {
    -1: ("size", "link_density", "text_score", "tag", "markup_score", "ending"),
    +1: ("size", "link_density", "text_score", "tag", "markup_score", "ending"),
    -2: ("size", "link_density"),
    +2: ("size", "link_density"),
}
_GROUP_FEATURES = (
    *("block_count", "mean_size", "link_density", "prose_share", "standalone_score", "container_score"),
    *("heading_share", "child_count", "text_score", "first_text_score", "similar_siblings", "prices", "repeat_share"),
)
_GRANDPARENT_FEATURES = _GROUP_FEATURES[: _GROUP_FEATURES.index("container_score")]
_ANCESTRY_FEATURES = (
    *("inherited_score", "lowest_score", "highest_score", "depth", "depth_below_main", "main_share", "main_score"),
    *("depth_below_title", "title_group_share", "grandparent_similar_siblings"),
)
_WINDOWS = (4, 16)
_PATH_FEATURES = ("block_count", "mean_size", "link_density", "size_share", "text_score")
_POSITION_FEATURES = ("index", "prose_before", "after_title", "heading_text_score", "after_heading")
_PAGE_FEATURES = (*(f"is_{kind}" for kind in _PAGE_KINDS), "prose", "prose_share", "prices")


def _prefixed(prefix: str, names: Iterable[str]) -> list[str]:
    return [f"{prefix}.{name}" for name in names]


_BLOCK_NAMES = _prefixed("block", _BLOCK_FEATURES)
_REGION_NAMES = _prefixed("region", REGION)
_PATH_NAMES = _prefixed("path", _PATH_FEATURES)
_GROUP_NAMES = [
    *_prefixed("group", _GROUP_FEATURES),
    *_prefixed("parent", _GROUP_FEATURES),
    *_prefixed("grandparent", _GRANDPARENT_FEATURES),
    *_prefixed("section", _GROUP_FEATURES),
    *_prefixed("ancestry", _ANCESTRY_FEATURES),
]
FEATURE_NAMES = (
    *_BLOCK_NAMES,
    *(f"block{offset:+}.{name}" for offset, names in _NEIGHBOUR_FEATURES.items() for name in names),
    *_REGION_NAMES,
    *_GROUP_NAMES,
    *(f"prose.{side}_{width}" for width in _WINDOWS for side in ("previous", "next")),
    *_PATH_NAMES,
    *_prefixed("position", _POSITION_FEATURES),
    *_prefixed("page", _PAGE_FEATURES),
)


def page_kinds(document: Document) -> set[str]:
    """The kinds of page that the metadata claims this to be."""
    claimed = " ".join([document.meta.get("og:type", "").lower(), *map(types_of, document.json_ld)])
    return {kind for kind, pattern in _PAGE_KINDS.items() if re.search(pattern, claimed)}


def has_price(block: TextBlock) -> bool:
    return _PRICE.search(block.text, 0, _OPENING_LENGTH) is not None


def feature_columns(page: GroupedBlocks, lexicon: Lexicon, kinds: set[str]) -> Columns:
    """A column for each of `FEATURE_NAMES`. `kinds` comes from `page_kinds`."""
    columns = _block_columns(page, lexicon)
    for offset, names in _NEIGHBOUR_FEATURES.items():
        for name in names:
            columns[f"block{offset:+}.{name}"] = _shifted(columns[f"block.{name}"], offset)
    columns |= _as_columns(_REGION_NAMES, [each.regions.to_bytes(len(REGION), "little") for each in page.contexts])
    columns |= _group_columns(page, columns)
    columns |= _window_columns(page)
    columns |= _path_columns(page, columns["block.text_score"])
    columns |= _position_columns(page, columns["block.text_score"])
    columns |= _page_columns(page, kinds, columns["block.has_price"])
    return columns


def _log_byte(count: float) -> int:
    """A count on a logarithmic scale, with eight steps for each doubling."""
    return _LOG_TABLE[int(count)] if count < 4096 else min(255, round(8 * math.log2(count)))


def _score_byte(score: float) -> int:
    if score < -_ZERO:
        return 0
    return 255 if score > 127 else int(score + _ZERO)


def _as_columns(names: Sequence[str], rows: Sequence[bytes]) -> Columns:
    """From a row for each block, with a byte for each name."""
    matrix, width = b"".join(rows), len(rows[0])
    return dict(zip(names, [matrix[index::width] for index in range(width)], strict=True))


def _shifted(column: bytes, offset: int) -> bytes:
    """For each block, the value of the block that many places later."""
    padding = bytes(abs(offset))
    return (column + padding)[offset:] if offset > 0 else (padding + column)[: len(column)]


def _block_columns(page: GroupedBlocks, lexicon: Lexicon) -> Columns:
    copies = Counter([block.text for block in page.blocks])
    text_scores: dict[str, int] = {}
    rows = []
    for block, context in zip(page.blocks, page.contexts, strict=True):
        text = block.text
        is_repeat = text in text_scores
        if not is_repeat:
            text_scores[text] = _score_byte(lexicon.text_score(text))
        markup_score = context.block_score
        if block.first_inline:
            markup_score += lexicon.markup_score(hints_of(block.first_inline)).as_block
        row = (
            _log_byte(block.size),  # size
            32 * block.link_size // block.size,  # link_density
            text_scores[text],  # text_score
            _TAG_CODES.get(block.tag, len(_TAGS)),  # tag
            _score_byte(markup_score),  # markup_score
            _CONTINUED if text.endswith("...") else _ENDING_CODES.get(text[-1], 0),  # ending
            has_price(block),  # has_price
            _score_byte(context.standalone_score),  # standalone_score
            _log_byte(block.text_count),  # text_count
            _log_byte(copies[text]),  # copies
            is_repeat,  # is_repeat
            _score_byte(markup_score + context.group.inherited_score + text_scores[text] - _ZERO),  # total_score
            _letter_case(text[:_OPENING_LENGTH]),  # letter_case
        )
        rows.append(bytes(row))
    return _as_columns(_BLOCK_NAMES, rows)


def _letter_case(text: str) -> int:
    if text.isupper():
        return 3
    if text.istitle():
        return 2
    return 0 if text[0].isalpha() else 1


def _window_columns(page: GroupedBlocks) -> Columns:
    """How much prose the blocks just before and just after each block hold."""
    columns = {}
    for width in _WINDOWS:
        padded = [0.0] * width + page.prose_sums + [page.prose_sums[-1]] * width
        window_prose = bytes(map(_log_byte, map(sub, padded[width:], padded)))
        columns[f"prose.previous_{width}"] = window_prose[: len(page.blocks)]
        columns[f"prose.next_{width}"] = window_prose[width + 1 :]
    return columns


def _path_columns(page: GroupedBlocks, text_scores: bytes) -> Columns:
    """Totals over all the blocks that come from the same part of the page's template."""
    indexes_by_path = defaultdict(list)
    for index, context in enumerate(page.contexts):
        indexes_by_path[context.path].append(index)
    rows = {}
    for path, indexes in indexes_by_path.items():
        count = len(indexes)
        size = link_size = text_score = 0
        for index in indexes:
            size += page.blocks[index].size
            link_size += page.blocks[index].link_size
            text_score += text_scores[index]
        row = (
            _log_byte(count),  # block_count
            _log_byte(size / count),  # mean_size
            32 * link_size // size,  # link_density
            _log_byte(1000 * size / page.size_sums[-1]),  # size_share
            text_score // count,  # text_score
        )
        rows[path] = bytes(row)
    return _as_columns(_PATH_NAMES, [rows[context.path] for context in page.contexts])


def _position_columns(page: GroupedBlocks, text_scores: bytes) -> Columns:
    count, all_prose = len(page.blocks), page.prose_sums[-1] + 1
    last_headings = []
    last_heading = 0
    for index, is_heading in enumerate(page.is_heading):
        if is_heading:
            last_heading = index
        last_headings.append(last_heading)
    # 0 on a page without a title, 1 before the title, and from 2 up for the distance after it.
    after_title = [0] * count
    if page.title_index is not None:
        distances = range(count - page.title_index)
        after_title = [1] * page.title_index + [2 + min(250, _log_byte(distance)) for distance in distances]
    return {
        "position.index": bytes([100 * index // count for index in range(count)]),
        "position.prose_before": bytes([int(100 * before / all_prose) for before in page.prose_sums[:-1]]),
        "position.after_title": bytes(after_title),
        "position.heading_text_score": bytes([text_scores[heading] for heading in last_headings]),
        "position.after_heading": bytes([_log_byte(index - heading) for index, heading in enumerate(last_headings)]),
    }


def _page_columns(page: GroupedBlocks, kinds: set[str], prices: bytes) -> Columns:
    values = {f"page.is_{kind}": int(kind in kinds) for kind in _PAGE_KINDS}
    values["page.prose"] = _log_byte(page.prose_sums[-1])
    values["page.prose_share"] = int(16 * page.prose_sums[-1] / page.size_sums[-1])
    values["page.prices"] = _log_byte(sum(prices)) // 4
    return {name: bytes([value]) * len(page.blocks) for name, value in values.items()}


def _group_columns(page: GroupedBlocks, block_columns: Columns) -> Columns:
    """Four groups describe a block: its own, the two around that, and its section. So does its ancestry as a whole."""
    similar_siblings = Counter([(group.parent, group.path) for group in page.groups])
    own_rows = _group_rows(page, block_columns, similar_siblings)
    rows = {}
    for group in {context.group for context in page.contexts}:
        parent, section = group.parent, group.section
        grandparent = parent.parent
        # The innermost group around this one that has at least half of the prose.
        main = section if section.prose_share >= 0.5 else section.parent
        ancestry = (
            _score_byte(group.inherited_score),  # inherited_score
            _score_byte(group.lowest_score),  # lowest_score
            _score_byte(group.highest_score),  # highest_score
            _log_byte(group.depth),  # depth
            _log_byte(group.depth - main.depth),  # depth_below_main
            int(100 * main.prose_share),  # main_share
            _score_byte(main.highest_score),  # main_score
            _log_byte(group.depth - group.title_group.depth),  # depth_below_title
            int(100 * group.title_group.prose_share),  # title_group_share
            _log_byte(similar_siblings[grandparent.parent, grandparent.path]),  # grandparent_similar_siblings
        )
        grandparent_row = own_rows[grandparent][: len(_GRANDPARENT_FEATURES)]
        rows[group] = own_rows[group] + own_rows[parent] + grandparent_row + own_rows[section] + bytes(ancestry)
    return _as_columns(_GROUP_NAMES, [rows[context.group] for context in page.contexts])


def _group_rows(
    page: GroupedBlocks, block_columns: Columns, similar_siblings: Counter[tuple[BlockGroup, int]]
) -> dict[BlockGroup, bytes]:
    text_scores = block_columns["block.text_score"]
    sizes = page.size_sums
    link_sizes = prefix_sums([block.link_size for block in page.blocks])
    headings = prefix_sums(page.is_heading)
    prices = prefix_sums(block_columns["block.has_price"])
    repeated_sizes = prefix_sums(map(mul, block_columns["block.is_repeat"], page.sizes))
    weighted_scores = prefix_sums(map(mul, text_scores, page.sizes))
    child_counts = Counter([group.parent for group in page.groups])
    rows = {}
    for group in page.groups:
        start, end = group.start, group.end
        size = sizes[end] - sizes[start]
        row = (
            _log_byte(end - start),  # block_count
            _log_byte(size / (end - start)),  # mean_size
            int(32 * (link_sizes[end] - link_sizes[start]) / size),  # link_density
            _log_byte(1000 * group.prose_share),  # prose_share
            _score_byte(group.standalone_score),  # standalone_score
            _score_byte(group.container_score),  # container_score
            int(32 * (headings[end] - headings[start]) / (end - start)),  # heading_share
            _log_byte(child_counts.get(group, 0)),  # child_count
            int((weighted_scores[end] - weighted_scores[start]) / size),  # text_score
            text_scores[start],  # first_text_score
            _log_byte(similar_siblings[group.parent, group.path]),  # similar_siblings
            _log_byte(prices[end] - prices[start]),  # prices
            int(16 * (repeated_sizes[end] - repeated_sizes[start]) / size),  # repeat_share
        )
        rows[group] = bytes(row)
    return rows
