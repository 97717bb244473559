"""What a page says about itself: its title, site, author, date, language and addresses."""

from __future__ import annotations

import re

from ....models.source import Conversion
from ..tree.document import Document
from . import addresses
from .authors import author
from .dates import published
from .sources import first
from .titles import title_and_site

_NOINDEX = re.compile(r"(?:^|[\s,])(?:noindex|none)\b", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*\b")


def describe(document: Document, *, with_anchors: bool) -> Conversion:
    """A conversion that has no content yet."""
    title, site_name = title_and_site(document)
    language = _language(document)
    return Conversion(
        content="",
        title=title,
        site_name=site_name,
        author=author(document, site_name),
        published=published(document, document.url, language),
        language=language,
        anchors=addresses.anchors(document) if with_anchors else (),
        canonical_url=addresses.canonical_url(document),
        has_password_field=any(node.attrs.get("type", "").lower() == "password" for node in document.all("input")),
        noindex=bool(_NOINDEX.search(document.meta.get("robots", ""))),
        refresh_url=addresses.refresh_url(document),
    )


def _language(document: Document) -> str | None:
    attrs, meta = document.root.attrs, document.meta
    stated = (attrs.get("lang"), attrs.get("xml:lang"), meta.get("content-language"), meta.get("og:locale"))
    matches = (_LANGUAGE.match(tag.strip()) for tag in stated if tag)
    return first(match.group().replace("_", "-") for match in matches if match)
