"""One form for declared values, whichever markup they came from, and within fixed limits.

A type or a term of schema.org is its bare name, such as `InStock`. A text is plain and printable. A price is a string
of digits with a decimal point. A property with one value has that value, not a list, except for those in `_LISTS`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import unescape
from typing import Any

from ....text.printable import printable_line
from ..tree.node import word_set
from .markup import Item

MAX_TEXT_LENGTH = 2000
MAX_VALUES = 100
_MAX_DEPTH = 6
_MAX_NAME_LENGTH = 60
# What a value counts as in the budget, apart from its text.
_COST_OF_VALUE = 8
_LISTS = word_set("hasVariant itemListElement recipeIngredient recipeInstructions review step")
_PRICES = word_set("highPrice lowPrice maxPrice minPrice price")
_RENAMED = {"ingredients": "recipeIngredient", "offer": "offers", "reviews": "review"}
_RENAMED |= {name.lower(): name for name in (*_PRICES, "priceCurrency")}
# The way around the site, other products, and copies of the page's own text.
_LEFT_OUT = word_set(
    """articleBody breadcrumb comment isAccessoryOrSparePartFor isConsumableFor isPartOf isRelatedTo isSimilarTo
    mainEntityOfPage potentialAction"""
)
_NAVIGATION = re.compile(r"Breadcrumb|SiteNavigation|WP(?:AdBlock|Footer|Header|SideBar)", re.IGNORECASE)
# These are read first, so that a long list of reviews or pictures cannot use up the budget before them.
_FIRST = word_set(
    """@type aggregateRating baseSalary endDate headline location name offers recipeIngredient recipeInstructions
    startDate url"""
)
_VOCABULARY = re.compile(r"(?:https?://)?(?:www\.)?(?:schema|data-vocabulary)\.org/|schema:", re.IGNORECASE)
_PROPERTY_NAME = re.compile(r"@type|[A-Za-z][\w:-]*", re.ASCII)
_LINE_TAG = re.compile(r"</?(?:br|div|h[1-6]|li|ol|p|tr|ul)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|em|font|i|img|small|span|strong|sub|sup|u)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
WRITTEN_PRICE = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?:,\d\d(?=,\d\d))*(?:[.,'’ ]\d{3}(?!\d))+|\d+)"
    r"(?:(?: ?[.,] ?(?P<fraction>\d+))|(?: ?€ ?| )(?P<cents>\d\d)(?![\d.,]|\s?%))?",
    re.ASCII,
)
_AVAILABILITIES = {
    name.lower(): name
    for name in word_set(
        """BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock PreOrder
        PreSale Reserved SoldOut"""
    )
} | {"oos": "OutOfStock"}


def values_of(value: Any) -> list[Any]:
    """The values of a property, of which there may be none, one or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def types_in(item: Item) -> list[str]:
    names = (name for name in values_of(item.get("@type"))[:5] if isinstance(name, str))
    bare = (re.split(r"[/:#]", name[:200].strip().rstrip("/"))[-1] for name in names)
    return [name[0].upper() + name[1:] for name in bare if _PROPERTY_NAME.fullmatch(name)]


def plain_text(text: str) -> str:
    """Without HTML, which many sites leave in their data, some of them escaped twice. Line breaks stay."""
    if len(text) <= MAX_TEXT_LENGTH and text.isprintable() and "&" not in text and "<" not in text:
        return " ".join(text.split())
    is_cut = len(text) > MAX_TEXT_LENGTH * 4
    text = text[: MAX_TEXT_LENGTH * 4]
    # In an address, `&copy=1` is not a character reference.
    if "&" in text and ";" in text and not text.startswith(("http://", "https://")):
        text = unescape(unescape(re.sub(r"&#\d{8,}", "", text)))
    if "<" in text:
        text = _INLINE_TAG.sub("", _LINE_TAG.sub("\n", text))
    text = "\n".join(filter(None, map(printable_line, text.splitlines())))
    return text[: MAX_TEXT_LENGTH - 1] + "…" if is_cut or len(text) > MAX_TEXT_LENGTH else text


def price_in(text: str, *, is_displayed: bool = False) -> str | None:
    """The first amount in a text such as `1.299,00 €`, as `1299.00`. In displayed text, `1.299` is `1299`."""
    if not is_displayed and _PLAIN_NUMBER.fullmatch(text):
        return text
    found = WRITTEN_PRICE.search(text)
    if not found or text.startswith("-"):
        return None
    fraction = found["fraction"] or found["cents"]
    return re.sub(r"\D", "", found["whole"]) + (f".{fraction}" if fraction else "")


