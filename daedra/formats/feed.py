"""RSS 2.0, RSS 1.0 and Atom feeds, as a list of entries."""

from __future__ import annotations

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from .. import markdown
from ..errors import ExtractionError
from ..markdown.outline import Layout
from ..models.source import Conversion, Source
from ..text.decoding import decode
from ..text.xml_reader import XmlError, read_tree
from .html.document import NEVER_TEXT, absolute, squeeze
from .html.dom import HEADINGS
from .html.parser import parse
from .html.render import render
from .text import encoding_notes

# Where each fact may stand, in any of the three formats; the first that has text counts.
_TITLE = ("title", "dc:title", "media:title")
_DATE = ("pubDate", "published", "dc:date", "issued", "updated", "atom:updated", "modified", "lastBuildDate")
_AUTHOR = ("dc:creator", "author", "itunes:author", "managingEditor")
_SUMMARY = ("description", "summary", "subtitle", "dc:description", "itunes:summary", "media:description")
_FULL_TEXT = ("content:encoded", "content")

_ENTRY_LEVEL = 2
_LOOKS_LIKE_HTML = re.compile(r"</[a-z]\w*>|<(?:br|hr|img|p|li)\b", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TAG_PREFIX = re.compile(r"(</?)\w+:")


def convert(source: Source) -> Conversion:
    decoded = decode(source.body, source.charset)
    tree = read_tree(decoded.text, source.deadline.check)
    root = tree.root
    entries = [each for each in ([] if root is None else _entries(root)) if each not in tree.unclosed]
    if root is None or (tree.error and not entries):
        raise ExtractionError(f"the feed is {tree.error}")
    channel = next(iter(root.findall("channel")), root)
    base = absolute(source.url, root.get("xml:base", "")) or _link(channel, None)
    title = _line(_first(channel, _TITLE), source)
    blocks = [
        markdown.heading(1, _linked(title, _link(channel, base))),
        _body(_first(channel, _SUMMARY), base, source),
        *(_entry(entry, base, source) for entry in entries),
    ]
    content = markdown.document(blocks)
    anchors = tuple(Layout(content, deadline=source.deadline).anchors(None, source.deadline))
    return Conversion(
        content,
        title,
        author=_author(channel) or None,
        published=_date(channel) or None,
        language=_text(_first(channel, ("language", "dc:language"))) or root.get("xml:lang"),
        encoding=decoded.encoding,
        links=tuple(dict.fromkeys(anchor.url for anchor in anchors)),
        anchors=anchors,
        notes=(*encoding_notes(decoded), *_notes(entries, tree.error, source)),
    )


def _entries(root: Element) -> list[Element]:
    return root.findall("channel/item") + root.findall("item") + root.findall("entry")


def _notes(entries: list[Element], error: XmlError | None, source: Source) -> list[str]:
    notes = [f"The feed is {error}: only the entries before that point are shown."] if error else []
    if not entries:
        notes.append("The feed has no entries.")
    if not source.options.full and any(map(_has_more_than_summary, entries)):
        notes.append("Entries are shown by their summaries; the option full gives their whole text.")
    return notes


def _has_more_than_summary(entry: Element) -> bool:
    return 0 < len(_text(_first(entry, _SUMMARY))) < len(_text(_first(entry, _FULL_TEXT)))


def _entry(entry: Element, base: str | None, source: Source) -> str:
    source.deadline.check()
    base = absolute(base, entry.get("xml:base", ""))
    link = _link(entry, base)
    facts = [markdown.escape(fact, part=True) for fact in (_date(entry), _author(entry)) if fact]
    body = _first(entry, _FULL_TEXT + _SUMMARY if source.options.full else _SUMMARY + _FULL_TEXT)
    blocks = [
        markdown.heading(_ENTRY_LEVEL, _linked(_line(_first(entry, _TITLE), source) or "Untitled", link)),
        markdown.paragraph(" · ".join(facts + _attachments(entry, base))),
        _body(body, link or base, source),
    ]
    return markdown.document(blocks)


def _first(parent: Element, names: tuple[str, ...]) -> Element | None:
    # Video feeds keep an entry's description in a group.
    grouped = [member for child in parent if child.tag == "media:group" for member in child]
    found = (child for name in names for child in (*parent, *grouped) if child.tag == name)
    return next((element for element in found if len(element) or _text(element)), None)


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def _html(element: Element) -> str | None:
    """The element's content as HTML; None if it is plain text. RSS never says which."""
    if len(element):
        inside = "".join(tostring(child, encoding="unicode", method="html") for child in element)
        return escape(element.text or "") + _TAG_PREFIX.sub(r"\1", inside)
    text, kind = _text(element), element.get("type", "")
    return text if "html" in kind or ("text" not in kind and _LOOKS_LIKE_HTML.search(text)) else None


def _plain(element: Element) -> str:
    """RSS writers often escape plain text twice."""
    text = _text(element)
    return text if "text" in element.get("type", "") else _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _line(element: Element | None, source: Source) -> str:
    if element is None:
        return ""
    html = _html(element)
    return squeeze(_plain(element) if html is None else parse(html, source.deadline).text(NEVER_TEXT))


def _body(element: Element | None, base: str | None, source: Source) -> str:
    if element is None:
        return ""
    html = _html(element)
    if html is None:
        paragraphs = _plain(element).split("\n\n")
        return markdown.document(markdown.paragraph(markdown.escape(text)) for text in paragraphs)
    root = parse(html, source.deadline)
    # An entry's own headings belong below its title.
    for node in root.elements():
        if node.tag in HEADINGS:
            node.tag = f"h{min(int(node.tag[1]) + _ENTRY_LEVEL, 6)}"
    base = absolute(base, element.get("xml:base", ""))
    return render(
        [root], base_url=base, include_images=source.options.include_images, deadline=source.deadline
    ).markdown


def _linked(text: str, url: str | None) -> str:
    return markdown.link(markdown.escape(text), url) if url and text else markdown.escape(text)


def _link(parent: Element, base: str | None) -> str | None:
    links = [link for link in parent.findall("link") if link.get("rel", "alternate") == "alternate"]
    stated = [link.get("href") or _text(link) for link in links]
    stated += [_text(guid) for guid in parent.findall("guid") if _is_permalink(guid)]
    return next((absolute(base, reference) for reference in stated if reference), None)


def _is_permalink(guid: Element) -> bool:
    return guid.get("isPermaLink") != "false" and _text(guid).startswith(("http://", "https://"))


def _attachments(entry: Element, base: str | None) -> list[str]:
    links = []
    for element in entry.findall("enclosure") + entry.findall("link[@rel='enclosure']"):
        if (reference := element.get("url") or element.get("href")) and (url := absolute(base, reference)):
            links.append(_linked(squeeze(element.get("type") or "attachment"), url))
    return links


def _author(parent: Element) -> str:
    first = _first(parent, _AUTHOR)
    authors = [] if first is None else [child for child in parent if child.tag == first.tag]
    return squeeze(", ".join(filter(None, (author.findtext("name") or _text(author) for author in authors))))


def _date(parent: Element) -> str:
    """In ISO 8601, or as written if it is in no form that feeds should use."""
    written = squeeze(_text(_first(parent, _DATE)))
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(written).isoformat()
    return written
