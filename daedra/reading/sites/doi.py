"""A DOI whose publisher refuses the page: an open copy of the full text, or else the work's record."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, unquote

from ... import markdown
from ...backends.common.fields import Record, entries, first_text, text, texts
from ...backends.common.papers import crossref_date, from_paper_markup, openalex_abstract, person_name
from ...errors import DaedraError, HttpError, with_message
from ...net.messages import Request
from ...text.urls import clean_url, host_of
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps, with_bearer_token
from .common.bodies import below_heading, from_html
from .common.ncbi import pmc_article, pmc_url, pubmed_abstract
from .common.paper import PaperRecord

_MAX_PDFS_TRIED = 2
_VERSIONS = {"submittedVersion": "a preprint", "acceptedVersion": "the accepted manuscript"}


class DoiReader(SiteReader):
    name = "doi"
    examples = ("https://doi.org/10.1234/tides.2020.1", "http://dx.doi.org/10.1002/(SICI)1:2%3C3%3E4;5-%23")
    last_resort = True

    def match(self, address: Address) -> str | None:
        if address.host not in ("doi.org", "dx.doi.org"):
            return None
        doi = unquote(address.path).lstrip("/")
        # Dot segments would lead a request, and its key, to another part of an API.
        return doi if re.fullmatch(r"10\.[0-9.]+/.+", doi) and ".." not in doi.split("/") else None

    def read(self, target: str, context: SiteContext) -> Steps[SiteDocument]:
        # The failures that leave open whether there is more to read.
        failures: list[DaedraError] = []
        encoded = quote(target)
        openalex = ApiCall(
            "openalex-reader",
            Request(f"https://api.openalex.org/works/doi:{encoded}"),
            add_key=with_bearer_token,
        )
        work = yield from _look_up(openalex, failures)
        full_text = yield from _open_full_text(work, context, failures)
        if full_text:
            retraction = ("This work has been retracted.",) if work.get("is_retracted") else ()
            return replace(full_text, notes=(*retraction, *full_text.notes))

        search_failure = f"The search for an open copy failed: {failures[0]}" if failures else ""
        record = yield from _registered_record(encoded, context, failures)
        if record is None and text(work, "title"):
            record = _openalex_record(work)
        if record is None:
            raise failures[0] if failures else HttpError("OpenAlex, Crossref and DataCite do not know this DOI", 404)
        abstract = record.abstract or markdown.paragraph(markdown.escape(openalex_abstract(work)))
        pmid = text(work, "ids", "pmid").rstrip("/").rpartition("/")[2]
        if not abstract and pmid.isdecimal():
            with suppress(DaedraError):
                abstract = yield from pubmed_abstract(pmid, context)
        facts = [markdown.link("", f"https://doi.org/{encoded}")]
        record = replace(record, abstract=abstract, facts=facts, retracted=bool(work.get("is_retracted")))
        return record.document(search_failure or _other_copies(work), partial=bool(failures))


def _look_up(call: ApiCall, failures: list[DaedraError]) -> Steps[Record]:
    """Empty if the service does not know the work, or fails."""
    try:
        found = (yield call).json()
    except DaedraError as error:
        if not (isinstance(error, HttpError) and error.status == 404):
            failures.append(with_message(error, f"{host_of(call.request.url)}: {error}"))
        return {}
    return found if isinstance(found, dict) else {}


def _optional_records(document: object, *path: str) -> list[Record]:
    return [entry for entry in entries(document, *path) if isinstance(entry, dict)]


def _locations(work: Record) -> list[Record]:
    locations, best = _optional_records(work, "locations"), work.get("best_oa_location")
    return [*locations, {**best, "is_oa": True}] if isinstance(best, dict) and best not in locations else locations


def _open_locations(work: Record) -> list[Record]:
    """The published version comes first."""
    locations = [location for location in _locations(work) if location.get("is_oa")]
    return sorted(locations, key=lambda location: location.get("version") != "publishedVersion")


def _open_full_text(work: Record, context: SiteContext, failures: list[DaedraError]) -> Steps[SiteDocument | None]:
    addresses = [
        text(work, "ids", "pmcid"),
        *(text(place, "landing_page_url") for place in _locations(work)),
    ]
    pmc = re.search(
        r"(?i)(?:nih\.gov/(?:pmc/)?articles/(?:PMC)?|^PMC|europepmc\.org/articles?/(?:PMC/)?PMC)(\d+)",
        " ".join(addresses),
    )
    if pmc and not context.options.pages:
        try:
            article = yield from pmc_article(pmc[1])
        except DaedraError as error:
            failures.append(with_message(error, f"PubMed Central: {error}"))
        else:
            if article and isinstance(article.body, bytes) and b"<body" in article.body:
                return replace(article, url=pmc_url(pmc[1]), notes=("This is the full text from PubMed Central.",))
    with_pdf = [location for location in _open_locations(work) if text(location, "pdf_url")]
    for location in with_pdf[:_MAX_PDFS_TRIED]:
        with suppress(DaedraError):
            reply = yield ApiCall(None, Request(clean_url(location["pdf_url"])))
            if _is_whole_pdf(reply.body):
                version = _VERSIONS.get(text(location, "version"))
                caveat = f": {version}, which may differ from the published text" if version else ""
                notes = (f"This is an open copy that OpenAlex lists{caveat}.",)
                title = from_paper_markup(text(work, "title")) or None
                return SiteDocument(reply.body, "application/pdf", title=title, url=reply.url, notes=notes)
    return None


def _is_whole_pdf(body: bytes) -> bool:
    """A copy that is cut short would fail after the reader has ended, too late to give the record."""
    return body.startswith(b"%PDF") and b"%%EOF" in body


def _other_copies(work: Record) -> str:
    pages = [text(location, "landing_page_url") for location in _open_locations(work)]
    others = [url for url in pages if url and "doi.org/" not in url][:3]
    return f"An open copy may be at {' or '.join(others)}" if others else ""


def _registered_record(encoded: str, context: SiteContext, failures: list[DaedraError]) -> Steps[PaperRecord | None]:
    """Nearly all DOIs are registered with one of these two agencies."""
    found = yield from _look_up(
        ApiCall("crossref-reader", Request(f"https://api.crossref.org/works/{encoded}")), failures
    )
    if texts(found, "message", "title"):
        return _crossref_record(found["message"], context)
    found = yield from _look_up(ApiCall("datacite", Request(f"https://api.datacite.org/dois/{encoded}")), failures)
    if _optional_records(found, "data", "attributes", "titles"):
        return _datacite_record(found["data"]["attributes"], context)
    return None


def _crossref_record(work: Record, context: SiteContext) -> PaperRecord:
    from ...formats.jats import fragment_as_html

    markup = re.sub(r"(?i)^\s*<(jats:)?title>\s*abstract\s*</(jats:)?title>", "", text(work, "abstract"))
    abstract = from_html(fragment_as_html(markup, context.deadline), "https://doi.org/", context)
    # An abstract that is not well-formed XML, as with a bare `<`, is still read as text.
    abstract = abstract or markdown.paragraph(markdown.escape(" ".join(from_paper_markup(markup).split())))
    return PaperRecord(
        title=from_paper_markup(": ".join([texts(work, "title")[0], *texts(work, "subtitle")[:1]])),
        authors=[person_name(author) for author in _optional_records(work, "author")],
        venue=from_paper_markup(first_text(work, "container-title") or text(work, "publisher")),
        published=crossref_date(work),
        abstract=below_heading(abstract, 2, context),
    )


def _datacite_record(work: Record, context: SiteContext) -> PaperRecord:
    abstracts = [
        entry for entry in _optional_records(work, "descriptions") if entry.get("descriptionType") == "Abstract"
    ]
    markup = "".join(f"<p>{text(entry, 'description')}</p>" for entry in abstracts)
    return PaperRecord(
        title=text(_optional_records(work, "titles")[0], "title"),
        authors=[person_name(creator, "givenName", "familyName") for creator in _optional_records(work, "creators")],
        venue=text(work, "publisher") or text(work, "publisher", "name"),
        published=str(work.get("publicationYear") or "") or None,
        abstract=below_heading(from_html(markup, "https://doi.org/", context), 2, context),
    )


def _openalex_record(work: Record) -> PaperRecord:
    return PaperRecord(
        title=from_paper_markup(text(work, "title")),
        authors=[text(entry, "author", "display_name") for entry in _optional_records(work, "authorships")],
        venue=text(work, "primary_location", "source", "display_name"),
        published=text(work, "publication_date") or None,
    )
