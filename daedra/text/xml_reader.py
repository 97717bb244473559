"""The XML reader for feeds, sitemaps and search replies. Office files have their own.

It forgives the mistakes that such files are known for: bare ampersands, HTML's named characters, control characters and
undeclared prefixes. It never expands an entity, because the parser is given the text from the root element on, and so
never sees a declaration.

ElementTree's own parser would expand entities and refuse those mistakes, and feeds must work without lxml.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from html.entities import html5
from itertools import chain
from typing import NamedTuple, Protocol
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

MAX_DEPTH = 200
#: A stream with this many characters between two tags is refused, so that its memory stays bounded.
MAX_STREAMED_TEXT = 1_000_000
#: The parser holds a whole tag at once, in up to 20 times its size.
MAX_TAG_LENGTH = 4_000_000
# The deadline is checked between chunks of this many characters.
_CHUNK_LENGTH = 1_000_000

_PROLOG_PART_OR_ROOT = re.compile(
    r"""<!--.*?(?:-->|\Z)                          # a comment
    |<\?.*?(?:\?>|\Z)                              # the XML declaration, or a processing instruction
    |<!(?:[^"'<>]+|"[^"]*"|'[^']*'){0,1000}        # a declaration, whose quoted values may hold markup
    |(?P<root><[^\W\d])""",
    re.DOTALL | re.VERBOSE,
)
_CDATA_START, _CDATA_END = "<![CDATA[", "]]>"
_CDATA_OR_AMPERSAND = re.compile(
    r"""<!\[CDATA\[.*?(?:\]\]>|\Z)
    |&(?!(?:amp|lt|gt|quot|apos);)                 # XML's own five entities need no repair
    (?:\#(?P<decimal>[0-9]{1,7});|\#x(?P<hex>[0-9a-fA-F]{1,6});|(?P<name>\w{1,32};))?""",
    re.DOTALL | re.VERBOSE,
)
# The beginning of a reference or of a CDATA marker, at the very end of a chunk.
_SPLIT_TOKEN = re.compile(r"(?:&#?\w{0,32}|<[!\[CDAT]{0,7}|\]{1,2})\Z")
_LONGEST_SPLIT_TOKEN = 34
_FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class XmlError(ValueError):
    """The document could not be read to its end. The message completes "The document is ...", as "truncated" does."""


class XmlTree(NamedTuple):
    #: None if not even the root could be read. Tags keep their prefix, unless it is the root's own.
    root: Element | None
    #: Why the tree is incomplete, if it is.
    error: XmlError | None
    #: The elements that were still open at the error.
    unclosed: list[Element]


class XmlText(NamedTuple):
    #: The tags from the root down to the element, without their prefixes.
    path: tuple[str, ...]
    text: str


def read_tree(text: str, check_deadline: Callable[[], None] = lambda: None) -> XmlTree:
    """As much of the document as can be read. `check_deadline` is called now and then, and may raise to stop."""
    text = _from_root(text)
    chunks = (text[start : start + _CHUNK_LENGTH] for start in range(0, len(text), _CHUNK_LENGTH))
    handler = _TreeHandler()
    parser = _XmlParser(handler)
    try:
        for chunk in _repaired(chunks):
            check_deadline()
            parser.feed(chunk)
        parser.close()
    except XmlError as error:
        return XmlTree(handler.root, error, handler.unclosed)
    return XmlTree(handler.root, None, [])


def drop_prefixes(root: Element) -> None:
    """Rename each element of the tree, such as `v:shape` to `shape`."""
    for element in root.iter():
        element.tag = element.tag.rpartition(":")[2]


def stream_texts(chunks: Iterable[str], check_deadline: Callable[[], None]) -> Iterator[XmlText]:
    """The text of each element that has text and no children, in constant memory.

    The root must start in the first chunk. Raises XmlError after yielding all that came before the error.
    """
    remaining = iter(chunks)
    first = _from_root(next(remaining, ""))
    if not first:
        raise XmlError("truncated")
    handler = _TextHandler()
    parser = _XmlParser(handler)
    try:
        for chunk in _repaired(chain([first], remaining)):
            check_deadline()
            handler.length_since_tag += len(chunk)
            parser.feed(chunk)
            yield from handler.texts
            handler.texts.clear()
            if parser.root_closed:
                return
            if handler.length_since_tag > MAX_STREAMED_TEXT:
                raise XmlError(f"damaged (more than {MAX_STREAMED_TEXT:,} characters without a tag)")
        parser.close()
    except XmlError:
        yield from handler.texts
        raise
    yield from handler.texts


def _from_root(text: str) -> str:
    """The text without its prolog; empty if it has no element."""
    for match in _PROLOG_PART_OR_ROOT.finditer(text):
        if match["root"]:
            return text[match.start() :]
    return ""


def _repaired(chunks: Iterable[str]) -> Iterator[str]:
    """The same text without forbidden characters, and with every ampersand outside CDATA made valid."""
    inside_cdata = False
    for chunk in _with_whole_tokens(_FORBIDDEN_CHARACTER.sub("", chunk) for chunk in chunks):
        # Repeating the start marker lets the pattern recognise a section that began in an earlier chunk.
        marker = _CDATA_START if inside_cdata else ""
        text = marker + chunk
        inside_cdata = text.rfind(_CDATA_START) > text.rfind(_CDATA_END)
        yield _CDATA_OR_AMPERSAND.sub(_valid_reference, text).removeprefix(marker)


def _with_whole_tokens(chunks: Iterable[str]) -> Iterator[str]:
    """The same text, cut so that no reference or CDATA marker is split between two chunks."""
    held_back = ""
    for chunk in chunks:
        text = held_back + chunk
        token = _SPLIT_TOKEN.search(text, max(len(text) - _LONGEST_SPLIT_TOKEN, 0))
        end = token.start() if token else len(text)
        held_back = text[end:]
        yield text[:end]
    yield held_back


def _valid_reference(match: re.Match[str]) -> str:
    written = match[0]
    if written.startswith(_CDATA_START):
        return written
    if match["decimal"] or match["hex"]:
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        is_allowed = code <= 0x10FFFF and not _FORBIDDEN_CHARACTER.match(chr(code))
        return written if is_allowed else ""
    if match["name"] in html5:
        return "".join(f"&#{ord(character)};" for character in html5[match["name"]])
    # A bare ampersand or an unknown entity stays as it was written.
    return "&amp;" + written[1:]


class _XmlHandler(Protocol):
    def start(self, tag: str, attributes: dict[str, str]) -> None: ...
    def end(self) -> None: ...
    def data(self, text: str) -> None: ...


class _XmlParser:
    """Expat, with limits on nesting and on the length of a tag."""

    def __init__(self, handler: _XmlHandler) -> None:
        self._handler = handler
        self._depth = 0
        self._position = self._waiting = 0
        self.root_closed = False
        # Namespace processing stays off, because feeds use prefixes that they never declare.
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = handler.data

    def feed(self, text: str) -> None:
        try:
            self._expat.Parse(text, False)
        except expat.ExpatError as error:
            # Whatever follows the root, such as a server's warning, is ignored.
            if not self.root_closed:
                raise XmlError(f"damaged ({expat.ErrorString(error.code)})") from error
        # Expat 2.6 and later may give -1 while it waits for more of a long token.
        position = max(self._position, self._expat.CurrentByteIndex)
        self._position, self._waiting = position, self._waiting + len(text) if position == self._position else 0
        if self._waiting >= MAX_TAG_LENGTH and not self.root_closed:
            raise XmlError(f"damaged (a tag has more than {MAX_TAG_LENGTH:,} characters)")

    def close(self) -> None:
        # Expat 2.6 and later may put off parsing a long token until it is told that the input has ended.
        with suppress(expat.ExpatError):
            self._expat.Parse("", True)
        if not self.root_closed:
            raise XmlError("truncated")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth == MAX_DEPTH:
            raise XmlError(f"damaged (elements are nested more than {MAX_DEPTH} deep)")
        self._depth += 1
        self._handler.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self.root_closed = self._depth == 0
        self._handler.end()


class _TreeHandler:
    def __init__(self) -> None:
        self.root: Element | None = None
        self.unclosed: list[Element] = []
        self._builder = TreeBuilder()
        self._root_prefix = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.root is None:
            self._root_prefix = tag[: tag.find(":") + 1]
        self.unclosed.append(self._builder.start(tag.removeprefix(self._root_prefix), attributes))
        self.root = self.unclosed[0]

    def end(self) -> None:
        self._builder.end(self.unclosed.pop().tag)

    def data(self, text: str) -> None:
        self._builder.data(text)


class _TextHandler:
    def __init__(self) -> None:
        self.texts: list[XmlText] = []
        self.length_since_tag = 0
        self._path: list[str] = []
        self._parts: list[str] = []
        self._has_children = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag.rpartition(":")[2])
        self._parts.clear()
        self._has_children = False
        self.length_since_tag = 0

    def end(self) -> None:
        if self._parts and not self._has_children:
            self.texts.append(XmlText(tuple(self._path), "".join(self._parts)))
        self._path.pop()
        self._parts.clear()
        # From here on the parent is the current element.
        self._has_children = True
        self.length_since_tag = 0

    def data(self, text: str) -> None:
        self._parts.append(text)
