"""The names of a mirror's files. Each is valid on Linux, macOS and Windows, and none leads out of the folder."""

from __future__ import annotations

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

_INDEX = "index"
# Windows allows 260 characters for a whole path, so about half is left for the folder.
_STEM_BYTES = 120
# Names that no page may get: the index's, and those that Windows takes for devices, whatever the extension.
_RESERVED = re.compile(rf"(?:{_INDEX}|con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|$)", re.IGNORECASE)


def plain_name(url: str) -> str:
    """The name that a page gets unless it is taken."""
    return f"{_stem(url)}.md"


def other_names(url: str) -> Iterator[str]:
    """The names to try next. They come from the address, so they do not depend on the order in which pages arrive."""
    return _numbered(f"{_stem(url)}-{hashlib.sha256(url.encode()).hexdigest()[:8]}")


def index_names() -> Iterator[str]:
    return _numbered(_INDEX)


def is_name_for(name: str, url: str) -> bool:
    """Whether daedra may have given the page this name. Under any other name, the file is the user's copy."""
    stem = re.escape(folded(_stem(url)))
    return re.fullmatch(rf"{stem}(?:-[0-9a-f]{{8}})?(?:-\d+)?\.md", folded(name)) is not None


def folded(name: str) -> str:
    """The same for all the names that macOS or Windows takes for one file."""
    return unicodedata.normalize("NFD", name.upper().casefold())


def _stem(url: str) -> str:
    """There are no subfolders, since /a and /a/b can both be pages."""
    parts = urlsplit(url)
    path = re.sub(r"(?:/index)?\.(?:html?|md)$", "", parts.path)
    words = re.sub(r"[^\w.]+", "-", unquote(f"{path} {parts.query} {parts.fragment}").lower())
    stem = words.encode()[-_STEM_BYTES:].decode(errors="ignore").strip("-.") or "home"
    return f"page-{stem}" if _RESERVED.match(stem) else stem


def _numbered(stem: str) -> Iterator[str]:
    yield f"{stem}.md"
    for number in itertools.count(2):
        yield f"{stem}-{number}.md"
