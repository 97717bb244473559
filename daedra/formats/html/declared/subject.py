"""A page's declared items in order, with the one that the page is about first."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ..metadata.sources import line_of_text
from ..tree.document import Document, web_address
from ..tree.node import word_set
from .markup import Item, json_ld_items, microdata_items, open_graph_items
from .shape import Shaper, plain_text, types_in, values_of
from .shown import name_words

#: About the most characters that a page's data takes as JSON.
MAX_DATA_LENGTH = 30_000
_MAX_ITEMS = 20
_MAX_CANDIDATES = 200
#: The kinds of things whose facts a page is read for, each with a pattern for its types.
_KINDS = {
    "recipe": re.compile(r"Recipe"),
    "product": re.compile(r"(?:Individual)?Product(?:Group|Model)?|Car|Vehicle"),
    "job": re.compile(r"JobPosting"),
    "event": re.compile(r"(?!Broadcast|Publication)\w*Event|Festival|Hackathon"),
    "work": re.compile(r"Book|Course|Movie|VideoGame|(?:Mobile|Software|Web)Application"),
}
_ARTICLE = re.compile(r"Article|(?<!Job)Posting|QAPage|Question|Report")
_SITE = re.compile(r"Corporation|ImageObject|Organization|Person|Web[Ss]ite")
# These say nothing without the item that they belong to.
_PARTS = word_set("AggregateRating ListItem Offer Rating")
# The share of a name's words that the title must have: for the only item of its kind, and for one among several.
_MIN_MATCH_ALONE = 0.5
_MIN_MATCH_AMONG_OTHERS = 0.8

_Words = frozenset[str]


class Declared(NamedTuple):
    #: What becomes `Page.data`.
    items: tuple[Item, ...] = ()
    #: The first item, if it is a recipe, product, job, event or work, and the page is about it.
    subject: Item | None = None


def read_declared(document: Document) -> Declared:
    """To be called before the tree is changed, since microdata is often in hidden elements."""
    written = json_ld_items(document) + microdata_items(document)
    # A web page may hold its subject as a property.
    written += [each for item in written for each in values_of(item.get("mainEntity")) if _is_thing(each)]
    written = [item for item in written if types_in(item)][:_MAX_CANDIDATES]
    open_graph = open_graph_items(document)
    if not written and not open_graph:
        return Declared()
    shaper = Shaper(document.json_ld, MAX_DATA_LENGTH)
    copies = _copies_of_subject(written, document)
    kind = kind_of(copies[0]) if copies else None
    if kind == "product" or (kind is None and open_graph):
        # An offer or a rating that stands alone has lost its product to a misplaced end tag.
        copies += _strays(written, "Offer", "offers") + _strays(written, "AggregateRating", "aggregateRating")
        copies += open_graph
        kind = "product"
    subject: Item = {}
    for copy in copies:
        _fill(subject, shaper.item({"@type": "Product"} | copy) or {})
    items = [subject] if subject else []
    for item in sorted(written, key=_rank):
        if (kind and kind_of(item) == kind) or not _PARTS.isdisjoint(types_in(item)):
            continue
        rest = {name: value for name, value in item.items() if not (kind and name == "mainEntity")}
        if len(items) < _MAX_ITEMS and (shaped := shaper.item(rest)) and shaped not in items:
            items.append(shaped)
    return Declared(tuple(items), subject or None)


def kind_of(item: Item) -> str | None:
    """`recipe`, `product`, `job`, `event` or `work`."""
    types = types_in(item)
    return next((kind for kind, pattern in _KINDS.items() if any(map(pattern.fullmatch, types))), None)


def _is_thing(value: object) -> bool:
    return isinstance(value, dict) and kind_of(value) is not None


def _copies_of_subject(items: list[Item], document: Document) -> list[Item]:
    """The items that describe the page's subject. A page often declares it in several markups, or once per plug-in."""
    by_kind: dict[str | None, dict[_Words, list[Item]]] = {}
    for item in items:
        name = _words(_first_text(item, "name") or _first_text(item, "title"))
        by_kind.setdefault(kind_of(item), {}).setdefault(name, []).append(item)
    for kind in [kind for kind in _KINDS if kind in by_kind]:
        by_name = by_kind[kind]
        nameless = by_name.pop(frozenset(), [])
        if len(by_name) > 1:
            if chosen := _subject_among(by_name, document):
                return by_name[chosen]
        elif by_name:
            [(name, copies)] = by_name.items()
            # A post may tell a story under a title of its own, and still be read for its one recipe.
            if kind == "recipe" or _is_subject(name, copies[0], items, document):
                return copies + (nameless if len(nameless) == 1 else [])
        elif len(nameless) == 1:
            return nameless
    return []


