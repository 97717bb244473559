"""What a page leaves to other addresses: its frames, its later pages, and the rows that scrolling loads."""

from __future__ import annotations

import re

from ..tree.document import Document, absolute, squeeze
from ..tree.lookahead import short_text
from ..tree.node import Node

_MAX_FRAMES_NAMED = 5
_MAX_TABLES_COUNTED = 5
_MAX_ADDRESS_LENGTH = 500
_FRAME_SOURCES = ("data-src", "data-lazy-src", "src")
# Frames for adverts, statistics, consent and buttons.
_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|captcha|consent|safeframe|/plugins/(?:like|share|page)"
    r"|(?<![a-z])(?:ads?|advert\w*|adserver|analytics|banner|buttons?|pixel|tracking|likes?|subscribe)(?![a-z])",
    re.IGNORECASE,
)
_PLAYERS = {"lite-vimeo": "https://vimeo.com/", "lite-youtube": "https://www.youtube.com/watch?v="}
_TINY = re.compile(r"\s*[0-9](?:px)?\s*")
_PAGE_WORD = r"(?:page|paged|page_?(?:no|num|number|index)|current_?page|pg|seite|pagina|strona)"
_PAGE_NUMBER = re.compile(rf"[/?&_,.-]{_PAGE_WORD}[/=_-]?(\d{{1,4}})(?![\w-])", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?:[/_,-]p?|[?&]p=)(\d{1,2})/?(?:\.\w{3,5})?$")
# These count from zero: the items before a page, or in Drupal the pages.
_OFFSET = re.compile(r"[?&;](?:start|offset|skip|limitstart|page(?==1(?!\d)))=(\d{1,7})(?![\w-])")
_ENDING = re.compile(r"/?(?:\.\w{3,5})?[/?]?$")
_NEXT_LABEL = re.compile(
    r"\W*(?:next|continue|weiter|nächste|suivant|page suivante|siguiente|下一页|次)|[»›>→]+$", re.I
)


def frame_source(frame: Node) -> str | None:
    """The address of a frame, as written, if what it shows is part of the page's content."""
    attrs = frame.attrs
    sources = [attrs.get(name, "").strip() for name in _FRAME_SOURCES]
    source = next((each for each in sources if each and not each.startswith(("about:", "data:", "javascript:"))), None)
    if source is None or any(_TINY.fullmatch(attrs.get(side, "")) for side in ("width", "height")):
        return None
    names = (source.partition("?")[0], attrs.get("id", ""), attrs.get("name", ""))
    return None if any(_NOT_CONTENT.search(name[:_MAX_ADDRESS_LENGTH]) for name in names) else source


def media_source(node: Node) -> str | None:
    """The address of a recording or a document that the page embeds. A video without controls is a decoration."""
    attrs = node.attrs
    if node.tag in _PLAYERS:
        return _PLAYERS[node.tag] + attrs["videoid"] if attrs.get("videoid") else None
    if node.tag in ("audio", "video"):
        sources = [each.attrs.get("src") for each in (node, *node.child_elements()) if each.tag != "track"]
        source = next(filter(None, sources), "")
        return source if "controls" in attrs and source and not source.startswith("blob:") else None
    source = attrs.get("data") or attrs.get("src", "")
    is_repeated = node.parent is not None and node.parent.attrs.get("data") == source
    return source if "pdf" in f"{attrs.get('type')} {source}".lower() and not is_repeated else None


def unloaded_rows_note(document: Document) -> str | None:
    """For a table that says how many rows it has, and holds only those that are in view."""
    for table in document.having("aria-rowcount")[:_MAX_TABLES_COUNTED]:
        stated = table.attrs.get("aria-rowcount", "").strip()[:12]
        elements = (item for item in table.walk() if isinstance(item, Node))
        rows = sum(1 for element in elements if element.tag == "tr" or element.attrs.get("role") == "row")
        if stated.isdecimal() and rows < int(stated):
            return f"A table has {int(stated):,} rows, but only {rows:,} are on the page without scrolling or paging."
    return None


