"""A shop's style sheet, which is not read, draws the line through a former price. Its class tells it apart too."""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import takewhile

from ..currencies import CURRENCY_SIGNS, PRICE_WORDS
from ..metadata.sources import line_of_text
from ..tree.document import Document
from ..tree.node import Node, word_set
from .shape import price_in

# Classes are compared in lower case, so `oldPrice` has no boundary between its words.
_FORMER = re.compile(
    r"(?:(?<![a-z])|(?<=price))(?:old|was|before|previous|former|regular|original|compare|list(?=[-_]?price)|rrp|msrp|uvp)"
    r"(?:(?![a-z])|(?=price|atprice))|stri[ck]k?e|streich"
)
# A lower amount beside the price may be a saving, an instalment, or the price of a unit or for members.
_OTHER_AMOUNT = re.compile(
    r"sav[ei]|unit|member|club|subscri|deposit|month|instal|shipping|minimal|tier|excl|grund"
    r"|\b(?:off|ex|net|tax|per|from|low as)\b"
)
_ONLY_AMOUNT = re.compile(r"[^\d/%+–−-]*\d[\d\s.,'’]*[^\d/%]*")
_WORD_OR_CURRENCY = re.compile(rf"[^\W\d]+|[{CURRENCY_SIGNS}]")
_TIME_LABELS = word_set("was now sale special current our only jetzt nur statt").union(PRICE_WORDS)
_MAX_ANCESTORS = 3
_MAX_RATIO = 10
_MAX_LENGTH = 50


def strike_former_prices(document: Document) -> None:
    """Only beside a lower price, since many shops also call the price that they ask the regular one."""
    for node in document.with_class(*PRICE_WORDS):
        if _FORMER.search(_classes(node)) and (former := _amount(node)):
            document.deadline.check()
            if former / _MAX_RATIO < _price_beside(node) < former:
                node.attrs["style"] = f"text-decoration:line-through;{node.attrs.get('style', '')}"


def _price_beside(former: Node) -> Decimal:
    """The first other price in the nearest small element that has one. Zero if there is none."""
    passed_over = set(former.elements())
    for outer in takewhile(line_of_text, former.ancestors(_MAX_ANCESTORS)):
        others = [node for node in outer.elements() if node not in passed_over]
        if any(_classes(node) == _classes(former) for node in others):
            # The element holds another product too.
            break
        if any(_OTHER_AMOUNT.search(text.lower()) for text in outer.children if isinstance(text, str)):
            break
        for node in others:
            classes = _classes(node) or _classes(outer)
            if _FORMER.search(classes) or _OTHER_AMOUNT.search(f"{classes} {line_of_text(node).lower()}"):
                passed_over.update(node.elements())
            elif node not in passed_over and any(word in classes for word in PRICE_WORDS) and (price := _amount(node)):
                return price if _qualifiers(node) == _qualifiers(former) else Decimal(0)
    return Decimal(0)


def _qualifiers(node: Node) -> set[str]:
    """Its currency, and words such as "children". If two prices differ in these, both may hold."""
    words = set(_WORD_OR_CURRENCY.findall(line_of_text(node).lower()))
    return {word for word in words - _TIME_LABELS if not _FORMER.match(word)}


def _classes(node: Node) -> str:
    return node.attrs.get("class", "")[:300].lower()


def _amount(node: Node) -> Decimal:
    text = line_of_text(node)
    is_amount = len(text) < _MAX_LENGTH and _ONLY_AMOUNT.fullmatch(text)
    return Decimal((price_in(text, is_displayed=True) or 0) if is_amount else 0)
