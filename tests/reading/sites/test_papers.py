"""DOIs, PubMed, PubMed Central, Europe PMC and arXiv."""

import pytest

from daedra import DaedraError
from tests.support.pdf import pdf, text
from tests.support.sites import ARTICLE

EFETCH = "eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi"
DOI = "https://doi.org/10.1234/tide"
OPENALEX = "api.openalex.org/works/doi:10.1234/tide"
PDF = pdf(text("The whole text."))
FRONT = "<front><article-meta><title-group><article-title>Tides</article-title></title-group></article-meta></front>"
JATS = f"<article>{FRONT}<body><p>The whole text.</p></body></article>"
PUBMED = """<?xml version="1.0"?><!DOCTYPE PubmedArticleSet PUBLIC "a" "https://dtd.example/a.dtd"><PubmedArticleSet>
<PubmedArticle><MedlineCitation><Article><Journal><JournalIssue><PubDate><Year>2020</Year><Month>Mar</Month></PubDate>
</JournalIssue><Title>Sea</Title></Journal><ArticleTitle>On <i>tides</i></ArticleTitle>
<Abstract><AbstractText Label="RESULTS">10<sup>3</sup> m, p &lt; 0.05</AbstractText></Abstract>
<AuthorList><Author><CollectiveName>Tide Group</CollectiveName></Author></AuthorList>
<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList></Article>
</MedlineCitation><PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="pmc">PMC9</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>"""


def test_a_pubmed_record(web):
    web.add(EFETCH, PUBMED, "text/xml")
    page = web.client(NCBI_API_KEY="secret").fetch("https://pubmed.ncbi.nlm.nih.gov/5/")
    assert page.content == (
        "# On tides\n\n**This work has been retracted.**\n\nTide Group\n\nSea · 2020-03 · PMID 5\n\n"
        "## Abstract\n\n### RESULTS\n\n10³ m, p < 0.05"
    )
    assert page.notes == ("This is not the full text, only the work's record with its abstract.",)
    assert web.server.requests[0].params["api_key"] == "secret"


@pytest.mark.parametrize(
    ("url", "reply"),
    [
        ("https://pubmed.ncbi.nlm.nih.gov/5/", "<PubmedArticleSet/>"),
        ("https://pmc.ncbi.nlm.nih.gov/articles/PMC5/", "<pmc-articleset><error>No</error></pmc-articleset>"),
    ],
)
def test_an_unknown_id_is_not_found(web, url, reply):
    web.add(EFETCH, reply, "text/xml")
    with pytest.raises(DaedraError, match="has no") as caught:
        web.fetch(url)
    assert (caught.value.status, web.asked) == (404, [EFETCH])


def test_europe_pmc_falls_back_to_the_front_matter(web):
    web.add("www.ebi.ac.uk/europepmc/webservices/rest/PMC5/fullTextXML", JATS, "application/xml")
    web.add(EFETCH, f"<pmc-articleset><article>{FRONT}</article></pmc-articleset>", "text/xml")
    assert web.fetch("https://europepmc.org/article/PMC/PMC5").content.endswith("The whole text.")
    assert "not the full text" in web.fetch("https://europepmc.org/article/PMC/PMC6").notes[0]


def test_a_doi_whose_page_is_readable_asks_no_service(web):
    web.add("doi.org/10.1234/tide", ARTICLE)
    assert (web.fetch(DOI).via, len(web.asked)) == ("local", 1)


@pytest.fixture
def refused(web):
    web.add("doi.org/10.1234/tide", status=403)
    crossref = {"title": ["Tides"], "author": [{"given": "A", "family": "Bo"}], "issued": {"date-parts": [[2020, 3]]}}
    web.add("api.crossref.org/works/10.1234/tide", {"message": crossref})
    return web


def test_then_the_full_text_in_pubmed_central(refused):
    refused.add(OPENALEX, {"locations": [{"landing_page_url": "https://www.ncbi.nlm.nih.gov/pmc/articles/5"}]})
    refused.add(EFETCH, f"<pmc-articleset>{JATS}</pmc-articleset>", "text/xml")
    page = refused.fetch(DOI)
    assert (page.via, page.format, page.url) == ("doi", "jats", "https://pmc.ncbi.nlm.nih.gov/articles/PMC5/")
    assert "HTTP 403" in page.notes[-1]


def test_then_an_open_pdf_but_no_closed_one(refused):
    copies = [
        {"is_oa": False, "pdf_url": "https://closed.example/a.pdf"},
        {"is_oa": True, "pdf_url": "https://wall.example/a.pdf"},
        {"is_oa": True, "pdf_url": "https://open.example/a.pdf", "version": "submittedVersion"},
    ]
    refused.add(OPENALEX, {"locations": copies})
    refused.add("wall.example/a.pdf", ARTICLE)
    refused.add("open.example/a.pdf", PDF, "application/pdf")
    page = refused.fetch(DOI)
    assert (page.url, page.format) == ("https://open.example/a.pdf", "pdf")
    assert "a preprint" in page.notes[0]
    assert "closed.example/a.pdf" not in refused.asked


def test_then_the_record_marked_as_such(refused):
    refused.add(OPENALEX, {"abstract_inverted_index": {"rise": [1, 3], "Tides": [0], "and": [2]}})
    page = refused.fetch(DOI)
    assert page.content == f"# Tides\n\nA Bo\n\n2020-03 · <{DOI}>\n\n## Abstract\n\nTides rise and rise"
    assert page.notes[0].startswith("This is not the full text")


