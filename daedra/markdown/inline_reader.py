"""Reading Markdown's inline markup: the text that it shows, its words, and the addresses that it links to."""

from __future__ import annotations

import html
import re
import string
from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from ..models.source import Anchor
from ..runtime.deadline import Deadline
from .escaping import is_punctuation

# Every repetition is bounded, or stops at the character that starts a match. That keeps each search linear.
# Code in a label may hold brackets, as `round(x[, n])` does. No two alternatives fit the same text.
_CODE_IN_LABEL = r"`[^`\n]{1,300}`|``(?:[^`\n]|`(?!`)){1,300}``"
# The usual label and address each have a simple alternative of their own, which is several times as fast.
_LABEL = rf"[^\[\]\\`]{{0,1000}}(?=\])|(?:[^\[\]\\`]|\\.|{_CODE_IN_LABEL}|(?!{_CODE_IN_LABEL})`){{0,1000}}"
_ADDRESS = r"<[^<>\n]*>|[^\s()\\]{0,8000}(?=\))|(?:[^\s()\\]|\\.|\([^\s()]*\)){0,8000}"
_TITLE = r""" {1,8}(?:"[^"\n]*"|'[^'\n]*'|\([^()\n]*\))"""
_DESTINATION = rf"\]\((?P<address>{_ADDRESS})(?:{_TITLE})?\)"
_CODE_SPAN = r"`(?<!``)(?P<ticks>`*)(?!`)(?P<code>.{1,1000}?)`(?<!``)(?P=ticks)(?!`)"
_ESCAPE_OR_ENTITY = re.compile(r"\\[!-/:-@\[-`{-~]|&#?\w{1,32};")

_LINK_END = re.compile(_DESTINATION)
# Code and escaped backticks are matched only so that the search passes over them.
_LINK = re.compile(
    rf"\\[\\`]|{_CODE_SPAN}"
    rf"|(?:(?P<image>!)?\[(?P<label>{_LABEL}))?{_DESTINATION}"
    r"|<(?P<autolink>https?://[^\s<>]+)>"
    r"|^ {0,3}\[(?!\^)[^\[\]\n]+\]: +<?(?P<definition>[^\s<>]+)",
    re.M,
)
# Only links with a label. Each alternative starts with a fixed character, which lets the search skip all others.
_WHOLE_LINK = re.compile(rf"\\[\\`]|{_CODE_SPAN}|\[(?P<image>(?<=!\[))?(?P<label>{_LABEL}){_DESTINATION}")
_MARKUP = re.compile(
    rf"(?P<escape>{_ESCAPE_OR_ENTITY.pattern})|{_CODE_SPAN}"
    rf"|(?P<link_start>!?\[)|(?P<link_end>{_DESTINATION}|\])"
    r"|<(?P<autolink>(?:https?|ftp|mailto):[^\s<>]+)>"
    r"|(?P<emphasis>\*+|_+|~~+)"
    # Other tags are kept, since in a heading they are mostly type parameters, as in List<T>.
    r"|(?P<hidden></?(?:a|img|span|su[bp]|br|code|em|strong|small|kbd)\b[^<>]*>|<!--[^<>]*-->|\{#[\w-]+\})"
)
_FIRST_CHARACTER_OF_MARKUP = re.compile(r"[\\&`\[<*_~{]")

# Chinese and Japanese count by the character, as word processors do; Thai and its neighbours by about five letters.
_BY_CHARACTER = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_BY_LENGTH = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(f"[{_BY_CHARACTER}]|[{_BY_LENGTH}]{{1,5}}|[^\\W_][^\\s|{_BY_CHARACTER}{_BY_LENGTH}]*")
_ASCII = bytes(range(128))
_ASCII_SIGNS = string.punctuation.encode()
_UNSPACED_SCRIPT = re.compile(f"[{_BY_CHARACTER}{_BY_LENGTH}]")


class WrittenLink(NamedTuple):
    """Where a whole link stands in a text, and its label as Markdown."""

    start: int
    end: int
    label: str


# A long text is counted in pieces that end at white space, so that the deadline is checked between them.
_PIECE = re.compile(r".{1,200000}\S{0,10000}", re.S)


def plain(markdown: str) -> str:
    """One line of Markdown as it is shown."""
    shown = _without_markup(markdown) if _FIRST_CHARACTER_OF_MARKUP.search(markdown) else markdown
    return " ".join(shown.split())


def without_addresses(markdown: str) -> str:
    """The text without its links' addresses, whose words are not the author's."""
    return _LINK_END.sub("]", markdown)


def written_links(markdown: str, start: int, end: int) -> Iterator[WrittenLink]:
    """The links between two indexes. For a text that may hold fenced code, use `Layout.written_links`."""
    if markdown.find("](", start, end) < 0:
        return
    for match in _WHOLE_LINK.finditer(markdown, start, end):
        if match["label"] is not None and match["image"] is None:
            yield WrittenLink(match.start(), match.end(), match["label"])


