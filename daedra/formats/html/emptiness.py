"""Why a page has nothing to read."""

from __future__ import annotations

import re

from .document import Document
from .lookahead import short_text

# The ids of the elements that JavaScript frameworks render into.
_MOUNT_POINTS = frozenset({"___gatsby", "__next", "__nuxt", "app", "app-root", "react-root", "root", "svelte"})
_PLACEHOLDER = re.compile(
    r"(?:enable|requires?|needs?|turn on|without|activate) javascript|javascript (?:is )?(?:disabled|required|must)"
    r"|\A\W*(?:loading|please wait)\b(?:\W*|[^.]{0,30}(?:\.\.|…)\W*|\W+please wait\W*)\Z",
    re.IGNORECASE,
)
# About the length of a splash screen or a bare menu.
_MAX_SHELL_TEXT = 300
_MAX_TEXT_BESIDE_MOUNT = 30


def is_shell(document: Document, text: str) -> bool:
    """Whether the page leaves its content to scripts. `text` is all that it gives without them."""
    if len(text) > _MAX_SHELL_TEXT:
        return False
    if not text:
        return _runs_scripts(document) or any(
            "javascript" in node.text().lower() for node in document.all("noscript")[:8]
        )
    if not _runs_scripts(document):
        return False
    return bool(_PLACEHOLDER.search(text)) or (len(text) <= _MAX_TEXT_BESIDE_MOUNT and _has_empty_mount(document))


def reason(document: Document) -> str:
    """For a page without text that is not a shell."""
    frames = [node.attrs["src"] for node in document.all("frame") + document.all("iframe") if node.attrs.get("src")]
    if frames:
        return f"the page has no text of its own, only frames: {', '.join(address[:200] for address in frames[:5])}"
    if document.all("img"):
        return "the page has no text, only images"
    return "the page is empty"


def _runs_scripts(document: Document) -> bool:
    return any("json" not in node.attrs.get("type", "") for node in document.all("script"))


def _has_empty_mount(document: Document) -> bool:
    mounts = [node for node in document.all("div") if node.attrs.get("id") in _MOUNT_POINTS]
    return any(short_text(node) == "" for node in mounts)
