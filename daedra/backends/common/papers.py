"""What the services for papers share: identifiers, addresses, names, dates, and text without publishers' markup."""

from __future__ import annotations

import html
import re
from datetime import date
from itertools import takewhile
from urllib.parse import quote, unquote

from ...models.details import Details
from .fields import Record, entries, joined, text

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})"
_MAX_MARKUP_LENGTH = 12_000
# Only known tags are removed, since abstracts also have a bare `<`, as in `p <0.05 for n >10` or `List<T>`.
_BLOCK_TAGS = "p|br|div|sec|title|h[1-6]|li|list|list-item"
_INLINE_TAGS = "a|b|i|u|em|strong|span|sub|sup|sc|scp|tt|italic|bold|inline-formula|tex-math|ext-link"


def bare_doi(written: str) -> str:
    """`10.1000/abc` from a DOI or its address, in lower case; "" for anything else.

    arXiv's own DOIs give "" too: they only repeat the arXiv id, and would hide the DOI of the published article.
    """
    doi = re.sub(r"^https?://(?:dx\.)?doi\.org/", "", written.strip().lower())
    return doi if re.fullmatch(r"10\.\d+(?:\.\d+)*/\S+", doi) and not arxiv_id_in(doi) else ""


def arxiv_id_in(*candidates: str) -> str:
    """The id, without its version, from the first of these that is an arXiv address or one of arXiv's own DOIs."""
    pattern = r"(?:https?://(?:\w+\.)?arxiv\.org/(?:abs|pdf)/|(?:https?://doi\.org/)?10\.48550/arxiv\.)" + _ARXIV_ID
    for candidate in candidates:
        if match := re.match(pattern, unquote(candidate), re.IGNORECASE):
            return match[1]
    return ""


def arxiv_pdf_url(arxiv_id: str) -> str:
    return f"https://arxiv.org/pdf/{arxiv_id}" if arxiv_id else ""


def paper_url(details: Details, fallback: str) -> str:
    """The same address whichever service found the paper: its DOI, else its page at arXiv."""
    if "doi" in details:
        return "https://doi.org/" + quote(details["doi"], safe="/():;,", errors="replace")
    if "arxiv_id" in details:
        return f"https://arxiv.org/abs/{details['arxiv_id']}"
    return fallback


def year_of(iso_date: str | None) -> int | None:
    return int(iso_date[:4]) if iso_date else None


def person_name(person: object, given: str = "given", family: str = "family") -> str:
    """The defaults are Crossref's fields. An organisation has only a `name`."""
    return joined(text(person, given), text(person, family), separator=" ") or text(person, "name")


def crossref_date(work: Record) -> str | None:
    """`2021`, `2021-04` or `2021-04-09`: as much as is known."""
    dates = entries(work, "issued", "date-parts")
    parts = dates[0][:3] if dates and isinstance(dates[0], list) else []
    known = list(takewhile(lambda part: isinstance(part, int), parts))
    if not known:
        return None
    year, month, day = [*known, 1, 1][:3]
    try:
        return "-".join(date(year, month, day).isoformat().split("-")[: len(known)])
    except (ValueError, OverflowError):
        return None


def openalex_abstract(work: Record) -> str:
    """OpenAlex gives an abstract as each word with the positions at which it stands."""
    index = work.get("abstract_inverted_index")
    if not isinstance(index, dict):
        return ""
    word_at = {position: word for word in index for position in entries(index, word) if isinstance(position, int)}
    abstract = from_paper_markup(" ".join(word_at[position] for position in sorted(word_at)))
    # Many start with their heading. The capital after it tells that from "Abstract interpretation is ...".
    return re.sub(r"^Abstract:? (?=[A-Z])", "", abstract)


def from_paper_markup(markup: str) -> str:
    """The text of a title or an abstract in JATS or HTML. Some services escape the tags as well."""
    from ...markdown import superscript

    rest = html.unescape(markup[:_MAX_MARKUP_LENGTH])
    rest = re.sub(r"(?i)^\s*<((?:jats:)?title|h\d)>\s*(?:abstract|summary)\W{0,3}</\1>", "", rest)
    attributes = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
    rest = re.sub(rf"</?(?:jats:)?(?:{_BLOCK_TAGS}){attributes}", " ", rest)
    # Without its tags, 10<sup>6</sup> would read as 106. A subscript needs no mark: people search for CO2.
    rest = re.sub(r"<((?:jats:)?sup)>([^<>]+)</\1>", lambda raised: superscript(raised[2].strip() or " "), rest)
    return re.sub(rf"</?(?:(?:jats|mml):[\w-]+|{_INLINE_TAGS}){attributes}", "", rest)
