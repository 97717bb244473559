"""The language that a page declares."""

from __future__ import annotations

import re

from ..tree.document import Document
from .sources import first

_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*\b")


def language(document: Document) -> str | None:
    attrs, meta = document.root.attrs, document.meta
    stated = (attrs.get("lang"), attrs.get("xml:lang"), meta.get("content-language"), meta.get("og:locale"))
    matches = (_LANGUAGE.match(tag.strip()) for tag in stated if tag)
    return first(match.group().replace("_", "-") for match in matches if match)