def test_a_record_says_when_no_open_copy_could_be_looked_for(refused):
    refused.add(OPENALEX, status=429)
    page = refused.fetch(DOI)
    assert page.partial
    assert "The search for an open copy failed: api.openalex.org: too many requests" in page.notes[0]


def test_a_publisher_that_hangs_leaves_time_for_the_record(refused):
    refused.add("doi.org/10.1234/tide", lambda exchange: exchange.hang())
    assert refused.fetch(DOI, timeout=4).title == "Tides"


def test_a_title_loses_its_tags_but_not_what_only_looks_like_one(web):
    web.add("api.crossref.org/works/10.1234/tide", {"message": {"title": ["<i>Tides</i> in a List<T>"]}})
    assert web.fetch(DOI).title == "Tides in a List<T>"


def test_a_doi_of_datacite(web):
    web.add("api.datacite.org/dois/10.1234/tide", {"data": {"attributes": {"titles": [{"title": "Tide tables"}]}}})
    assert web.fetch(DOI).title == "Tide tables"


def test_arxiv_prefers_html_unless_there_is_none_or_pages_are_asked_for(web):
    web.add("arxiv.org/html/2401.00001", ARTICLE)
    for paper in ("2401.00001", "2401.00002"):
        web.add(f"arxiv.org/pdf/{paper}", PDF, "application/pdf")
    assert web.fetch("https://arxiv.org/pdf/2401.00001").format == "html"
    assert web.fetch("https://arxiv.org/pdf/2401.00001", pages="1").format == "pdf"
    assert web.fetch("https://arxiv.org/pdf/2401.00002").format == "pdf"
    assert web.fetch("https://arxiv.org/html/2401.00002").format == "pdf"


def test_ncbi_stands_in_for_a_limited_europe_pmc(web):
    web.add("www.ebi.ac.uk/europepmc/webservices/rest/PMC5/fullTextXML", status=429)
    web.add(EFETCH, f"<pmc-articleset>{JATS}</pmc-articleset>", "text/xml")
    assert web.fetch("https://europepmc.org/article/PMC/PMC5").content.endswith("The whole text.")


def test_a_notice_of_europe_pmc_is_not_the_article(web):
    web.add("www.ebi.ac.uk/europepmc/webservices/rest/PMC5/fullTextXML", "<article><p>Down for maintenance</article>")
    web.add(EFETCH, f"<pmc-articleset>{JATS}</pmc-articleset>", "text/xml")
    assert web.fetch("https://europepmc.org/article/PMC/PMC5").content.endswith("The whole text.")


@pytest.mark.parametrize("written", ["10.1234/tide", "doi:10.1234/tide", "DOI: 10.1234/tide"])
def test_a_doi_that_is_not_written_as_an_address(refused, written):
    assert refused.fetch(written).title == "Tides"


@pytest.mark.parametrize(
    "work",
    [
        {"ids": {"pmcid": "PMC5"}},
        {"locations": [{"landing_page_url": "https://europepmc.org/article/PMC/PMC5"}]},
        {"best_oa_location": {"pdf_url": "https://open.example/a.pdf"}},
    ],
)
def test_each_lead_to_an_open_copy_is_followed(refused, work):
    refused.add(OPENALEX, work)
    refused.add(EFETCH, f"<pmc-articleset>{JATS}</pmc-articleset>", "text/xml")
    refused.add("open.example/a.pdf", PDF, "application/pdf")
    assert refused.fetch(DOI).content.endswith("The whole text.")


def test_copies_that_fail_leave_the_record_and_the_reason(refused):
    copy = {"is_oa": True, "pdf_url": "https://open.example/a.pdf"}
    refused.add(OPENALEX, {"ids": {"pmcid": "PMC5"}, "locations": [copy]})
    refused.add(EFETCH, status=429)
    refused.add("open.example/a.pdf", PDF[:100], "application/pdf")
    page = refused.fetch(DOI)
    assert (page.title, page.partial) == ("Tides", True)
    assert "PubMed Central: too many requests" in page.notes[0]


@pytest.mark.parametrize("abstract", ["Rose (P < .05) twice", "<jats:p>Rose</jats:p><jats:p>(P < .05) twice</jats:p>"])
def test_an_abstract_that_is_not_well_formed(refused, abstract):
    refused.add("api.crossref.org/works/10.1234/tide", {"message": {"title": ["Tides"], "abstract": abstract}})
    assert " ".join(refused.fetch(DOI).content.split()).endswith("Rose (P < .05) twice")


@pytest.mark.parametrize("reply", [{"status": 501}, {"status": 302, "headers": {"Location": "/abs/2401.01234"}}])
def test_arxivs_pdf_is_read_when_its_html_is_not_the_paper(web, reply):
    web.add("arxiv.org/html/2401.01234", **reply)
    web.add("arxiv.org/abs/2401.01234", ARTICLE)
    web.add("arxiv.org/pdf/2401.01234", PDF, "application/pdf")
    page = web.fetch("https://arxiv.org/pdf/2401.01234")
    assert (page.format, page.notes) == ("pdf", ())


def test_a_doi_is_looked_up_outside_the_quota_and_the_cooldown_of_search(refused):
    refused.add("api.openalex.org/works", status=429, headers={"Retry-After": "600"})
    refused.add(OPENALEX, {"title": "Tides", "abstract_inverted_index": {"Rising": [0]}})
    client = refused.client(DAEDRA_OPENALEX_QUOTA="1/day")
    with pytest.raises(DaedraError):
        client.search("tides", backends=["openalex"], timeout=2)
    assert "Rising" in client.fetch("https://doi.org/10.1234/tide").content
