"""Reading Markdown's inline markup: the text that it shows, and the addresses that it links to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urljoin

from ..models.deadline import Deadline
from ..models.source import Anchor

# No repeated part can pass over the character that starts a match, which keeps every search linear.
_LABEL = r"(?:[^\[\]\\]|\\.){0,1000}"
_ADDRESS = r"<[^<>\n]*>|(?:[^\s()\\]|\\.|\([^\s()]*\)){0,8000}"
_DESTINATION = rf"\]\((?P<address>{_ADDRESS})(?: \"[^\"\n]*\")?\)"
_LINK = re.compile(
    rf"(?:(?P<image>!)?\[(?P<label>{_LABEL}))?{_DESTINATION}"
    r"|<(?P<bare>https?://[^\s<>]+)>"
    r"|^\[(?!\^)[^\[\]\n]+\]: +<?(?P<defined>[^\s<>]+)",
    re.M,
)
_LINK_END = re.compile(_DESTINATION)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_MARKUP = re.compile(
    rf"{_ESCAPE.pattern}|`+([^`]*)`+|!?\[({_LABEL}){_DESTINATION}|</?(?:a|img|span|su[bp]|br|code)\b[^<>]*>|\*+|~~"
    r"|\{#[\w-]+\}"
)
# Chinese and Japanese count by the character, as word processors do; Thai and its neighbours by about five letters.
_BY_CHARACTER = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_BY_LENGTH = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(f"[{_BY_CHARACTER}]|[{_BY_LENGTH}]{{1,5}}|[^\\W_][^\\s|{_BY_CHARACTER}{_BY_LENGTH}]*")


def plain(markdown: str) -> str:
    """One line of Markdown as it is shown."""
    return " ".join(_MARKUP.sub(_shown, markdown).split())


def without_addresses(markdown: str) -> str:
    """The text without its links' addresses, whose words are not the author's."""
    return _LINK_END.sub("]", markdown)


def count_words(markdown: str) -> int:
    """Marks such as `#`, `-` and `|` are not words, and neither are addresses."""
    return _WORD.subn("", without_addresses(markdown))[1]


def anchors_in(markdown: str, base_url: str | None, deadline: Deadline) -> Iterator[Anchor]:
    """The links that lead to a web address."""
    for match in _LINK.finditer(markdown):
        deadline.check()
        with suppress(ValueError):
            url = urljoin(base_url or "", _address(match))
            if url.startswith(("http://", "https://")) and not match["image"]:
                yield Anchor(url, plain(match["label"] or ""))


def links_within(markdown: str, links: tuple[str, ...], base_url: str) -> tuple[str, ...]:
    """Those of a page's links that a piece of its Markdown holds."""
    if not links:
        return ()
    written = {unquote(anchor.url) for anchor in anchors_in(markdown, base_url, Deadline(float("inf")))}
    return tuple(link for link in links if unquote(link) in written)


def _address(match: re.Match[str]) -> str:
    return _ESCAPE.sub(r"\1", match["address"] or match["bare"] or match["defined"] or "").strip("<>")


def _shown(match: re.Match[str]) -> str:
    escaped, code, label = match.group(1, 2, 3)
    return escaped or code or (_MARKUP.sub(_shown, label) if label else "")
