"""The features that both passes of the model judge blocks by.

The model stores the names, and is refused if they differ from the code's. After adding a feature or changing what
one means, run benchmarks/fit_main_text.py.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from operator import mul

from .claims import PAGE_KINDS
from .columns import Columns, as_columns, log_byte, log_distances, prefixed, score_byte, shifted
from .groups import BlockGroup, GroupedBlocks, prefix_sums
from .layout import hints_of
from .lexicon import Lexicon, text_words
from .regions import REGION

_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd", "pre", "p", "tr", "td", "li", "div")
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS)}
_CONTINUED = 5
_ENDINGS = {":：": 1, "?？؟": 2, "!！": 3, '.。।”"': 4, "…]»›→": _CONTINUED}
_ENDING_CODES = {character: code for characters, code in _ENDINGS.items() for character in characters}
_INLINE_CODES = {"strong": 1, "b": 1, "span": 2, "a": 3, "em": 4, "i": 4, "small": 5, "cite": 5, "time": 6}
# So many of a block's first characters are looked for in the page's stated title and description.
_QUOTED_LENGTH = 40
_MIN_QUOTED_LENGTH = 12

_BLOCK_FEATURES = (
    *("size", "link_density", "text_score", "tag", "markup_score", "ending", "has_price", "standalone_score"),
    *("copies", "is_repeat", "total_score"),
    *("first_inline", "link_kind", "images", "is_quoted", "keywords", "is_author", "is_declared"),
)
# For a block this many places away, the features of it that are used.
_NEIGHBOUR_FEATURES = {
    -1: ("size", "link_density", "text_score", "tag", "markup_score", "ending"),
    +1: ("size", "link_density", "text_score", "tag", "markup_score", "ending"),
}
_GROUP_FEATURES = (
    *("block_count", "mean_size", "link_density", "prose_share", "standalone_score", "container_score"),
    *("heading_share", "child_count", "text_score", "first_text_score", "similar_siblings", "prices", "repeat_share"),
    *("images", "fields", "authors", "keyword_share"),
)
_GRANDPARENT_FEATURES = _GROUP_FEATURES[: _GROUP_FEATURES.index("container_score")]
_ANCESTRY_FEATURES = (
    *("inherited_score", "lowest_score", "highest_score", "depth", "depth_below_main", "main_share", "main_score"),
    *("depth_below_title", "title_group_share", "grandparent_similar_siblings"),
)
_PATH_FEATURES = ("block_count", "mean_size", "link_density", "size_share", "text_score")
_POSITION_FEATURES = ("index", "prose_before", "after_title", "heading_text_score", "after_heading")
_PAGE_FEATURES = (*(f"is_{kind}" for kind in PAGE_KINDS), "prose", "prose_share", "prices", "has_date", "has_subject")


_BLOCK_NAMES = prefixed("block", _BLOCK_FEATURES)
_REGION_NAMES = prefixed("region", REGION)
_PATH_NAMES = prefixed("path", _PATH_FEATURES)
_GROUP_NAMES = [
    *prefixed("group", _GROUP_FEATURES),
    *prefixed("parent", _GROUP_FEATURES),
    *prefixed("grandparent", _GRANDPARENT_FEATURES),
    *prefixed("section", _GROUP_FEATURES),
    *prefixed("ancestry", _ANCESTRY_FEATURES),
]
FEATURE_NAMES = (
    *_BLOCK_NAMES,
    *(f"block{offset:+}.{name}" for offset, names in _NEIGHBOUR_FEATURES.items() for name in names),
    *_REGION_NAMES,
    *_GROUP_NAMES,
    *_PATH_NAMES,
    *prefixed("position", _POSITION_FEATURES),
    *prefixed("page", _PAGE_FEATURES),
)


def feature_columns(page: GroupedBlocks, lexicon: Lexicon) -> Columns:
    """A column for each of `FEATURE_NAMES`."""
    columns = _block_columns(page, lexicon)
    for offset, names in _NEIGHBOUR_FEATURES.items():
        for name in names:
            columns[f"block{offset:+}.{name}"] = shifted(columns[f"block.{name}"], offset)
    columns |= as_columns(_REGION_NAMES, [each.regions.to_bytes(len(REGION), "little") for each in page.contexts])
    columns |= _group_columns(page, columns)
    columns |= _path_columns(page, columns["block.text_score"])
    columns |= _position_columns(page, columns["block.text_score"])
    columns |= _page_columns(page, columns["block.has_price"])
    return columns


def _block_columns(page: GroupedBlocks, lexicon: Lexicon) -> Columns:
    copies, marks = page.copies, page.marks
    images = set(page.layout.images)
    stated = f"{page.claims.titles}\n{page.claims.descriptions}"
    keywords = page.claims.keywords
    # For each text so far, its score and its number of keywords.
    judged: dict[str, tuple[float, int]] = {}
    rows = []
    for index, (block, context) in enumerate(zip(page.blocks, page.contexts, strict=True)):
        text = block.text
        is_repeat = text in judged
        if not is_repeat:
            words = text_words(text)
            judged[text] = lexicon.text_score(words), len(keywords.intersection(words))
        text_score, keyword_count = judged[text]
        markup_score = context.block_score
        inline = block.first_inline
        if inline and "class" in inline.attrs:
            markup_score += lexicon.markup_score(hints_of(inline)).as_block
        row = (
            log_byte(block.size),  # size
            32 * block.link_size // block.size,  # link_density
            score_byte(text_score),  # text_score
            _TAG_CODES.get(block.tag, len(_TAGS)),  # tag
            score_byte(markup_score),  # markup_score
            _CONTINUED if text.endswith("...") else _ENDING_CODES.get(text[-1], 0),  # ending
            index in marks.prices,  # has_price
            score_byte(context.standalone_score),  # standalone_score
            log_byte(copies[text]),  # copies
            is_repeat,  # is_repeat
            score_byte(markup_score + context.group.inherited_score + text_score),  # total_score
            _INLINE_CODES.get(inline.tag, 2) if inline else 0,  # first_inline
            page.link_kinds[index],  # link_kind
            index in images,  # images
            len(text) >= _MIN_QUOTED_LENGTH and text[:_QUOTED_LENGTH].lower() in stated,  # is_quoted
            keyword_count,  # keywords
            index in marks.authors,  # is_author
            index in marks.declared,  # is_declared
        )
        rows.append(bytes(row))
    return as_columns(_BLOCK_NAMES, rows)


def _path_columns(page: GroupedBlocks, text_scores: bytes) -> Columns:
    """Totals over all the blocks that come from the same part of the page's template."""
    link_sizes = [block.link_size for block in page.blocks]
    rows = {}
    for path, indexes in page.indexes_by_path.items():
        count, size = len(indexes), page.size_by_path[path]
        link_size = text_score = 0
        for index in indexes:
            link_size += link_sizes[index]
            text_score += text_scores[index]
        row = (
            log_byte(count),  # block_count
            log_byte(size / count),  # mean_size
            32 * link_size // size,  # link_density
            log_byte(1000 * size / page.size_sums[-1]),  # size_share
            text_score // count,  # text_score
        )
        rows[path] = bytes(row)
    return as_columns(_PATH_NAMES, [rows[context.path] for context in page.contexts])


