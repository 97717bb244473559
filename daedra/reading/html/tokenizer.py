"""html.parser with its scanning loop replaced.

The stock loop ends comments and raw text differently from one patch release to the next, and older ones take
quadratic time on unterminated markup. This one follows the HTML standard, and is several times faster.
"""

from __future__ import annotations

import re
from html import unescape
from html.entities import html5 as ENTITIES
from html.parser import HTMLParser

from ...deadline import Deadline

Attributes = list[tuple[str, "str | None"]]

# Once a branch has begun it cannot fail, since the end of the input ends it too. So nothing is scanned twice.
_MARKUP = re.compile(
    r"""<(?:
        (/?)([a-zA-Z][^\s/>]*)([^>=]*(?:=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*)[^>=]*)*)(>?)
      | !--(?:-?>|.*?(?:--!?>|\Z))
      | [!?/][^>]*>?
    )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""", re.ASCII)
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
    """Calls the usual `handle_*` methods for tags and text, once `close()` has been called."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__()
        self._deadline = deadline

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
        known: dict[str, Attributes] = {"": []}
        while position < len(text):
            self._deadline.check()
            position = self._scan(text, position, known)

    def _scan(self, text: str, position: int, known: dict[str, Attributes]) -> int:
        """Handle a batch of tokens and return where it ends. `known` spares parsing the same attributes again."""
        search, handle_data = _MARKUP.search, self.handle_data
        for _ in range(_TOKENS_PER_CHECK):
            match = search(text, position)
            start, after = match.span() if match else (len(text), len(text))
            if start > position:
                data = text[position:start]
                handle_data(_unescape(data) if "&" in data else data)
            if match is None:
                return after
            position = after
            closing, tag, source, complete = match.groups()
            if not complete:
                if text.startswith(_CDATA_START, start) and self.in_foreign_content():
                    position = self._read_cdata(text, start + len(_CDATA_START))
                continue
            tag = tag.lower()
            if closing:
                self.handle_endtag(tag)
                continue
            attributes = known.get(source)
            if attributes is None:
                attributes = known[source] = _attributes(source)
            if source[-1:] == "/":
                self.handle_startendtag(tag, attributes)
                continue
            self.handle_starttag(tag, attributes)
            if tag in _RAW_TEXT_END:
                position = self._read_raw_text(tag, text, position)
        return position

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


def _attributes(source: str) -> Attributes:
    """Last first, so that in a dict the first of two with one name wins."""
    found: Attributes = [
        (name.lower(), double or single or bare) for name, double, single, bare in _ATTRIBUTE.findall(source)
    ]
    if "&" in source:
        found = [(name, _REFERENCE.sub(_attribute_reference, value or "")) for name, value in found]
    found.reverse()
    return found


def _attribute_reference(match: re.Match[str]) -> str:
    """In an attribute `?a=1&copy=2` is a query string, not a copyright sign."""
    name, ending = match.groups()
    return ENTITIES.get(name + ending, match.group()) if name else _unescape(match.group())


def _unescape(text: str) -> str:
    try:
        return unescape(text)
    except ValueError:  # int() refuses thousands of digits; eight are already past the last code point
        return unescape(_LONG_NUMBER.sub(r"&#\1", text))
