"""Rules that keep a record whole: a description with its name, a row with its cells, a product with its price."""

from __future__ import annotations

from collections import defaultdict

from ..visible.form_fields import VARIANTS
from .groups import GroupedBlocks, prefix_sums
from .marks import MAX_VALUE_SIZE
from .regions import REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, BlockSelection

_MIN_RECORDS = 3
# A description that was only just kept is no evidence for its name.
_SURE_PROBABILITY = 0.6
# A group with a smaller share of its blocks as its own `div`s is no table.
_MIN_CELL_SHARE = 0.7
# A product may be listed twice, and may have its name under its picture too. A label has more copies.
_MAX_NAME_COPIES = 4
# A block with fewer letters beside its price is only a price.
_MIN_LETTERS_BESIDE_PRICE = 20
_MAX_CARD_BLOCKS = 30
_MAX_LABEL_SIZE = 40
# A price, the price before a discount, and the price of a unit.
_PRICES_PER_CARD = 3
# Fewer products, or products after more text, are suggestions, and not what the page is for.
_MIN_LISTED = 6
_MAX_INTRODUCTION_SIZE = 1000
_BESIDE_LISTING = sum(REGION[name] for name in ("aside", "header", "named_overlay", "named_related"))


def add_names(selection: BlockSelection) -> None:
    """Where kept blocks follow dropped ones in a repeated pattern, the dropped ones say what the others describe."""
    page = selection.page
    names = defaultdict(list)
    for index in selection.kept():
        name = index - 1
        is_dropped = index and not selection.keep[name] and not page.is_heading[index]
        is_sure = selection.probabilities[index] > _SURE_PROBABILITY or name in page.marks.code
        if is_dropped and is_sure and selection.is_plain(name, index) and page.contexts[name].group.end > index:
            names[page.contexts[name].path, page.contexts[index].path].append(name)
    for indexes in names.values():
        all_differ = len({page.blocks[index].text for index in indexes}) == len(indexes) >= _MIN_RECORDS
        selection.add(index for index in indexes if index in page.marks.code or (all_differ and not selection.posts))


def add_cells(selection: BlockSelection) -> None:
    """A table may be one element with a `div` for each cell. If most of its text is kept, so are all its cells."""
    page = selection.page
    cells = defaultdict(list)
    for index, block in enumerate(page.blocks):
        if block.tag == "div" and not selection.posts:
            cells[page.contexts[index].group].append(index)
    for group, indexes in cells.items():
        if len(indexes) > max(_MIN_RECORDS, _MIN_CELL_SHARE * (group.end - group.start)):
            kept = [index for index in indexes if selection.keep[index]]
            if 2 * sum(page.sizes[index] for index in kept) > sum(page.sizes[index] for index in indexes):
                selection.add(index for index in indexes if selection.is_plain(index, kept[0]))


def add_rows(selection: BlockSelection) -> None:
    """A row of values says nothing without the names of the columns, which may be links or have blocks in them."""
    page = selection.page
    tables = defaultdict(list)
    for row in page.boxes_of("tr"):
        holder = row.parent or row
        tables[holder if holder.node.tag == "table" else holder.parent].append(row)
    for head, *rows in tables.values():
        lines = [row.start for row in rows if row.end - row.start == 1]
        kept = [index for index in lines if selection.keep[index]]
        if kept and 2 * len(lines) > len(rows) and [cell.tag for cell in head.node.child_elements()].count("th") > 1:
            selection.add(
                index for index in (*range(head.start, head.end), *lines) if selection.is_plain(index, kept[0])
            )


def add_products(selection: BlockSelection) -> None:
    """Keep the name and the price of each product that is kept in part, or that is in the grid that the page is for."""
    page, keep = selection.page, selection.keep
    if len(page.marks.prices) < _MIN_RECORDS or _is_about_one_product(selection):
        return
    # A listing may declare itself a product without a price, so that search engines show its rating.
    is_other_subject = page.claims.subject_kind not in (None, "product")
    kept = selection.kept_sizes()
    for cards in _grids(selection):
        first = min(cards)
        regions = selection.regions[first]
        is_beside = regions & _BESIDE_LISTING or (regions & REGION["named_menu"] and not regions & REGION["main"])
        is_listing = (
            len(cards) >= _MIN_LISTED and first > (page.title_index or 0) and kept[first] < _MAX_INTRODUCTION_SIZE
        )
        is_listing = is_listing and not (
            is_beside or selection.posts or is_other_subject or _follows_story(selection, first)
        )
        for name, prices in cards.items():
            card = _card(page, name, prices)
            if is_listing or (
                len(cards) >= _MIN_RECORDS and (keep[name] or (not is_beside and any(keep[each] for each in card)))
            ):
                has_price = any(keep[index] for index in prices)
                selection.add([name] if has_price else [name, *prices[:_PRICES_PER_CARD]])


