"""html.parser with its scanning loop replaced.

The stock loop ends comments and raw text differently from one patch release to the next, and older ones take
quadratic time on unterminated markup. This one follows the HTML standard, and is several times faster.
"""

from __future__ import annotations

import re
from html import unescape
from html.entities import html5 as ENTITIES
from html.parser import HTMLParser
from itertools import islice

from ...models.deadline import Deadline

# A token and the text after it; an element that holds only text is one token. Once a branch has begun it cannot fail,
# since the end of the input ends it too, so nothing is scanned twice. Repeats are bounded, as each costs memory.
_TOKEN = re.compile(
    r"""(?:<(?:
        /([a-zA-Z][^\s/>]*)[^>]*>?
      | ([a-zA-Z][^\s/>]*)
        ((?=>)|[^>=]*(?:="[^"]*"[^>=]*|=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*)[^>=]*){0,4096}[^>]*)
        (>?)([^<]*)(</\2>|)
      | !--(?:-?>|.*?(?:--!?>|\Z))
      | [!?/][^>]*>?
    )|(?=.))
    ([^<]*(?:(?=<[a-zA-Z!?/])|(?:<(?![a-zA-Z!?/])[^<]*){0,256}))""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*["']?((?<=")[^"]*|(?<=')[^']*|\S*)["']?)?""", re.ASCII)
_PLAIN_NAME = re.compile(r"\s*([a-z][a-z0-9_:-]*)=", re.ASCII)
_PLAIN_ENDS = frozenset({"", " ", "/", " /"})
_REFERENCE = re.compile(r"&(?:#\w+;?|([a-zA-Z0-9]+)([;=]?))", re.ASCII)
_LONG_NUMBER = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_ESCAPABLE_RAW_TEXT = frozenset({"title", "textarea"})
_RAW_TEXT_END = {
    tag: re.compile(rf"</{tag}(?=[\s/>])", re.ASCII | re.IGNORECASE)
    for tag in ("script", "style", "xmp", "iframe", "noembed", "noframes", *_ESCAPABLE_RAW_TEXT)
}
_SCRIPT_MARK = re.compile(r"<(?:!(?=--)|/?script(?=[\s/>]))|-->", re.ASCII | re.IGNORECASE)
_CDATA_START = "<![CDATA["
_TOKENS_PER_CHECK = 2048


class Tokenizer(HTMLParser):
    """Hands tags and text to a subclass, once `close()` has been called."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__()
        self._deadline = deadline
        # Pages repeat their attributes a great deal.
        self._known: dict[str, dict[str, str]] = {"": {}}
        self._names = _PlainNames()

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def leaf_element(self, tag: str, attributes: dict[str, str], text: str) -> None:
        """A start tag, a text that may be empty, and the end tag."""
        raise NotImplementedError

    def empty_element(self, tag: str, attributes: dict[str, str]) -> None:
        """A start tag that ends in a slash."""
        raise NotImplementedError

    def in_foreign_content(self) -> bool:
        """Whether the next token lies in SVG or MathML, which have CDATA sections."""
        raise NotImplementedError

    def goahead(self, end: bool) -> None:
        if not end:
            return
        text, self.rawdata = self.rawdata.replace("\0", ""), ""
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        position = 0
        while position < len(text):
            self._deadline.check()
            position = self._scan(text, position)

    def _scan(self, text: str, position: int) -> int:
        """Handle tokens up to the end of a batch or of some raw text, and return that position."""
        start_element, handle_endtag, handle_data = self.start_element, self.handle_endtag, self.handle_data
        leaf_element, known = self.leaf_element, self._known
        for match in islice(_TOKEN.finditer(text, position), _TOKENS_PER_CHECK):
            ended, tag, source, complete, inside, is_leaf, data = match.groups()
            if ended:
                handle_endtag(ended.lower())
            elif complete:
                tag = tag.lower()
                attributes = known.get(source)
                if attributes is None:
                    attributes = known[source] = _attributes(source, self._names)
                if tag in _RAW_TEXT_END and not source.endswith("/"):
                    start_element(tag, attributes)
                    return self._read_raw_text(tag, text, match.end(4))
                if "&" in inside:
                    inside = _unescape(inside)
                if is_leaf:
                    leaf_element(tag, attributes, inside)
                else:
                    (self.empty_element if source[-1:] == "/" else start_element)(tag, attributes)
                    data = inside + _unescape(data) if data else inside
                    if data:
                        handle_data(data)
                    continue
            elif text.startswith(_CDATA_START, match.start()) and self.in_foreign_content():
                return self._read_cdata(text, match.start() + len(_CDATA_START))
            if data:
                handle_data(_unescape(data) if "&" in data else data)
        return match.end()

    def _read_cdata(self, text: str, start: int) -> int:
        end = text.find("]]>", start)
        end = len(text) if end < 0 else end
        self.handle_data(text[start:end])
        return end + len("]]>")

    def _read_raw_text(self, tag: str, text: str, start: int) -> int:
        match = _RAW_TEXT_END[tag].search(text, start)
        end = match.start() if match else len(text)
        if tag == "script" and text.find("<!--", start, end) >= 0:
            end = _script_end(text, start)
        if end > start:
            self.handle_data(_unescape(text[start:end]) if tag in _ESCAPABLE_RAW_TEXT else text[start:end])
        return end


def _script_end(text: str, start: int) -> int:
    """Inside `<!--`, a script may write a whole script element without ending itself."""
    commented = nested = False
    for match in _SCRIPT_MARK.finditer(text, start):
        mark = match.group().lower()
        if mark == "<!":
            commented = True
        elif mark == "-->":
            commented = nested = False
        elif mark == "<script":
            nested = commented
        elif nested:
            nested = False
        else:
            return match.start()
    return len(text)


class _PlainNames(dict[str, str]):
    """From the text before a quoted value to its name: ` class=` gives `class`, and anything unusual gives ""."""

    def __missing__(self, text: str) -> str:
        match = _PLAIN_NAME.fullmatch(text)
        name = self[text] = match[1] if match else ""
        return name


def _attributes(source: str, names: _PlainNames) -> dict[str, str]:
    # Most tags have only name="value" pairs, which splitting finds in a fraction of the time.
    parts = source.split('"')
    found = {}
    for index in range(1, len(parts), 2):
        found[names[parts[index - 1]]] = parts[index]
    if "" in found or 2 * len(found) + 1 != len(parts) or parts[-1] not in _PLAIN_ENDS:
        found = {}
        for name, value in _ATTRIBUTE.findall(source):
            found.setdefault(name.lower(), value)
    if "&" in source:
        for name, value in found.items():
            if "&" in value:
                found[name] = _unescape_attribute(value)
    return found


def _unescape_attribute(value: str) -> str:
    # Query strings and JSON have only these two, often by the thousand.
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
