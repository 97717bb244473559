"""The places where a page states facts about itself: JSON-LD, and elements marked by their class."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from ..tree.document import NEVER_TEXT, Document, json_text, squeeze, types_of
from ..tree.node import HEADINGS, Node, word_set

MAX_VALUE_LENGTH = 500
# Reviews and comments have authors and dates too, but not the page's.
_CREATIVE_WORK = re.compile(r"article|posting|page|recipe|report|howto|question|book|course")
_OTHER_CONTENT = re.compile(
    r"(?<![a-z])(?:comments?(?![-_](?:open|closed))|kommentare?|related|teasers?|recommend\w*|popular|recent|reviews"
    r"|biblio(?:graphy|entry))(?![a-z])",
    re.IGNORECASE,
)
# These bound the cost on a page with very many marked elements, or very large ones.
_MAX_MARKED_ELEMENTS = 60
_MAX_NODES = 60
_MAX_ANCESTORS = 11
_MAX_HEADINGS = 3
_MAX_TEXTS = 300
_MAX_LABEL_LENGTH = 30
# A byline stands within this many pieces of text from the heading.
_TEXTS_BEFORE_HEADING = 3
_TEXTS_AFTER_HEADING = 12
_NEVER_A_BYLINE = NEVER_TEXT | {"nav", "aside", "pre", "code", "button"}
_NOT_THE_PAGES_TEXT = _NEVER_A_BYLINE | {"figcaption"}
_MARK_ATTRIBUTES = ("class", "id", "itemprop", "rel")
# The id of one of these is a target for links, and is made of its words, as in `<h2 id="mapping-authors">`.
_LINK_TARGETS = HEADINGS | word_set("a dt section")
_PARAGRAPHS = word_set("dd li p")
_MAX_LINE_LENGTH = 120
# 19xx, 20xx or the end of 31.12.99. A pattern that starts with a digit in every case is searched much faster.
_YEAR_DIGITS = re.compile(r"\d(?:(?<=1)9\d\d|(?<=2)0\d\d|\.\d\d\.\d\d)")


def first(candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, (squeeze(text)[:MAX_VALUE_LENGTH] for text in candidates if text)), None)


def creative_works(document: Document) -> list[dict[str, Any]]:
    return [item for item in document.json_ld if _CREATIVE_WORK.search(types_of(item))]


def name_of(value: Any) -> str:
    """JSON-LD gives a text as itself, or as an object with a name."""
    return unescape(json_text(value.get("name") if isinstance(value, dict) else value)[:MAX_VALUE_LENGTH])


def marks_of(node: Node) -> str:
    attrs = node.attrs
    return f"{attrs.get('class', '')} {attrs.get('id', '')} {attrs.get('itemprop', '')} {attrs.get('rel', '')}".lower()


def marked_elements(document: Document, pattern: re.Pattern[str], tag: str) -> Iterator[Node]:
    """In the page's order, the elements with this tag or with marks that match, outside comments and teasers."""
    marked = set(document.all(tag))
    for name in _MARK_ATTRIBUTES:
        for value, nodes in document.by_value(name).items():
            if pattern.search(value):
                marked.update(node for node in nodes if name != "id" or node.tag not in _LINK_TARGETS)
    marked.discard(document.body)
    # The walk gives the order and leaves out menus. It ends with the last marked element.
    in_order = filter(marked.__contains__, document.body.walk(_NEVER_A_BYLINE))
    for node in islice(in_order, min(len(marked), _MAX_MARKED_ELEMENTS)):
        if isinstance(node, Node) and not _is_in_other_content(node):
            yield node


def line_of_text(node: Node) -> str:
    """The element's text with a space between its pieces, or "" if it is too large to be a byline or a heading."""
    items = list(islice(node.walk(NEVER_TEXT), _MAX_NODES + 1))
    text = squeeze(" ".join(item[: MAX_VALUE_LENGTH * 4] for item in items if isinstance(item, str)))
    return text if len(items) <= _MAX_NODES and len(text) <= MAX_VALUE_LENGTH else ""


class ShortText(NamedTuple):
    text: str
    #: The few words before it, if any.
    label: str
    is_near_heading: bool
    #: Whether it is only a part of a longer paragraph.
    is_in_prose: bool


def short_texts_with_digits(document: Document, *, stop_after_headings: bool = False) -> list[ShortText]:
    """The short pieces of text that may hold a date, and whether each stands by a main heading."""
    heading_count = min(len(document.all("h1")), _MAX_HEADINGS)
    found: list[tuple[int, str, str, bool]] = []
    headings: list[int] = []
    position = 0
    previous, element = "", document.body
    for item in document.body.walk(_NOT_THE_PAGES_TEXT):
        if not isinstance(item, str):
            element = item
            if item.tag == "h1" and len(headings) < _MAX_HEADINGS:
                headings.append(position)
        elif not item.isspace():
            position += 1
            has_all_headings = stop_after_headings and len(headings) == heading_count
            if has_all_headings and position > max(headings, default=0) + _TEXTS_AFTER_HEADING:
                break
            if len(item) < MAX_VALUE_LENGTH and _YEAR_DIGITS.search(item) and len(found) < _MAX_TEXTS:
                # A label such as "Updated:" often has an element of its own.
                label = previous.strip()
                is_label = len(label) <= _MAX_LABEL_LENGTH and not _YEAR_DIGITS.search(label)
                found.append((position, squeeze(item), label if is_label else "", _is_in_prose(item, element)))
            previous = item
    return [
        ShortText(
            text,
            label,
            any(-_TEXTS_BEFORE_HEADING <= place - each <= _TEXTS_AFTER_HEADING for each in headings),
            in_prose,
        )
        for place, text, label, in_prose in found
    ]


def _is_in_prose(text: str, last_opened: Node) -> bool:
    around = [last_opened, *last_opened.ancestors(_MAX_ANCESTORS)]
    around = list(dropwhile(lambda node: text not in node.children[:_MAX_NODES], around))
    paragraph = next((node for node in around[:3] if node.tag in _PARAGRAPHS), None)
    return paragraph is not None and not 0 < len(line_of_text(paragraph)) <= _MAX_LINE_LENGTH


def _is_in_other_content(node: Node) -> bool:
    for each in (node, *node.ancestors(_MAX_ANCESTORS)):
        if each.tag in ("body", "main"):
            break
        if _OTHER_CONTENT.search(marks_of(each)):
            return True
    return False
