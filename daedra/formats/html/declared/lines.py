"""A few lines for the declared facts that a page's text lacks. Where the page shows something else, that stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from .... import markdown
from ....text.printable import short_line
from .markup import Item
from .shape import price_in, values_of
from .shown import ShownText
from .subject import kind_of

HEADING = "Declared in the page's data"
_MAX_NAME_LENGTH = 200
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::[\d.]+)?(Z|[+-]\d\d:?\d\d)?)?", re.ASCII)
_AVAILABLE = {
    "InStock": "in stock",
    "InStoreOnly": "in stores only",
    "LimitedAvailability": "limited",
    "OnlineOnly": "online only",
}
_NOT_AVAILABLE = {
    "BackOrder": "on back order",
    "Discontinued": "discontinued",
    "OutOfStock": "out of stock",
    "PreOrder": "pre-order",
    "PreSale": "pre-sale",
    "SoldOut": "sold out",
}
_EVENT_CHANGES = {"EventCancelled": "cancelled", "EventPostponed": "postponed"}
_PAY_PERIODS = ("hour", "day", "week", "month", "year")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion")


def declared_lines(subject: Item, text: ShownText, page: ShownText) -> str:
    """Markdown to follow `text`, or "". `page` is all that the page shows, of which `text` may be a part."""
    kind = kind_of(subject)
    offers = offers_of(subject)
    facts = {"Price": _price(offers, text, page), "Availability": _availability(offers, text, page)}
    if kind == "event":
        facts = _event_facts(subject, text, page) | facts
    elif kind == "job":
        facts["Pay"] = _pay(subject, text, page)
    facts["Rating"] = _rating(subject, text, page)
    blocks = [_list([f"{name}: {value}" for name, value in facts.items() if value])]
    if kind == "recipe":
        blocks += _recipe_blocks(subject, text)
    return markdown.document([markdown.heading(2, HEADING), *blocks]) if any(blocks) else ""


def _list(lines: list[str], *, numbered: bool = False) -> str:
    markers = (markdown.list_marker(number if numbered else None) for number in range(1, len(lines) + 1))
    paragraphs = (markdown.paragraph(markdown.escape(" ".join(line.split()))) for line in lines)
    return "\n".join(marker + paragraph for marker, paragraph in zip(markers, paragraphs, strict=True))


def _items(value: Any) -> list[Item]:
    return [each for each in values_of(value) if isinstance(each, dict)]


def _text(value: Any) -> str:
    """The first of a property's values, or its name."""
    first = next(iter(values_of(value)), "")
    return _text(first.get("name")) if isinstance(first, dict) else short_line(str(first), _MAX_NAME_LENGTH)


def _number(value: Any) -> Decimal:
    """Zero if there is none, which is also what shops declare in place of an unknown price."""
    return Decimal(price_in(_text(value)[:20]) or 0)


def offers_of(subject: Item) -> list[Item]:
    """Those of the subject, or else of its variants."""
    variants = _items(subject.get("hasVariant"))
    return _items(subject.get("offers")) or [offer for each in variants for offer in _items(each.get("offers"))]


def _price(offers: list[Item], text: ShownText, page: ShownText) -> str:
    priced = [offer for offer in offers if _number(offer.get("price")) or _number(offer.get("lowPrice"))]
    currency = _text(priced[0].get("priceCurrency")) if priced else ""
    same_currency = [offer for offer in priced if _text(offer.get("priceCurrency")) == currency]
    prices = [_number(offer.get(name)) for offer in same_currency for name in ("price", "lowPrice", "highPrice")]
    return _amounts(prices, currency, text, page)


def _amounts(amounts: list[Decimal], currency: str, text: ShownText, page: ShownText) -> str:
    """The amount, or the range of several, unless the text has one of them or has its own in their place."""
    amounts = sorted(set(filter(None, amounts)))
    if any(text.has_price(amount) or (not currency and text.has_number(amount)) for amount in amounts):
        return ""
    if not any(map(page.has_number, amounts)) and any(map(text.has_price_near, amounts)):
        return ""
    ends = [f"{each:.2f}" if each % 1 and each == round(each, 2) else f"{each.normalize():f}" for each in amounts]
    return f"{' to '.join(dict.fromkeys(ends[:1] + ends[-1:]))} {currency[:10]}".strip() if amounts else ""


