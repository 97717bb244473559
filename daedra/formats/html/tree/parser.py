"""Runs `html.parser` under a deadline, and passes its tags and text on to the tree builder.

Three undocumented methods are overridden, for speed and to bound a tag's length: `updatepos`, `parse_starttag` and
`parse_endtag`. They have the same arguments and results in Python 3.10 to 3.14, and a test fails if that changes.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from html import unescape
from html.entities import html5 as ENTITIES
from html.parser import HTMLParser

from ....errors import TooLargeError
from ....runtime.deadline import Deadline
from .builder import TreeBuilder
from .node import Node
from .normalize import AMPERSAND, RAW_TEXT_TAGS, SEPARATOR, normalize, restore

#: The most characters in one tag, not counting the values of its attributes. The parser cannot be interrupted inside a
#: tag, and needs about a hundred bytes of memory for each of these characters.
MAX_TAG_LENGTH = 500_000
# The deadline is checked between chunks and after every few tags. In a long chunk it is checked at every token.
_TAGS_PER_DEADLINE_CHECK = 96
_CHUNK_LENGTH = 200_000
_LONG_CHUNK_LENGTH = 400_000
# The parser can misread a tag that is cut inside a quoted value, so a chunk ends after a tag where possible.
_TAG_END = re.compile(r'">(?<![=\s]">)')
# A longer tag seldom comes twice.
_MAX_REMEMBERED_TAG_LENGTH = 300
_MAX_REMEMBERED_TAGS = 2048
_TEXT_AND_TAG = re.compile(rf"([^<]*)(<[^>]{{1,{_MAX_REMEMBERED_TAG_LENGTH}}}>)")
_TAG_START = re.compile("</?[a-zA-Z]")
_VALUE_OR_TAG_END = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*)|>|\Z""")
_REFERENCE = re.compile(r"&(?:#\w+;?|([a-zA-Z0-9]+)([;=]?))", re.ASCII)
_LONG_NUMBER = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_RAW_TEXT_TAGS = frozenset(RAW_TEXT_TAGS)
# In these, `&lt;` is not a character reference.
_LITERAL_TEXT_TAGS = _RAW_TEXT_TAGS - {"title", "textarea"}
_CDATA_START = f"{SEPARATOR}[CDATA["


def parse(text: str, deadline: Deadline) -> Node:
    """The `html` element, whose children are always `head` and `body`. Comments are dropped; scripts are kept."""
    return parse_indexed(text, deadline).root


def parse_indexed(text: str, deadline: Deadline) -> TreeBuilder:
    """The finished tree, with its elements listed by tag and by attribute in document order."""
    builder = TreeBuilder()
    _TreeParser(builder, deadline).read(normalize(text))
    return builder


#: A name, the attributes or None for an end tag, and whether the tag ends in a slash.
_Tag = tuple[str, dict[str, str] | None, bool]
#: What `html.parser` made of the latest tags, by their markup. Pages share it, since those of a site share most tags.
_known_tags: dict[str, _Tag] = {}


