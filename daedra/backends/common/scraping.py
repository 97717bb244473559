"""Reading an engine's HTML page. Blocks are recognised by elements, since wording varies with the language."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from ...errors import BlockedError, DaedraError, LayoutChangedError
from ...models.query import Query
from ...net.messages import Reply
from ...runtime.optional import dependencies_of
from ...text.words import words

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
# A block page may repeat the query in a link or two.
_FEWEST_RESULT_LINKS = 3


def accept_language(query: Query) -> str:
    region = query.region
    return f"{region.language}-{region.country},{region.language};q=0.9" if region.country else "en-US,en;q=0.9"


def browser_headers(query: Query) -> dict[str, str]:
    """Always the same browser, since engines refuse headers that contradict each other."""
    return {
        "User-Agent": _BROWSER,
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": accept_language(query),
    }


def parse_html(reply: Reply) -> BeautifulSoup:
    return parse_markup(reply.html())


def parse_markup(markup: str) -> BeautifulSoup:
    with dependencies_of("Reading this engine's pages"):
        from ...runtime.soup import BeautifulSoup
    # Given an XML declaration, or a body without any tag, BeautifulSoup would print a warning.
    return BeautifulSoup("<html>" + re.sub(r"\A\s*<\?xml[^>]*>", "", markup), "html.parser")


def text_in(element: Tag | None, *selectors: str) -> str:
    """The text of the first of `selectors` that has any. Nothing is put between nodes: highlights split words."""
    found = [element.select_one(selector) for selector in selectors] if element and selectors else [element]
    return next(filter(None, (" ".join(node.get_text().split()) for node in found if node)), "")


def href(link: Tag | None) -> str:
    return str(link.get("href") or "").strip() if link else ""


def parameter(url: str, name: str) -> str:
    """A query parameter, decoded once."""
    try:
        return parse_qs(urlsplit(url).query).get(name, [""])[0]
    except ValueError:
        return ""


def unreadable_page(page: BeautifulSoup, query: Query) -> DaedraError:
    """The error for a page that is no known block, and in which we found neither results nor a no-results notice."""
    wanted = set(words(query.text))
    links = {href(link) for link in page.select("a[href]") if wanted.intersection(words(link.get_text(" ")))}
    count = sum(map(_may_be_result, links))
    if count >= _FEWEST_RESULT_LINKS:
        return LayoutChangedError(
            f"the layout seems to have changed: {count} links look like results, but none was read"
        )
    return BlockedError("the page has neither results nor a no-results notice: a soft block, or a changed layout")


def _may_be_result(link: str) -> bool:
    """Whether it has a full address, perhaps wrapped in a redirect, and is not a suggestion for another search."""
    return bool(re.search(r"https?(://|%3A%2F%2F)", link, re.IGNORECASE)) and "/search?" not in link


def cloaked_links() -> BlockedError:
    return BlockedError("the results' links are encrypted, and daedra does not resolve cloaked links")
