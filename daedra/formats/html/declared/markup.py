"""The items in a page's JSON-LD, microdata and Open Graph tags, with their values as the page wrote them."""

from __future__ import annotations

from typing import Any

from ..tree.document import NEVER_TEXT, Document, absolute
from ..tree.node import HEADINGS, Node, word_set

Item = dict[str, Any]

# These bound the cost of a page with very many properties, or with properties that hold most of the page.
_MAX_PROPERTIES = 3000
_MAX_NODES_IN_VALUE = 500
_VALUE_ATTRIBUTES = {"data": "value", "meter": "value", "time": "datetime"}
_ADDRESS_ATTRIBUTES = dict.fromkeys(("a", "area", "link"), "href") | dict.fromkeys(
    ("audio", "embed", "iframe", "img", "source", "video"), "src"
)
# The standard takes the address of a link, but pages also put these properties on links for their text.
_TEXT_PROPERTIES = word_set("author brand headline name recipeCategory recipeIngredient")
_STARTS_LINE = HEADINGS | word_set("br dd div dt li p tr")
# A price that is struck out is no longer asked.
_NOT_A_VALUE = NEVER_TEXT | word_set("del noscript s strike")
_OPEN_GRAPH_OFFER = {
    "price": ("product:sale_price:amount", "product:price:amount", "og:price:amount", "product:price", "og:price"),
    "priceCurrency": ("product:sale_price:currency", "product:price:currency", "og:price:currency"),
    "availability": ("product:availability", "og:availability"),
}
_OPEN_GRAPH_PRODUCT = {
    "name": ("og:title",),
    "brand": ("product:brand", "og:brand"),
    "sku": ("product:retailer_item_id",),
}


def json_ld_items(document: Document) -> list[Item]:
    """The objects at the top of each script, or of its `@graph`."""
    items = []
    pending = document.json_ld_scripts[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            items.append({name: each for name, each in value.items() if name != "@graph"})
            pending.append(value.get("@graph"))
    return items


def microdata_items(document: Document) -> list[Item]:
    """The items that are no property of another. Each property has a list of values."""
    items: dict[Node, Item] = {
        node: {"@type": node.attrs.get("itemtype", "").split()} for node in document.having("itemscope")
    }
    if not items:
        return []
    # For an element, the item that the properties on it and inside it belong to.
    owners: dict[Node, Node | None] = {}
    for node in items:
        for name in node.attrs.get("itemref", "").split():
            if name in document.by_id:
                owners[document.by_id[name]] = node
    nested = set()
    for node in document.having("itemprop")[:_MAX_PROPERTIES]:
        document.deadline.check()
        owner = _owner(node, items, owners)
        if owner and owner is not node:
            nested.add(node)
            for name in node.attrs.get("itemprop", "").split()[:5]:
                if not name.startswith("@"):
                    items[owner].setdefault(name, []).append(items.get(node) or _value(node, name, document.base))
    return [item for node, item in items.items() if node not in nested]


def open_graph_items(document: Document) -> list[Item]:
    """A product, if the tags give its price or availability."""

    def read(properties: dict[str, tuple[str, ...]]) -> Item:
        # The first tag that is present wins, so it is written last.
        return {name: meta[tag] for name, tags in properties.items() for tag in reversed(tags) if tag in meta}

    meta = document.meta
    offer = read(_OPEN_GRAPH_OFFER)
    if "price" not in offer and "availability" not in offer:
        return []
    return [{"@type": "Product", **read(_OPEN_GRAPH_PRODUCT), "offers": {"@type": "Offer", **offer}}]


def _owner(node: Node, items: dict[Node, Item], owners: dict[Node, Node | None]) -> Node | None:
    """The nearest item around a property. Each element on the way is added to `owners`, to keep the cost linear."""
    path = []
    while node not in owners and node.parent and node.parent not in items:
        path.append(node)
        node = node.parent
    owner = owners.get(node, node.parent)
    owners.update(dict.fromkeys(path, owner))
    return owner


def _value(node: Node, name: str, base: str | None) -> str:
    attrs = node.attrs
    if stated := attrs.get("content") or attrs.get(_VALUE_ATTRIBUTES.get(node.tag, "")):
        return stated
    address = attrs.get(_ADDRESS_ATTRIBUTES.get(node.tag, ""))
    if address and not (node.children and name in _TEXT_PROPERTIES):
        return absolute(base, address) or ""
    pieces = []
    for count, item in enumerate(node.walk(_NOT_A_VALUE)):
        if count == _MAX_NODES_IN_VALUE:
            pieces.append("…")
            break
        if isinstance(item, str):
            pieces.append(item.replace("\n", " "))
        elif item.tag in _STARTS_LINE:
            pieces.append("\n")
    # The cents of a price are often in an element of their own, with nothing before them.
    return (" " if name.lower().endswith("price") else "").join(pieces)