class _TreeParser(HTMLParser):
    """Most tags repeat an earlier one letter for letter, so `html.parser` is asked only once about each."""

    # Older releases list only `script` and `style`.
    CDATA_CONTENT_ELEMENTS = RAW_TEXT_TAGS  # type: ignore[misc]

    def __init__(self, builder: TreeBuilder, deadline: Deadline) -> None:
        # `normalize` has left no character reference for the parser to convert.
        super().__init__(convert_charrefs=False)
        self._builder = builder
        self._deadline = deadline
        self._in_long_chunk = False
        self._in_cdata_section = False
        self._tag_count = 0
        self._parsed = 0
        # What `html.parser` has just reported, if anything.
        self._reported_tag: _Tag | None = None

    def read(self, html: str) -> None:
        """Feed the whole page. `close()` is not called: in older releases it is quadratic on unterminated markup."""
        fed = parsed = 0
        while fed < len(html):
            self._deadline.check()
            end = _chunk_end(html, fed, parsed)
            self._in_long_chunk = end - fed > _LONG_CHUNK_LENGTH
            self.feed(html[fed:end])
            fed, parsed = end, self._parsed
        # The standard drops an unterminated tag or comment, and keeps the text of an unterminated script or title.
        rest = html[parsed:]
        if rest in ("<", "</") or (rest and self._builder.current_tag in RAW_TEXT_TAGS):
            self.handle_data(rest)

    def updatepos(self, i: int, j: int) -> int:
        """The parser reports here each stretch that it has read, which tells `read` where an unfinished token starts.

        No documented method tells that. The original only counts lines for `getpos`, which nothing here calls.
        """
        if j > i:
            self._parsed += j - i
        return j

    def parse_starttag(self, i: int) -> int:
        return self._pass_on(i, HTMLParser.parse_starttag)

    def parse_endtag(self, i: int) -> int:
        return self._pass_on(i, HTMLParser.parse_endtag)

    def _pass_on(self, start: int, parse_tag: Callable[[HTMLParser, int], int]) -> int:
        """Pass on a tag and what follows it, up to a new tag. Returns where that ends, or -1 if it is unfinished."""
        html, known, builder = self.rawdata, _known_tags, self._builder
        end = html.find(">", start, start + _MAX_REMEMBERED_TAG_LENGTH) + 1
        markup = html[start:end]
        tag = known.get(markup)
        if tag is None:
            _check_tag_length(html, start)
            self._reported_tag = None
            end = parse_tag(self, start)
            tag = self._reported_tag
            if tag and end == start + len(markup):
                _remember(markup, tag)
        while tag:
            name, attributes, is_self_closing = tag
            if attributes is None:
                builder.end_tag(name)
            else:
                builder.start_tag(name, attributes.copy())
                if is_self_closing:
                    builder.self_close(name)
            self._tag_count += 1
            if self._in_long_chunk or self._tag_count % _TAGS_PER_DEADLINE_CHECK == 0:
                self._deadline.check()
            if name in _RAW_TEXT_TAGS or not (following := _TEXT_AND_TAG.match(html, end)):
                break
            text, markup = following.groups()
            if tag := known.get(markup):
                if text:
                    self.handle_data(text)
                end = following.end()
        return end

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._reported_tag = (tag, _attributes(attrs), False)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._reported_tag = (tag, _attributes(attrs), True)

    def handle_endtag(self, tag: str) -> None:
        self._reported_tag = (tag, None, False)

    def handle_data(self, data: str) -> None:
        if self._in_long_chunk:
            self._deadline.check()
        if AMPERSAND in data or SEPARATOR in data:
            data = restore(data)
            if self._builder.current_tag not in _LITERAL_TEXT_TAGS:
                data = _unescape(data)
        if self._in_cdata_section and "]]>" in data:
            self._in_cdata_section = False
            data = data.replace("]]>", "", 1)
        self._builder.add_text(data)

    def handle_comment(self, data: str) -> None:
        """`normalize` has made a CDATA section a comment up to its first `>`. In SVG and MathML it is text."""
        if self._in_long_chunk:
            self._deadline.check()
        if data.startswith(_CDATA_START) and self._builder.in_foreign_content():
            text = restore(data.removeprefix(_CDATA_START)) + ">"
            self._in_cdata_section = not text.endswith("]]>")
            self._builder.add_text(text.removesuffix("]]>"))


def _remember(markup: str, tag: _Tag) -> None:
    # The parser must see each tag that may switch it to or from raw text, and it takes `</scrİpt>` for one.
    if tag[0] in _RAW_TEXT_TAGS or not tag[0].isascii():
        return
    # How it reads a quote that is left open depends on what follows the tag.
    for quote in "\"'":
        if quote in markup and markup.rpartition(quote)[0].rstrip().endswith("="):
            return
    if len(_known_tags) >= _MAX_REMEMBERED_TAGS:
        _known_tags.clear()
    _known_tags[markup] = tag


def _attributes(pairs: list[tuple[str, str | None]]) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for name, value in pairs:
        if name in attributes:
            continue
        if not value:
            attributes[name] = ""
        elif AMPERSAND in value or SEPARATOR in value:
            attributes[name] = _unescape_attribute(restore(value))
        else:
            attributes[name] = value
    return attributes


def _chunk_end(html: str, fed: int, parsed: int) -> int:
    """The parser scans an unfinished token again with each chunk, so chunks grow with it to keep the cost linear.

    Newer releases also hold back a chunk that is shorter than the unfinished token, so the last is never that short.
    """
    end = fed + max(_CHUNK_LENGTH, fed - parsed)
    if tag_end := _TAG_END.search(html, end, end + _CHUNK_LENGTH):
        end = tag_end.end()
    else:
        # A cut inside text could split a character reference.
        next_tag = html.find("<", end)
        end = len(html) if next_tag < 0 else next_tag
    return len(html) if len(html) - end < end - parsed else end


def _check_tag_length(markup: str, start: int) -> None:
    if len(markup) - start <= MAX_TAG_LENGTH or not _TAG_START.match(markup, start):
        return
    length, position = 0, start
    for match in _VALUE_OR_TAG_END.finditer(markup, start):
        length += match.start() - position + 1
        position = match.end()
        if length > MAX_TAG_LENGTH:
            raise TooLargeError(f"the page has a tag of more than {MAX_TAG_LENGTH:,} characters, without its values")
        if match[0] == ">":
            return


def _unescape_attribute(value: str) -> str:
    # Query strings and JSON have only these two references, often by the thousand.
    plain = value.replace("&quot;", '"')
    if plain.count("&") == plain.count("&amp;"):
        return plain.replace("&amp;", "&")
    return _REFERENCE.sub(_attribute_reference, plain)


def _attribute_reference(match: re.Match[str]) -> str:
    """In an attribute `?a=1&copy=2` is a query string, not a copyright sign."""
    name, ending = match.groups()
    return ENTITIES.get(name + ending, match.group()) if name else _unescape(match.group())


def _unescape(text: str) -> str:
    try:
        return unescape(text)
    except ValueError:  # int() refuses thousands of digits; eight are already past the last code point
        return unescape(_LONG_NUMBER.sub(r"&#\1", text))
