"""What a page's metadata claims about it, as far as that helps to find its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..declared.lines import offers_of, steps_in
from ..declared.markup import Item
from ..declared.shape import values_of
from ..declared.shown import word_pairs
from ..declared.subject import kind_of
from ..tree.document import Document, squeeze, types_of

#: For each kind of page, a pattern for its Open Graph and schema.org types.
PAGE_KINDS = {
    "article": "article|blogposting",
    "news": "newsarticle",
    "product": "product",
    "listing": "itemlist|collection",
    "forum": "discussion|qapage",
    "service": "service|business",
}
_MAX_LENGTH = 300
_KEYWORD = re.compile(r"\w{5,}")
_FACTS = ("description", "recipeIngredient", "recipeInstructions")


class PageClaims(NamedTuple):
    #: Keys of `PAGE_KINDS`.
    kinds: frozenset[str]
    #: All the titles that it gives itself, in lower case.
    titles: str
    #: Its summaries, in lower case. They often repeat the start of the text.
    descriptions: str
    has_date: bool
    #: The kind of thing that the page declares as its subject, such as `recipe` or `product`.
    subject_kind: str | None
    #: The `word_pairs` of the subject's description, ingredients and steps.
    facts: frozenset[tuple[str, str]]
    #: The subject's price, in digits with a decimal point.
    price: str | None

    def is_price_in(self, text: str) -> bool:
        units = "[., ]?".join((self.price or "").partition(".")[0])
        return bool(units and re.search(rf"(?<![\d.,]){units}(?!\d)", text))

    @property
    def has_priced_product(self) -> bool:
        return self.subject_kind == "product" and self.price is not None

    @property
    def keywords(self) -> set[str]:
        return set(_KEYWORD.findall(f"{self.titles}\n{self.descriptions}"))

    @property
    def is_article(self) -> bool:
        """Blog software calls every page an article and dates it, so a claim to be a list or a product counts more."""
        if self.subject_kind == "product":
            return False
        if "news" in self.kinds:
            return True
        return ("article" in self.kinds or self.has_date) and self.kinds.isdisjoint(("listing", "product"))


def claims_of(document: Document, subject: Item | None) -> PageClaims:
    meta = document.meta
    types = " ".join([meta.get("og:type", "").lower(), *map(types_of, document.json_ld)])
    titles = [meta.get("og:title", ""), *(node.text() for node in document.all("title")[:1])]
    descriptions = [meta.get("og:description", ""), meta.get("description", "")]
    facts = [text for name in _FACTS for text in steps_in((subject or {}).get(name))]
    offers = offers_of(subject or {})
    prices = [price for offer in offers for price in values_of(offer.get("price") or offer.get("lowPrice"))]
    return PageClaims(
        kinds=frozenset(kind for kind, pattern in PAGE_KINDS.items() if re.search(pattern, types)),
        titles=_joined(titles),
        descriptions=_joined(descriptions),
        has_date="article:published_time" in meta or any("datePublished" in item for item in document.json_ld),
        subject_kind=kind_of(subject) if subject else None,
        facts=frozenset(pair for text in facts for pair in word_pairs(text)),
        price=next((price for price in prices if isinstance(price, str)), None),
    )


def _joined(texts: list[str]) -> str:
    return "\n".join(squeeze(text)[:_MAX_LENGTH] for text in texts).lower()