def _subject_among(by_name: dict[_Words, list[Item]], document: Document) -> _Words | None:
    """The name of the one that the page is about. On a page that lists them, there is none."""
    is_here = {name: _is_here(copies[0], document) for name, copies in by_name.items()}
    here = [name for name in by_name if is_here[name]]
    if len(here) == 1:
        return here[0]
    titles = _titles(document)
    name = max(by_name, key=lambda name: _match(name, titles))
    is_named = _match(name, titles)[0] >= _MIN_MATCH_AMONG_OTHERS and is_here[name] is not False
    return name if is_named or name in titles else None


def _is_subject(name: _Words, item: Item, items: list[Item], document: Document) -> bool:
    """For the only item of its kind, which may also be an advertisement, or be declared on every page of the site."""
    share, is_here = _match(name, _titles(document))[0], _is_here(item, document)
    if is_here or share >= _MIN_MATCH_ALONE:
        return True
    is_article = any(_ARTICLE.search(" ".join(types_in(each))) for each in items)
    return is_here is None and not is_article and (share > 0 or not document.all("h1"))


def _titles(document: Document) -> list[_Words]:
    headings = map(line_of_text, document.all("h1")[:3])
    titles = (*headings, document.meta.get("og:title", ""), *(node.text() for node in document.all("title")[:1]))
    return list(map(_words, titles))


def _match(name: _Words, titles: list[_Words]) -> tuple[float, int]:
    """The share and the number of the name's words that the best title has."""
    count = max((len(name & title) for title in titles), default=0)
    return count / len(name), count


def _is_here(item: Item, document: Document) -> bool | None:
    """Whether the item's own address is the page's. None if either is unknown."""
    stated = _first_text(item, "url")
    url = web_address(document.base, stated) if stated else None
    own = [web_address(None, each) for each in (document.url, document.meta.get("og:url")) if each]
    places = [_place(each) for each in own if each]
    return _place(url) in places if url and places else None


def _place(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.path.rstrip("/"), parts.query


def _first_text(item: Item, name: str) -> str:
    return next((plain_text(value[:500]) for value in values_of(item.get(name)) if isinstance(value, str)), "")


def _words(text: str) -> _Words:
    return name_words(text[:500])


def _strays(items: list[Item], type_name: str, property_name: str) -> list[Item]:
    found = [item for item in items if type_name in types_in(item) and "itemReviewed" not in item]
    return [{property_name: found[0]}] if len(found) == 1 else []


def _fill(item: Item, copy: Item) -> None:
    """Add what only the copy has. An offer is taken whole, so that a price never gets the currency of another."""
    for name, value in copy.items():
        if name not in item or (name == "offers" and _has_price(value) and not _has_price(item[name])):
            item[name] = value


def _has_price(offers: object) -> bool:
    return any(isinstance(offer, dict) and ("price" in offer or "lowPrice" in offer) for offer in values_of(offers))


def _rank(item: Item) -> int:
    """The order of the items after the subject."""
    types = " ".join(types_in(item))
    if _ARTICLE.search(types):
        return 0
    if "ItemList" in types or "Collection" in types:
        return 1
    if types.endswith("Page"):
        return 3
    if kind_of(item):
        return 4
    return 5 if _SITE.search(types) else 2
