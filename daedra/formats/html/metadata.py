"""What a page says about itself: title, author, date and language."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date
from html import unescape
from typing import Any

from .document import NEVER_TEXT, Document, json_text, squeeze, types_of
from .dom import HEADINGS, Node, word_set

_AUTHOR_NAMES = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author")
_DATE_NAMES = (
    *("article:published_time", "og:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date", "parsely-pub-date", "pubdate", "date"),
)
# Reviews and comments have authors and dates too, but not the page's.
_CREATIVE_WORK = re.compile(r"article|posting|page|recipe|report|howto|question|book|course")
_NUMERIC_DATE = re.compile(
    r"(?<!\d)(?P<year>\d{4})(?P<separator>[-/.]?)(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)(?!\d)", re.ASCII
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WRITTEN_DATE = re.compile(
    rf"(?:(?P<day_before>\d\d?) )?(?P<month>{'|'.join(_MONTHS)})[a-z]*\.? "
    r"(?:(?P<day_after>\d\d?)[a-z]*,? )?(?P<year>\d{4})",
    re.ASCII,
)
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*\b")
_MAX_VALUE_LENGTH = 500


def title(document: Document) -> str:
    own = (node.text() for node in document.all("title") if not _is_svg_title(node))
    stated = (document.meta.get(name) for name in ("og:title", "twitter:title"))
    headlines = (_name(item.get("headline")) for item in _creative_works(document))
    headings = (node.text(NEVER_TEXT | HEADINGS) for node in document.all("h1"))
    return _first(own) or _first(stated) or _first(headlines) or _first(headings) or ""


def author(document: Document) -> str | None:
    cited = [node.attrs.get("content") for node in document.all("meta") if node.attrs.get("name") == "citation_author"]
    return (
        _first(["; ".join(filter(None, cited))])
        or _first(_json_ld_authors(document))
        or _first(name for name in map(document.meta.get, _AUTHOR_NAMES) if name and "://" not in name)
        or _first(node.text(word_set("a svg")) for node in document.all("a") if node.attrs.get("rel") == "author")
    )


def published(document: Document) -> str | None:
    """As YYYY-MM-DD."""
    stated = [_name(item.get("datePublished")) for item in _creative_works(document)]
    stated += [document.meta.get(name, "") for name in _DATE_NAMES]
    stated += [node.attrs.get("datetime", "") for node in document.all("time") if _marks_publication(node)]
    return _first(map(_iso_date, stated))


def language(document: Document) -> str | None:
    attrs, meta = document.root.attrs, document.meta
    stated = (attrs.get("lang"), attrs.get("xml:lang"), meta.get("content-language"), meta.get("og:locale"))
    matches = (_LANGUAGE.match(tag.strip()) for tag in stated if tag)
    return _first(match.group().replace("_", "-") for match in matches if match)


def _first(candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, (squeeze(text)[:_MAX_VALUE_LENGTH] for text in candidates if text)), None)


def _is_svg_title(node: Node) -> bool:
    return node.parent is not None and node.parent.tag in ("svg", "g", "path", "symbol", "a", "circle", "rect")


def _marks_publication(node: Node) -> bool:
    attrs = node.attrs
    return "pubdate" in attrs or "published" in f"{attrs.get('itemprop')} {attrs.get('class')}".lower()


def _creative_works(document: Document) -> Iterator[dict[str, Any]]:
    return (item for item in document.json_ld if _CREATIVE_WORK.search(types_of(item)))


def _json_ld_authors(document: Document) -> Iterator[str]:
    named = {_name(item.get("@id")): _name(item) for item in document.json_ld if "name" in item and "@id" in item}
    for item in _creative_works(document):
        people = item.get("author")
        found = (
            _name(person) or (named.get(_name(person.get("@id")), "") if isinstance(person, dict) else "")
            for person in (people if isinstance(people, list) else [people])
        )
        yield ", ".join(dict.fromkeys(name for name in found if name and "://" not in name))


def _name(value: Any) -> str:
    """JSON-LD gives a text as itself, or as an object with a name."""
    return unescape(json_text(value.get("name") if isinstance(value, dict) else value)[:_MAX_VALUE_LENGTH])


def _iso_date(text: str) -> str | None:
    text = text[:_MAX_VALUE_LENGTH].lower()
    if match := _NUMERIC_DATE.search(text):
        year, month, day = int(match["year"]), int(match["month"]), int(match["day"])
    elif match := _WRITTEN_DATE.search(text):
        year, month = int(match["year"]), _MONTHS.index(match["month"]) + 1
        day = int(match["day_before"] or match["day_after"] or 0)
    else:
        return None
    try:
        return date(year, month, day).isoformat() if year > 1000 else None
    except ValueError:
        return None