def _availability(offers: list[Item], text: ShownText, page: ShownText) -> str:
    names = _AVAILABLE | _NOT_AVAILABLE
    states = list(dict.fromkeys(state for offer in offers if (state := _text(offer.get("availability"))) in names))
    if not states or text.stock_statements():
        return ""
    if page.stock_statements() - {state in _AVAILABLE for state in states}:
        return ""
    return names[states[0]] if len(states) == 1 else f"{' or '.join(names[state] for state in states)}, by offer"


def _rating(subject: Item, text: ShownText, page: ShownText) -> str:
    rating = next(iter(_items(subject.get("aggregateRating"))), {})
    value, best = _number(rating.get("ratingValue")), _number(rating.get("bestRating")) or Decimal(5)
    if not 0 < value <= best or text.has_rating(value) or page.contradicts_rating(value):
        return ""
    count = int(_number(rating.get("ratingCount")) or _number(rating.get("reviewCount")))
    return f"{float(round(value, 2)):g} of {float(best):g}" + (f" ({count} rated)" if count else "")


def _event_facts(event: Item, text: ShownText, page: ShownText) -> dict[str, str]:
    change = _EVENT_CHANGES.get(_text(event.get("eventStatus")), "")
    place = next(iter(values_of(event.get("location"))), "")
    parts = [_text(place)]
    for address in values_of(place.get("address"))[:1] if isinstance(place, dict) else ():
        parts += (
            [_text(address.get(name)) for name in _ADDRESS_PARTS] if isinstance(address, dict) else [_text(address)]
        )
    return {
        "Status": "" if text.has_sentence(change) else change,
        "Time": _event_time(event, text, page),
        "Place": ", ".join(part for part in dict.fromkeys(parts) if not text.has_sentence(part)),
    }


def _event_time(event: Item, text: ShownText, page: ShownText) -> str:
    start, end = (_DATE.match(_text(event.get(name))) for name in ("startDate", "endDate"))
    if start is None:
        return ""
    try:
        day = date.fromisoformat(start[1])
    except ValueError:
        return ""
    if text.has_day(day) and (text.has_time() or start[2] in (None, "00:00")):
        return ""
    if text.has_day_with_time() and not page.has_day(day):
        return ""
    moments = (" ".join(filter(None, each.groups())).replace("Z", "UTC") for each in (start, end) if each)
    return " to ".join(dict.fromkeys(moments))


def _pay(job: Item, text: ShownText, page: ShownText) -> str:
    salary = next(iter(values_of(job.get("baseSalary"))), None)
    salary = salary if isinstance(salary, dict) else {"value": salary}
    # The amounts are in the salary itself, or in a quantity that is its value.
    stated = salary | next(iter(_items(salary.get("value"))), {})
    amounts = [_number(stated.get(name)) for name in ("value", "minValue", "maxValue")]
    pay = _amounts(amounts, _text(salary.get("currency") or job.get("salaryCurrency")), text, page)
    period = _text(stated.get("unitText")).lower()
    return f"{pay} per {period}" if pay and period in _PAY_PERIODS else pay


def _recipe_blocks(recipe: Item, text: ShownText) -> list[str]:
    ingredients = [each if isinstance(each, str) else _text(each) for each in values_of(recipe.get("recipeIngredient"))]
    ingredients = list(filter(None, ingredients))
    steps = list(steps_in(recipe.get("recipeInstructions")))
    missing_ingredients = text.missing_ingredients(ingredients)
    missing_steps = [f"Step {number}: {step}" for number, step in enumerate(steps, 1) if not text.has_sentence(step)]
    blocks: list[str] = []
    if missing_ingredients:
        is_all = len(missing_ingredients) == len(ingredients)
        blocks += "Ingredients:" if is_all else "Ingredients that are not listed above:", _list(missing_ingredients)
    if missing_steps and len(missing_steps) == len(steps):
        blocks += "Steps:", _list(steps, numbered=True)
    elif missing_steps:
        blocks += "Steps that are not given above:", _list(missing_steps)
    return blocks


def steps_in(instructions: Any) -> Iterator[str]:
    """A step is a text, an item with a text, or a section of further steps."""
    for step in values_of(instructions):
        if isinstance(step, str):
            yield step
        elif isinstance(step, dict) and "itemListElement" in step:
            yield from steps_in(step["itemListElement"])
        elif isinstance(step, dict):
            yield from steps_in(step.get("text") or step.get("description") or step.get("name"))
