"""When a page was published: from its structured data, its meta tags, its byline or its address.

No date is better than a wrong one, so a date that can be read in two ways, such as 03/04/2020, is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from urllib.parse import urlsplit

from ..tree.document import Document
from ..tree.node import Node
from .sources import (
    MAX_VALUE_LENGTH,
    ShortText,
    creative_works,
    first,
    line_of_text,
    marked_elements,
    marks_of,
    name_of,
    short_texts_with_digits,
)

_META_NAMES = (
    *("og:published_time", "og:article:published_time", "article:published", "datepublished"),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "dcterms.created"),
    *("dc.date.created", "dc.date", "dcterms.date", "parsely-pub-date", "sailthru.date", "pubdate", "publishdate"),
    *("publish-date", "publish_date", "publication_date", "datecreated", "uploaddate", "date"),
)
# Each alternative starts with a letter and looks behind it only afterwards, which is several times faster.
_DATE_MARK = re.compile(
    r"dat(?<!updat)(?<!validat)(?<!candidat)(?:e|um)|publi[sc]|posted|created|byline|timestamp|fecha"
    r"|time(?<![a-z]time)(?![a-z])|(?:post|entry|article)[-_]?(?:meta|info)|meta(?<![\w-]meta)(?![\w-])|submitted"
)
_MODIFIED = re.compile(r"updat|modif|aktualis|geändert|mis à jour|actualiz|edited|änderung", re.IGNORECASE)
_PUBLISHED = re.compile(r"publi[sc]|entry-date|pubdate|created|posted")
_LABELLED = re.compile(
    r"\b(?:published|posted|veröffentlicht|erstellt|publiziert|geschrieben|publié|publicad[oa]|pubblicato|gepubliceerd"
    r"|erschienen|datum|date|stand|опубликовано)\b(?: (?:on|am|le|el|em|il|op))?:? ?(?=.{0,12}\d)",
    re.IGNORECASE,
)
# For each month, how its name begins in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian.
_MONTHS = (
    "jan jän ene gen sty янв",
    "feb fév fev lut фев",
    "mar mär maer mrz maa mrt мар",
    "apr avr abr kwi апр",
    "may mai mag mei maj мая май",
    "jun juin giu cze июн",
    "jul juil lug lip июл",
    "aug aoû aou ago sie авг",
    "sep set wrz сен",
    "oct okt out ott paź окт",
    "nov lis ноя",
    "dec dez déc dic gru дек",
)
_MONTH_OF_PREFIX = {prefix: number for number, prefixes in enumerate(_MONTHS, 1) for prefix in prefixes.split()}
MONTH_PREFIX = "|".join(_MONTH_OF_PREFIX)
_MONTH_NAME = rf"(?P<month>{MONTH_PREFIX})[^\W\d]{{0,9}}\.?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_DATE_FORMS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        r"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?![\d.])",
        rf"{_DAY}[ -]?(?:de |of )?{_MONTH_NAME},?[ -](?:de )?{_YEAR}",
        rf"\b{_MONTH_NAME} {_DAY} ?,? {_YEAR}",
    )
)
_EITHER_ORDER = re.compile(rf"(?<!\d)(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}")
_IN_ADDRESS = re.compile(r"[/_-](?P<year>(?:19|20)\d\d)[/-](?P<month>\d\d)[/-](?P<day>\d\d)(?:[/_.-]|$)")
_DAY_FIRST_IN_ADDRESS = re.compile(r"(?<!\d)(?P<day>1[3-9]|[23]\d)-(?P<month>\d\d)-(?P<year>20\d\d)(?!\d)")
_MONTH_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)/(0[1-9]|1[0-2])/")
# An element with more text than this tells of a date; it does not give the page's.
_MAX_BYLINE_LENGTH = 200
_MAX_DATELINE_LENGTH = 50
_MAX_TIMES = 3
# "On 4 July 1976 the mill burnt." is short, but tells of a date.
_SENTENCE_END = re.compile(r"\b[a-z]{4,}[.!?]$")
_LOCAL_ZONE = re.compile(r":\d\d(?:\.\d+)?[+-](?!00:?00)\d\d:?\d\d$")
_IN_SCRIPT = re.compile(r'"(?:datePublished|uploadDate|published_?[aA]t|publish(?:ed)?_?[dD]ate)" ?: ?"([^"]{8,40})"')


def published(document: Document, url: str | None, language: str | None) -> str | None:
    """As YYYY-MM-DD."""
    # Only English is written with the month first in some places and the day first in others.
    day_first = bool(language) and not str(language).lower().startswith("en")
    found = _stated_date(document, day_first=day_first)
    if found:
        return found
    path = _path(url)
    in_address = _IN_ADDRESS.search(path) or _DAY_FIRST_IN_ADDRESS.search(path)
    if in_address:
        return _valid(in_address["year"], in_address["month"], in_address["day"])
    month = _MONTH_IN_ADDRESS.search(path)
    prefix = f"{month[1]}-{month[2]}" if month else ""
    shown = (_iso_date(text, day_first=day_first) for text in _shown_dates(document))
    return first(day for day in shown if day and day.startswith(prefix))


def _stated_date(document: Document, *, day_first: bool) -> str | None:
    works = creative_works(document)
    stated = [document.meta.get("article:published_time", ""), *(name_of(item.get("datePublished")) for item in works)]
    stated += [document.meta[name] for name in _META_NAMES if name in document.meta]
    stated += [name_of(item.get("dateCreated")) for item in works]
    # A time in UTC may fall on another day than it did for the publisher, so one in a local zone is preferred.
    stated.sort(key=lambda text: not _LOCAL_ZONE.search(text))
    for text in stated:
        day = _iso_date(text, day_first=day_first)
        if day:
            return _day_as_shown(document, day, day_first=day_first)
    return None


def _day_as_shown(document: Document, stated_day: str, *, day_first: bool) -> str:
    """The date that stands by the heading, if it contradicts the stated one.

    Stated dates are often in UTC, or are those of a draft. The page's visitors go by the one that they see.
    """
    texts = [text for text in short_texts_with_digits(document, stop_after_headings=True) if text.is_near_heading]
    shown = [_iso_date(text.text, day_first=day_first) for text in texts if _is_dateline(text)]
    if stated_day in shown or not any(shown):
        return stated_day
    # Under a thread's heading stands the date of its last reply, and that of its first post follows.
    times = [_iso_date(line_of_text(node), day_first=day_first) for node in document.all("time")[:_MAX_TIMES]]
    return stated_day if stated_day in times else first(shown) or stated_day


def _shown_dates(document: Document) -> Iterator[str]:
    """Texts that may hold the date, the surest first."""
    marked = list(marked_elements(document, _DATE_MARK, tag="time"))
    yield from (_date_text(node) for node in marked if "pubdate" in node.attrs or "published" in marks_of(node))
    texts = short_texts_with_digits(document)
    yield from (text.text for text in texts if text.is_near_heading and _is_dateline(text))
    for node in marked:
        if _PUBLISHED.search(marks_of(node)) or not _MODIFIED.search(marks_of(node)):
            yield _date_text(node)
    for text in texts:
        label = _LABELLED.search(text.text)
        # Within a paragraph, "the date: ..." may be that of anything.
        if label and (text.is_near_heading or not (text.is_in_prose and label[0].lower().startswith("dat"))):
            yield text.text[label.end() :]
    for node in document.all("script"):
        script = node.text()
        if "ublish" in script or "uploadDate" in script:
            yield from _IN_SCRIPT.findall(script)[:1]
    # Far from the heading and without a label, a date counts only if the page shows no other.
    datelines = {_iso_date(text.text, day_first=False): text for text in texts[::-1] if _is_dateline(text)}
    if len(datelines) == 1:
        yield from (text.text for text in datelines.values() if not text.is_in_prose)


def _is_dateline(found: ShortText) -> bool:
    """Whether the text is a date with at most a weekday, a time or a few words around it."""
    text = found.text
    if len(text) > _MAX_DATELINE_LENGTH or _MODIFIED.search(f"{found.label} {text}") or _SENTENCE_END.search(text):
        return False
    return _iso_date(text, day_first=True) is not None or _iso_date(text, day_first=False) is not None


def _date_text(node: Node) -> str:
    stated = node.attrs.get("datetime") or node.attrs.get("content")
    if stated:
        return stated
    text = line_of_text(node)
    return _MODIFIED.split(text, maxsplit=1)[0] if len(text) <= _MAX_BYLINE_LENGTH else ""


def _iso_date(text: str, *, day_first: bool) -> str | None:
    text = text[:MAX_VALUE_LENGTH].lower()
    for form in _DATE_FORMS:
        match = form.search(text)
        if match:
            return _valid(match["year"], _MONTH_OF_PREFIX.get(match["month"], match["month"]), match["day"])
    match = _EITHER_ORDER.search(text)
    if not match:
        return None
    readings = {_valid(match["year"], match["second"], match["first"])}
    if not day_first:
        readings.add(_valid(match["year"], match["first"], match["second"]))
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _valid(year: str, month: str | int, day: str) -> str | None:
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        return None
    # Programs write 1 January 1970 for a date that they do not have. A date years ahead is an event's, or a mistake.
    is_placeholder = found.year < 1000 or found == date(1970, 1, 1) or found.year > date.today().year + 1
    return None if is_placeholder else found.isoformat()


def _path(url: str | None) -> str:
    try:
        return urlsplit(url or "").path
    except ValueError:
        return ""