def _position_columns(page: GroupedBlocks, text_scores: bytes) -> Columns:
    count, all_prose = len(page.blocks), page.prose_sums[-1] + 1
    last_headings = page.last_headings
    # 0 on a page without a title, 1 before the title, and from 2 up for the distance after it.
    after_title = bytes(count)
    if page.title_index is not None:
        distances = log_distances(count - page.title_index)
        after_title = b"\1" * page.title_index + bytes([2 + distance for distance in distances])
    return {
        "position.index": bytes([100 * index // count for index in range(count)]),
        "position.prose_before": bytes([int(100 * before / all_prose) for before in page.prose_sums[:-1]]),
        "position.after_title": after_title,
        "position.heading_text_score": bytes([text_scores[heading] for heading in last_headings]),
        "position.after_heading": bytes([log_byte(index - heading) for index, heading in enumerate(last_headings)]),
    }


def _page_columns(page: GroupedBlocks, prices: bytes) -> Columns:
    values = {f"page.is_{kind}": int(kind in page.claims.kinds) for kind in PAGE_KINDS}
    values["page.has_date"] = page.claims.has_date
    values["page.has_subject"] = page.claims.subject_kind is not None
    values["page.prose"] = log_byte(page.prose_sums[-1])
    values["page.prose_share"] = int(16 * page.prose_sums[-1] / page.size_sums[-1])
    values["page.prices"] = log_byte(sum(prices)) // 4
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
            score_byte(group.inherited_score),  # inherited_score
            score_byte(group.lowest_score),  # lowest_score
            score_byte(group.highest_score),  # highest_score
            log_byte(group.depth),  # depth
            log_byte(group.depth - main.depth),  # depth_below_main
            int(100 * main.prose_share),  # main_share
            score_byte(main.highest_score),  # main_score
            log_byte(group.depth - group.title_group.depth),  # depth_below_title
            int(100 * group.title_group.prose_share),  # title_group_share
            log_byte(similar_siblings[grandparent.parent, grandparent.path]),  # grandparent_similar_siblings
        )
        grandparent_row = own_rows[grandparent][: len(_GRANDPARENT_FEATURES)]
        rows[group] = own_rows[group] + own_rows[parent] + grandparent_row + own_rows[section] + bytes(ancestry)
    return as_columns(_GROUP_NAMES, [rows[context.group] for context in page.contexts])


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
    images = prefix_sums(block_columns["block.images"])
    authors = prefix_sums(block_columns["block.is_author"])
    keywords = prefix_sums(block_columns["block.keywords"])
    fields = page.layout.fields
    child_counts = Counter([group.parent for group in page.groups])
    rows = {}
    for group in page.groups:
        start, end = group.start, group.end
        size = sizes[end] - sizes[start]
        row = (
            log_byte(end - start),  # block_count
            log_byte(size / (end - start)),  # mean_size
            int(32 * (link_sizes[end] - link_sizes[start]) / size),  # link_density
            log_byte(1000 * group.prose_share),  # prose_share
            score_byte(group.standalone_score),  # standalone_score
            score_byte(group.container_score),  # container_score
            int(32 * (headings[end] - headings[start]) / (end - start)),  # heading_share
            log_byte(child_counts.get(group, 0)),  # child_count
            int((weighted_scores[end] - weighted_scores[start]) / size),  # text_score
            text_scores[start],  # first_text_score
            log_byte(similar_siblings[group.parent, group.path]),  # similar_siblings
            log_byte(prices[end] - prices[start]),  # prices
            int(16 * (repeated_sizes[end] - repeated_sizes[start]) / size),  # repeat_share
            int(32 * (images[end] - images[start]) / (end - start)),  # images
            bisect_left(fields, end) > bisect_left(fields, start),  # fields
            log_byte(authors[end] - authors[start]),  # authors
            log_byte(100 * (keywords[end] - keywords[start]) / (keywords[-1] + 1)),  # keyword_share
        )
        rows[group] = bytes(row)
    return rows
