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
from ..text.xml_reader import XmlError, XmlTree, read_tree
from .html.render.renderer import render
from .html.tree.document import NEVER_TEXT, absolute, squeeze
from .html.tree.node import HEADINGS
from .html.tree.parser import parse
from .text import encoding_notes

# The tags that may hold each field, across the three formats. The first one that has content is used.
_TITLE_TAGS = ("title", "dc:title", "media:title")
_DATE_TAGS = ("pubDate", "published", "dc:date", "issued", "updated", "atom:updated", "modified", "lastBuildDate")
_AUTHOR_TAGS = ("dc:creator", "author", "itunes:author", "managingEditor")
_SUMMARY_TAGS = ("description", "summary", "subtitle", "dc:description", "itunes:summary", "media:description")
_FULL_TEXT_TAGS = ("content:encoded", "content")

_ENTRY_HEADING_LEVEL = 2
_LOOKS_LIKE_HTML = re.compile(r"</[a-z]\w*>|<(?:br|hr|img|p|li)\b", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TAG_PREFIX = re.compile(r"(</?)\w+:")


def convert(source: Source) -> Conversion:
    decoded = decode(source.body, source.charset)
    tree = read_tree(decoded.text, source.deadline.check)
    root = tree.root
    entries = _complete_entries(tree)
    if root is None or (tree.error and not entries):
        raise ExtractionError(f"the feed is {tree.error}")
    channel = root.find("channel")
    if channel is None:
        # Atom has no channel: the feed's own fields are in the root.
        channel = root
    base = absolute(source.url, root.get("xml:base", "")) or _page_url(channel, None)
    title = _as_line(_find_field(channel, _TITLE_TAGS), source)
    blocks = [
        markdown.heading(1, _markdown_link(title, _page_url(channel, base))),
        _as_markdown(_find_field(channel, _SUMMARY_TAGS), base, source),
        *(_entry(entry, base, source) for entry in entries),
    ]
    content = markdown.document(blocks)
    anchors = tuple(Layout(content, deadline=source.deadline).anchors(None, source.deadline))
    return Conversion(
        content,
        title,
        author=_author(channel) or None,
        published=_date(channel) or None,
        language=_text(_find_field(channel, ("language", "dc:language"))) or root.get("xml:lang"),
        encoding=decoded.encoding,
        links=tuple(dict.fromkeys(anchor.url for anchor in anchors)),
        anchors=anchors,
        notes=(*encoding_notes(decoded), *_notes(entries, tree.error, source)),
    )


def _complete_entries(tree: XmlTree) -> list[Element]:
    """The entries of RSS 2.0, RSS 1.0 or Atom, without one that an error cut short."""
    if tree.root is None:
        return []
    entries = tree.root.findall("channel/item") + tree.root.findall("item") + tree.root.findall("entry")
    return [entry for entry in entries if entry not in tree.unclosed]


def _notes(entries: list[Element], error: XmlError | None, source: Source) -> list[str]:
    notes = [f"The feed is {error}: only the entries before that point are shown."] if error else []
    if not entries:
        notes.append("The feed has no entries.")
    if not source.options.full and any(map(_has_more_than_summary, entries)):
        notes.append("Entries are shown by their summaries; the option full gives their whole text.")
    return notes


def _has_more_than_summary(entry: Element) -> bool:
    summary = _text(_find_field(entry, _SUMMARY_TAGS))
    full_text = _text(_find_field(entry, _FULL_TEXT_TAGS))
    return bool(summary) and len(full_text) > len(summary)


def _entry(entry: Element, base: str | None, source: Source) -> str:
    source.deadline.check()
    base = absolute(base, entry.get("xml:base", ""))
    link = _page_url(entry, base)
    details = [markdown.escape(detail, part=True) for detail in (_date(entry), _author(entry)) if detail]
    body = _find_field(
        entry, _FULL_TEXT_TAGS + _SUMMARY_TAGS if source.options.full else _SUMMARY_TAGS + _FULL_TEXT_TAGS
    )
    blocks = [
        markdown.heading(
            _ENTRY_HEADING_LEVEL, _markdown_link(_as_line(_find_field(entry, _TITLE_TAGS), source) or "Untitled", link)
        ),
        markdown.paragraph(" · ".join(details + _attachments(entry, base))),
        _as_markdown(body, link or base, source),
    ]
    return markdown.document(blocks)


def _find_field(parent: Element, names: tuple[str, ...]) -> Element | None:
    # Video feeds keep an entry's description in a group.
    grouped = [member for child in parent if child.tag == "media:group" for member in child]
    found = (child for name in names for child in (*parent, *grouped) if child.tag == name)
    return next((element for element in found if len(element) or _text(element)), None)


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def _as_html(element: Element) -> str | None:
    """The element's content as HTML; None if it is plain text."""
    if len(element):
        inside = "".join(tostring(child, encoding="unicode", method="html") for child in element)
        return escape(element.text or "") + _TAG_PREFIX.sub(r"\1", inside)
    text = _text(element)
    declared_type = element.get("type", "")
    if "html" in declared_type:
        return text
    if "text" in declared_type:
        return None
    # RSS declares no type, so the text itself must tell.
    return text if _LOOKS_LIKE_HTML.search(text) else None


def _as_plain_text(element: Element) -> str:
    """The text with its entities resolved once more, because RSS generators often escape plain text twice."""
    text = _text(element)
    return text if "text" in element.get("type", "") else _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _as_line(element: Element | None, source: Source) -> str:
    if element is None:
        return ""
    html = _as_html(element)
    return squeeze(_as_plain_text(element) if html is None else parse(html, source.deadline).text(NEVER_TEXT))


def _as_markdown(element: Element | None, base: str | None, source: Source) -> str:
    if element is None:
        return ""
    html = _as_html(element)
    if html is None:
        paragraphs = _as_plain_text(element).split("\n\n")
        return markdown.document(markdown.paragraph(markdown.escape(text)) for text in paragraphs)
    root = parse(html, source.deadline)
    # An entry's own headings belong below its title.
    for node in root.elements():
        if node.tag in HEADINGS:
            node.tag = f"h{min(int(node.tag[1]) + _ENTRY_HEADING_LEVEL, 6)}"
    base = absolute(base, element.get("xml:base", ""))
    return render(
        [root], base_url=base, include_images=source.options.include_images, deadline=source.deadline
    ).markdown


def _markdown_link(text: str, url: str | None) -> str:
    return markdown.link(markdown.escape(text), url) if url and text else markdown.escape(text)


def _page_url(parent: Element, base: str | None) -> str | None:
    links = [link for link in parent.findall("link") if link.get("rel", "alternate") == "alternate"]
    references = [link.get("href") or _text(link) for link in links]
    references += [_text(guid) for guid in parent.findall("guid") if _is_permalink(guid)]
    return next((absolute(base, reference) for reference in references if reference), None)


def _is_permalink(guid: Element) -> bool:
    return guid.get("isPermaLink") != "false" and _text(guid).startswith(("http://", "https://"))


def _attachments(entry: Element, base: str | None) -> list[str]:
    links = []
    for element in entry.findall("enclosure") + entry.findall("link[@rel='enclosure']"):
        reference = element.get("url") or element.get("href")
        url = absolute(base, reference) if reference else None
        if url:
            links.append(_markdown_link(squeeze(element.get("type") or "attachment"), url))
    return links


def _author(parent: Element) -> str:
    first = _find_field(parent, _AUTHOR_TAGS)
    if first is None:
        return ""
    names = [child.findtext("name") or _text(child) for child in parent if child.tag == first.tag]
    return squeeze(", ".join(name for name in names if name))


def _date(parent: Element) -> str:
    """An RSS date is converted to ISO 8601. Any other is returned as written; Atom's already is ISO 8601."""
    written = squeeze(_text(_find_field(parent, _DATE_TAGS)))
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(written).isoformat()
    return written