def frames_note(document: Document, base: str | None) -> str | None:
    """For a page with little text of its own."""
    sources = filter(None, map(frame_source, document.all("frame") + document.all("iframe")))
    urls = [url for url in dict.fromkeys(absolute(base, source) for source in sources) if url]
    if not urls:
        return None
    named = " , ".join(squeeze(url[:_MAX_ADDRESS_LENGTH]) for url in urls[:_MAX_FRAMES_NAMED])
    more = f" and {len(urls) - _MAX_FRAMES_NAMED} more" if len(urls) > _MAX_FRAMES_NAMED else ""
    return f"The page has little text of its own. Its frames were not read: {named}{more}"


def next_page_note(document: Document, url: str | None, base: str | None) -> str | None:
    """The next chapter or post is called `next` too, so the address must differ from this one by a page number."""
    here = (url or "").partition("#")[0][:_MAX_ADDRESS_LENGTH]
    stated = _PAGE_NUMBER.search(here) or _LAST_NUMBER.search(here)
    numbers = {"2", str(int(stated[1]) + 1)} if stated else {"2"}
    for link in document.all("link") + document.all("a"):
        reference = link.attrs.get("href", "")
        if "=" in reference and _leads_to_later_items(link, here, base):
            return f"This is one page of several. The next is {squeeze(absolute(base, reference) or '')}"
        # This test is cheap, and few links pass it.
        if ("2" not in reference and not stated) or len(reference) > _MAX_ADDRESS_LENGTH:
            continue
        is_next = "next" in link.attrs.get("rel", "").lower()
        if not is_next and not (_PAGE_NUMBER.search(reference) or _LAST_NUMBER.search(reference.partition("#")[0])):
            continue
        label = link.text().strip() if len(link.children) < 4 and link.tag == "a" else ""
        if is_next or label in numbers or _NEXT_LABEL.match(label):
            target = (absolute(base, reference) or "").partition("#")[0]
            number = _number_after(here, target, is_next=is_next, label=label)
            if number:
                return f"This is page {number - 1} of several. The next is {squeeze(target)}"
    return None


def _leads_to_later_items(link: Node, here: str, base: str | None) -> bool:
    reference = link.attrs["href"][:_MAX_ADDRESS_LENGTH]
    if not _OFFSET.search(reference):
        return False
    if "next" not in link.attrs.get("rel", "").lower() and not _NEXT_LABEL.match(short_text(link) or ""):
        return False
    target = (absolute(base, reference) or "").partition("#")[0]
    offset, current = _OFFSET.search(target), _OFFSET.search(here)
    if offset is None or int(offset[1]) <= (int(current[1]) if current else 0):
        return False
    return _stem(target, offset) == _stem(here, current)


def _number_after(here: str, target: str, *, is_next: bool, label: str) -> int | None:
    """The target's page number, if it is the page that follows."""
    worded = _PAGE_NUMBER.search(target)
    found = worded or _LAST_NUMBER.search(target)
    if not found:
        return None
    number, stem = int(found[1]), _stem(target, found)
    if number == 2 and stem == _stem(here, None):
        return number
    current = (_PAGE_NUMBER if worded else _LAST_NUMBER).search(here)
    if worded and is_next and number == (int(current[1]) if current else 1) + 1:
        return number
    # Without the word "page", /issues/7 and /issues/8 are two things, unless a pager lists them by number.
    follows = current and int(current[1]) + 1 == number and stem == _stem(here, current)
    return number if follows and (worded or label == str(number)) else None


def _stem(url: str, number: re.Match[str] | None) -> str:
    """The address without its scheme, its page number and its ending."""
    rest = url[: number.start()] + url[number.end() :] if number else url
    return _ENDING.sub("", rest.partition("//")[2] or rest, count=1).replace("/?", "?").replace("&", "?")