class Shaper:
    """Copies items into the one form, until it has used up a budget of characters."""

    def __init__(self, objects: Iterable[Item], budget: int) -> None:
        """`objects` are those that a reference by `@id` can name."""
        self._by_id = {each["@id"]: each for each in objects if isinstance(each.get("@id"), str) and len(each) > 2}
        self._budget = budget
        self._open: list[int] = []

    def item(self, item: Item) -> Item | None:
        """None if nothing but its type is left of it."""
        if len(item) <= 2 and isinstance(item.get("@id"), str):
            item = self._by_id.get(item["@id"], item)
        types = types_in(item)
        if id(item) in self._open or len(self._open) >= _MAX_DEPTH or _NAVIGATION.search(" ".join(types)):
            return None
        self._open.append(id(item))
        shaped: Item = {}
        for written in sorted(item, key=lambda name: name not in _FIRST):
            if self._budget <= 0:
                break
            name = _VOCABULARY.sub("", written)
            name = _RENAMED.get(name, name)
            self._budget -= min(len(name), _MAX_NAME_LENGTH)
            is_wanted = name != "@type" and name not in _LEFT_OUT and len(name) <= _MAX_NAME_LENGTH
            if is_wanted and _PROPERTY_NAME.fullmatch(name) and (values := self._values(name, item[written])):
                shaped[name] = values if len(values) > 1 or name in _LISTS else values[0]
        self._open.pop()
        if "offers" in shaped:
            _lift_prices(values_of(shaped["offers"]))
        if not shaped or not types:
            return shaped or None
        self._budget -= sum(map(len, types))
        return {"@type": types if len(types) > 1 else types[0], **shaped}

    def _values(self, name: str, written: Any) -> list[Any]:
        values = []
        # Some sites put each group of ingredients or steps in a list of its own.
        for each in [each for group in values_of(written)[:MAX_VALUES] for each in values_of(group)[:MAX_VALUES]]:
            if self._budget <= 0:
                break
            self._budget -= _COST_OF_VALUE
            value = self._value(name, each)
            if name in _LISTS and isinstance(value, str):
                values += value.splitlines()
            elif value is not None and value != "" and (name in _LISTS or value not in values):
                values.append(value)
        return values[:MAX_VALUES]

    def _value(self, name: str, value: Any) -> Any:
        if isinstance(value, dict) and "@value" in value:
            value = value["@value"]
        if isinstance(value, dict) and name in _PRICES:
            # A `MonetaryAmount`. Salesforce's shops put it under `sales`, beside the former price.
            amount = value["sales"] if isinstance(value.get("sales"), dict) else value
            value = amount.get("value", value)
        if isinstance(value, dict):
            return self.item(value)
        if isinstance(value, int | float):
            if not -1e15 < value < 1e15:  # JSON has no infinity and no NaN, but Python reads them
                return None
            return price_in(f"{value:f}".rstrip("0").rstrip(".")) if name in _PRICES else value
        if not isinstance(value, str):
            return None
        text = plain_text(value)
        self._budget -= len(text)
        if term := _VOCABULARY.match(text):
            text = text[term.end() :]
        if name == "availability":
            return _AVAILABILITIES.get(re.sub(r"[\W_]", "", text.lower()), text)
        if name in ("currency", "priceCurrency"):
            return text.upper() if len(text) == 3 and text.isascii() else text
        return price_in(text[:100]) if name in _PRICES else text


def _lift_prices(offers: list[Any]) -> None:
    """Give an offer the price that it has only in its specification, or in a single offer inside it."""
    for offer in offers:
        if isinstance(offer, dict) and "price" not in offer and "lowPrice" not in offer:
            inner = values_of(offer.get("priceSpecification"))
            if isinstance(offer.get("offers"), dict):
                inner = [*inner, offer["offers"]]
            priced = (each for each in inner if isinstance(each, dict) and "price" in each)
            if asked := next((each for each in priced if not _is_special_price(each)), None):
                offer |= {name: asked[name] for name in ("price", "priceCurrency", "availability") if name in asked}


def _is_special_price(specification: Item) -> bool:
    """A price before a discount, for members only, or for a unit of weight."""
    is_former = re.search("List|MSRP|SRP|Strikethrough", str(specification.get("priceType")))
    return bool(is_former) or "validForMemberTier" in specification or "referenceQuantity" in specification
