"""NCBI's E-utilities, the only route by which programs may read PubMed and PubMed Central."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from .... import markdown
from ....backends.common.failures import bad_key
from ....errors import BadReplyError, HttpError
from ....net.messages import Reply, Request
from ....text.decoding import decode
from ..base import ApiCall, FinalError, SiteContext, SiteDocument, Steps, check_status
from ..services import Ncbi
from .bodies import from_html
from .paper import PaperRecord

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

JATS = "application/jats+xml"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_EFETCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi"


def pmc_url(number: str) -> str:
    return f"https://pmc.ncbi.nlm.nih.gov/articles/PMC{number}/"


def has_article(reply: Reply) -> bool:
    """Whether it holds JATS. A notice in HTML may have an <article> too, but no <front>."""
    return all(re.search(rb"<%s[\s>/]" % tag, reply.body) for tag in (b"article", b"front"))


def pmc_article(number: str) -> Steps[SiteDocument | None]:
    """The article in JATS, or None if there is none. It has no body if the publisher forbids passing that on."""
    reply = yield _call("pmc", number)
    if has_article(reply):
        return SiteDocument(reply.body, JATS)
    if b"<pmc-articleset" not in reply.body:
        raise BadReplyError("the reply is not a set of articles")
    return None


def pubmed_document(pmid: str, context: SiteContext) -> Steps[SiteDocument]:
    entry = yield from _pubmed_entry(pmid, context)
    if entry is None:
        raise FinalError(HttpError(f"PubMed has no record {pmid}", 404))
    # The references have lists of ids too, so the paths are spelt out.
    own_ids = [*entry.findall("PubmedData/ArticleIdList/ArticleId"), *entry.findall("PubmedBookData/ArticleIdList/*")]
    ids = {element.get("IdType"): _text(element) for element in own_ids}
    full_text = pmc_url(ids["pmc"].removeprefix("PMC")) if "pmc" in ids else ""
    facts = [
        f"PMID {pmid}",
        markdown.link("", f"https://doi.org/{ids['doi']}") if "doi" in ids else "",
        markdown.link(markdown.escape(ids["pmc"]), full_text) if full_text else "",
    ]
    record = PaperRecord(
        title=_first_text(entry, ".//ArticleTitle", ".//VernacularTitle", ".//BookTitle"),
        authors=[_author(author) for author in entry.findall(".//AuthorList/Author")],
        venue=_first_text(entry, ".//Journal/Title", ".//BookTitle"),
        published=_published(entry.find(".//PubDate")),
        abstract=_abstract(entry, context),
        facts=facts,
        retracted=any(_text(kind) == "Retracted Publication" for kind in entry.iter("PublicationType")),
    )
    return record.document(f"The full text is at {full_text}" if full_text else "")


def pubmed_abstract(pmid: str, context: SiteContext) -> Steps[str]:
    entry = yield from _pubmed_entry(pmid, context)
    return "" if entry is None else _abstract(entry, context)


def _call(database: str, record_id: str) -> ApiCall:
    request = Request(_EFETCH, {"db": database, "id": record_id, "retmode": "xml", "tool": "daedra"})
    return ApiCall(Ncbi.name, request, check=_check, add_key=_with_key)


def _with_key(request: Request, key: str) -> Request:
    return replace(request, params={**request.params, "api_key": key})


def _check(reply: Reply) -> None:
    if reply.status == 400 and b"API key invalid" in reply.body:
        raise bad_key(reply, Ncbi.key_variable, str(reply.request.params.get("api_key", "")))
    check_status(reply)


def _pubmed_entry(pmid: str, context: SiteContext) -> Steps[Element | None]:
    from ....text.xml_reader import read_tree

    reply = yield _call("pubmed", pmid)
    tree = read_tree(decode(reply.body, reply.charset).text, context.deadline.check)
    if tree.root is None or tree.error or tree.root.tag != "PubmedArticleSet":
        raise BadReplyError("the reply is not a whole set of PubMed records")
    return next((entry for entry in tree.root if entry.tag in ("PubmedArticle", "PubmedBookArticle")), None)


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _first_text(entry: Element, *paths: str) -> str:
    return next(filter(None, (_text(entry.find(path)) for path in paths)), "")


def _author(author: Element) -> str:
    return " ".join(filter(None, (_text(author.find(tag)) for tag in ("ForeName", "LastName", "CollectiveName"))))


def _published(date: Element | None) -> str | None:
    """A month is a number or an English abbreviation. An irregular date is one text, such as `1998 Dec-1999 Jan`."""
    year = re.search(r"\d{4}", "" if date is None else _first_text(date, "Year", "MedlineDate"))
    if date is None or not year:
        return None
    month, day = _text(date.find("Month")), _text(date.find("Day"))
    if month in _MONTHS:
        month = str(_MONTHS.index(month) + 1)
    if not month.isdecimal():
        return year[0]
    return f"{year[0]}-{month.zfill(2)}" + (f"-{day.zfill(2)}" if day.isdecimal() else "")


def _abstract(entry: Element, context: SiteContext) -> str:
    from xml.etree.ElementTree import tostring

    blocks = []
    for part in entry.findall(".//Abstract/AbstractText"):
        # Its inline markup is that of HTML.
        markup = re.sub(r"(</?)mml:", r"\1", tostring(part, encoding="unicode", method="html"))
        blocks += [markdown.heading(3, markdown.escape(part.get("Label", ""))), from_html(markup, _EFETCH, context)]
    return markdown.document(blocks)