def link_markup(markdown: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The starts and ends of all that is not the label in the links and images between two indexes."""
    if markdown.find("](", start, end) < 0:
        return
    for match in _WHOLE_LINK.finditer(markdown, start, end):
        if match["label"] is not None:
            yield match.start() - (match["image"] is not None), match.start("label")
            yield match.end("label"), match.end()


def address_of(markdown: str, link: WrittenLink) -> str:
    """Where a link of this text leads, as it is written."""
    destination = markdown[link.start + len(link.label) + len("[](") : link.end - len(")")]
    return destination.partition(" ")[0].strip("<>")


def rewrite_addresses(markdown: str, rewrite: Callable[[str, bool], str | None]) -> str:
    """Each address replaced by `rewrite(address, is_image)`. For None, only the label is kept."""

    def rewritten(match: re.Match[str]) -> str:
        group = "address" if match["address"] else "definition"
        if not match[group]:
            return match[0]
        address = rewrite(match[group].strip("<>"), bool(match["image"]))
        if address is None:
            return match["label"] or ""
        before, after = markdown[match.start() : match.start(group)], markdown[match.end(group) : match.end()]
        return before + address.replace(" ", "%20") + after

    return _LINK.sub(rewritten, markdown)


def count_words(markdown: str, deadline: Deadline | None = None) -> int:
    """Marks such as `#`, `-` and `|` are not words, and neither are addresses."""
    count = 0
    for piece in _PIECE.finditer(markdown):
        if deadline:
            deadline.check()
        text = without_addresses(piece[0])
        encoded = text.replace("|", " ").encode(errors="replace")
        if _UNSPACED_SCRIPT.search(encoded.translate(None, _ASCII).decode()):
            count += _WORD.subn("", text)[1]
        else:
            # This gives the same count, and is quicker because only the few tokens with other signs are searched.
            tokens = encoded.translate(None, _ASCII_SIGNS).decode().split()
            count += len(tokens) - list(map(_WORD.search, filterfalse(str.isalnum, tokens))).count(None)
    return count


def anchors_in(markdown: str, base_url: str | None, deadline: Deadline) -> Iterator[Anchor]:
    """The links to web addresses. For a text that may hold fenced code, use `Layout.anchors`."""
    for match in _LINK.finditer(markdown):
        deadline.check()
        address = match["address"] or match["autolink"] or match["definition"]
        if not address or match["image"]:
            continue
        try:
            url = urljoin(base_url or "", _unescaped(address).strip("<>"))
        except ValueError:
            continue
        if url.startswith(("http://", "https://")):
            yield Anchor(url, plain(match["label"] or ""))


def links_within(markdown: str, links: tuple[str, ...], base_url: str) -> tuple[str, ...]:
    """Those of a page's links that a piece of its Markdown holds."""
    if not links:
        return ()
    written = {unquote(anchor.url) for anchor in anchors_in(markdown, base_url, Deadline(float("inf")))}
    return tuple(link for link in links if unquote(link) in written)


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        written = match[0]
        if written.startswith("\\"):
            return written[1]
        # html.unescape would also decode the start of an unknown name, and turn "&copyright;" into "©right;".
        decoded = html.unescape(written)
        return written if len(decoded) > 2 else decoded

    return _ESCAPE_OR_ENTITY.sub(character, text)


def _without_markup(markdown: str) -> str:
    pieces: list[str] = []
    # An opening mark is text until its partner is found. These are the indexes in `pieces` of those that wait for one.
    open_brackets: list[int] = []
    open_emphasis: dict[str, list[int]] = {"*": [], "_": [], "~": []}
    position = 0
    for match in _MARKUP.finditer(markdown):
        pieces.append(markdown[position : match.start()])
        position = match.end()
        if match["emphasis"]:
            _add_emphasis(match, pieces, open_emphasis[match[0][0]])
        elif match["link_start"]:
            open_brackets.append(len(pieces))
            pieces.append(match[0])
        elif match["link_end"]:
            opening = open_brackets.pop() if open_brackets else None
            if opening is not None and match["address"] is not None:
                pieces[opening] = ""
            else:
                pieces.append(match[0])
        else:
            pieces.append(_shown(match))
    return "".join(pieces) + markdown[position:]


def _shown(match: re.Match[str]) -> str:
    if match["escape"]:
        return _unescaped(match[0])
    code = match["code"] or ""
    if code.startswith(" ") and code.endswith(" ") and code.strip():
        return code[1:-1]
    return code or match["autolink"] or ""


def _add_emphasis(match: re.Match[str], pieces: list[str], openers: list[int]) -> None:
    """Cancel a run of `*`, `_` or `~` against the runs that it closes, and add what is left of it to `pieces`."""
    marks = match[0]
    before = match.string[match.start() - 1] if match.start() else " "
    after = match.string[match.end() : match.end() + 1] or " "
    if _can_delimit(marks, inside=before, outside=after):
        while marks and openers:
            opener = pieces[openers[-1]]
            paired = min(len(marks), len(opener))
            marks = marks[paired:]
            pieces[openers[-1]] = opener[paired:]
            if paired == len(opener):
                openers.pop()
    if marks and _can_delimit(marks, inside=after, outside=before):
        openers.append(len(pieces))
    pieces.append(marks)


def _can_delimit(marks: str, *, inside: str, outside: str) -> bool:
    """CommonMark's flanking rule, given the characters next to the marks inside and outside the emphasis."""
    if inside.isspace():
        return False
    if marks.startswith("_") or is_punctuation(inside):
        return outside.isspace() or is_punctuation(outside)
    return True
