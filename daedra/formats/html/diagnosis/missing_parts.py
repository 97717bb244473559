"""What a page leaves to other addresses: its frames, its later pages, and the rows that scrolling loads."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ....text.printable import short_line
from ..render.links import frame_source
from ..tree.document import Document, absolute, squeeze
from ..tree.lookahead import short_text
from ..tree.node import Node

_MAX_FRAMES_NAMED = 5
_MAX_TABLES_COUNTED = 5
_MAX_LABELS_LENGTH = 300
_MAX_ADDRESS_LENGTH = 500
_PAGE_WORD = r"(?:page|paged|page_?(?:no|num|number|index)|current_?page|pg|seite|pagina|strona)"
_PAGE_NUMBER = re.compile(rf"[/?&_,.-]{_PAGE_WORD}[/=_-]?(\d{{1,4}})(?![\w-])", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?:[/_,-]p?|[?&]p=)(\d{1,2})/?(?:\.\w{3,5})?$")
# An offset counts the items before a page. Drupal counts pages from zero, so its `page=1` is the second page.
_OFFSET = re.compile(r"[?&;](?:start|offset|skip|limitstart|page(?==1(?!\d)))=(\d{1,7})(?![\w-])")
_ENDING = re.compile(r"/?(?:\.\w{3,5})?[/?]?$")
_NEXT_LABEL = re.compile(
    r"\W*(?:next|continue|weiter|nächste|suivant|page suivante|siguiente|下一页|次)|[»›>→]+$", re.I
)


def reason_for_no_text(document: Document) -> str:
    """For a page without text that is not a shell."""
    frames = [node.attrs["src"] for node in document.all("frame") + document.all("iframe") if node.attrs.get("src")]
    if frames:
        frames = [absolute(document.base, address) or address for address in frames[:_MAX_FRAMES_NAMED]]
        return f"the page has no text of its own, only frames: {', '.join(address[:200] for address in frames)}"
    if document.all("img"):
        return "the page has no text, only images"
    return "the page is empty"


def tabs_note(labels: Sequence[str]) -> str | None:
    named = short_line("; ".join(dict.fromkeys(labels)), _MAX_LABELS_LENGTH)
    return f"The text of these tabs or sections is not in the HTML, and was not read: {named}." if labels else None


def rows_note(document: Document) -> str | None:
    """For a table that says how many rows it has, and holds only those that are in view."""
    for table in document.having("aria-rowcount")[:_MAX_TABLES_COUNTED]:
        stated = table.attrs.get("aria-rowcount", "").strip()[:12]
        rows = sum(1 for element in table.elements() if element.tag == "tr" or element.attrs.get("role") == "row")
        if stated.isdecimal() and rows < int(stated):
            return f"A table has {int(stated):,} rows, but only {rows:,} are on the page without scrolling or paging."
    return None


def frames_note(document: Document) -> str | None:
    """For a page with little text of its own."""
    sources = filter(None, map(frame_source, document.all("frame") + document.all("iframe")))
    urls = [url for url in dict.fromkeys(absolute(document.base, source) for source in sources) if url]
    if not urls:
        return None
    named = " , ".join(squeeze(url[:_MAX_ADDRESS_LENGTH]) for url in urls[:_MAX_FRAMES_NAMED])
    more = f" and {len(urls) - _MAX_FRAMES_NAMED} more" if len(urls) > _MAX_FRAMES_NAMED else ""
    return f"The page has little text of its own. Its frames were not read: {named}{more}"


def next_page_note(document: Document) -> str | None:
    """The next chapter or post is called `next` too, so the address must differ from this one by a page number."""
    base = document.base
    here = (document.url or "").partition("#")[0][:_MAX_ADDRESS_LENGTH]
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