def add_labels(selection: BlockSelection) -> None:
    """A price keeps the label that shares its element, such as "Members only". A label with a colon keeps its value."""
    page = selection.page
    for index in [index for index in selection.kept() if page.sizes[index] <= _MAX_LABEL_SIZE]:
        group = page.contexts[index].group
        if index in page.marks.prices and group.end - group.start == 2:
            other = group.start + 1 if index == group.start else group.start
        elif page.blocks[index].text.endswith(":") and index + 1 < group.end:
            other = index + 1
        else:
            continue
        if page.sizes[other] <= _MAX_LABEL_SIZE and not page.blocks[other].link_size and selection.eligible[other]:
            selection.add([other])


def _card(page: GroupedBlocks, name: int, prices: list[int]) -> range:
    """Empty if the card has no element of its own."""
    group = page.group_around(min(name, *prices), max(name, *prices) + 1)
    blocks = range(group.start, group.end)
    return blocks if len(blocks) <= _MAX_CARD_BLOCKS and page.title_index not in blocks else range(0)


def _follows_story(selection: BlockSelection, index: int) -> bool:
    """Blog software calls a listing an article too, but does not call it news, and gives it no author."""
    page = selection.page
    has_byline = any((page.title_index or 0) < author < index for author in page.marks.authors)
    return selection.is_story and ("news" in page.claims.kinds or has_byline)


def drop_other_products(selection: BlockSelection) -> None:
    """On a product's own page, the prices in a grid of links could be taken for its price."""
    page = selection.page
    if page.title_index is not None and _is_about_one_product(selection):
        for name, prices in [
            card for cards in _grids(selection) if len(cards) >= _MIN_RECORDS for card in cards.items()
        ]:
            if page.blocks[name].link_size:
                card = _card(page, name, prices)
                selection.keep[card.start : card.stop] = [False] * len(card)
                selection.other_products.update(card)


def _is_about_one_product(selection: BlockSelection) -> bool:
    """Some listings declare themselves one product, at their lowest price. That price then stands only in the grid."""
    page = selection.page
    if not page.claims.has_priced_product:
        return False
    declared = {index for index in page.marks.prices if page.claims.is_price_in(page.blocks[index].text)}
    return not declared or not any(
        len(cards) >= _MIN_LISTED and declared <= {index for prices in cards.values() for index in prices}
        for cards in _grids(selection)
    )


def add_variants(selection: BlockSelection) -> None:
    """The sizes or models of the page's product, where a drop-down list gives each its own price."""
    title = selection.page.title_index or 0
    for box in [box for box in selection.page.boxes_of("ul") if VARIANTS in box.node.attrs and box.start > title][:1]:
        if box.start - title < _MAX_CARD_BLOCKS and selection.eligible[box.start]:
            selection.add(range(box.start, box.end))


def _grids(selection: BlockSelection) -> list[dict[int, list[int]]]:
    """For each part of the template, its cards' names and prices. A card is the smallest group that has both."""
    page = selection.page
    is_name = [
        (is_heading or 2 * block.link_size > block.size > 3)
        and page.copies[block.text] <= _MAX_NAME_COPIES
        and (index not in page.marks.prices or sum(map(str.isalpha, block.text)) > _MIN_LETTERS_BESIDE_PRICE)
        for index, (block, is_heading) in enumerate(zip(page.blocks, page.is_heading, strict=True))
    ]
    names = prefix_sums(is_name)
    grids: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for index in sorted(page.marks.prices):
        group = page.contexts[index].group
        while group.end - group.start <= _MAX_CARD_BLOCKS and group.depth and names[group.end] == names[group.start]:
            group = group.parent
        card = range(group.start, group.end)
        regions = selection.regions[index]
        if any(is_name[each] and selection.regions[each] & REGION["control"] for each in card[:_MAX_CARD_BLOCKS]):
            # The whole card is a button.
            regions &= ~REGION["control"]
        if not selection.keep[index] and (is_landmark(regions) or regions & CONTROL_OR_HIDDEN):
            continue
        if is_name[index] and names[group.end] - names[group.start] > _MIN_RECORDS:
            # The whole card is one link.
            grids[page.contexts[index].path][index] = [index]
        elif len(card) <= _MAX_CARD_BLOCKS and page.sizes[index] <= MAX_VALUE_SIZE:
            name = max(card, key=lambda each: (is_name[each], page.is_heading[each], page.sizes[each]))
            grids[group.path].setdefault(name, []).append(index)
    return list(grids.values())
