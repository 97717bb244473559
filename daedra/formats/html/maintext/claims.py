"""What a page's metadata claims about it, as far as that helps to find its text."""

from __future__ import annotations

import re
from typing import NamedTuple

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


class PageClaims(NamedTuple):
    #: Keys of `PAGE_KINDS`.
    kinds: frozenset[str]
    #: All the titles that it gives itself, in lower case.
    titles: str
    #: Its summaries, in lower case. They often repeat the start of the text.
    descriptions: str
    has_date: bool

    @property
    def is_article(self) -> bool:
        """Blog software calls every page an article and dates it, so a claim to be a list or a product counts more."""
        if "news" in self.kinds:
            return True
        return ("article" in self.kinds or self.has_date) and self.kinds.isdisjoint(("listing", "product"))


def claims_of(document: Document) -> PageClaims:
    meta = document.meta
    types = " ".join([meta.get("og:type", "").lower(), *map(types_of, document.json_ld)])
    titles = [meta.get("og:title", ""), *(node.text() for node in document.all("title")[:1])]
    descriptions = [meta.get("og:description", ""), meta.get("description", "")]
    return PageClaims(
        kinds=frozenset(kind for kind, pattern in PAGE_KINDS.items() if re.search(pattern, types)),
        titles=_joined(titles),
        descriptions=_joined(descriptions),
        has_date="article:published_time" in meta or any("datePublished" in item for item in document.json_ld),
    )


def _joined(texts: list[str]) -> str:
    return "\n".join(squeeze(text)[:_MAX_LENGTH] for text in texts).lower()
