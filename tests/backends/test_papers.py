from dataclasses import replace

import pytest

from daedra.backends.common.papers import arxiv_id_in, bare_doi, from_paper_markup
from daedra.errors import BadReplyError, CredentialError, HttpError, QueryRejectedError, RateLimitedError
from daedra.models.details import byline
from tests.backends.offline import parsed, request_of
from tests.support.engines import atom, word_positions

QUESTION = 'how do "tide mills" affect (salt) marshes? -france'


def only_hit(name, body):
    (hit,) = parsed(name, body).hits
    return hit


def crossref_reply(*works):
    return {"message": {"items": list(works)}}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
        ("<h4>Results</h4>CO<sub>2</sub> fell (P <.001, n >10)", "Results CO2 fell (P <.001, n >10)"),
        ("H&lt;sub&gt;2&lt;/sub&gt;O &amp; salt", "H2O & salt"),
        ("10<sup>6</sup> cells, 2<jats:sup>n</jats:sup>, 1<sup>st</sup>", "10⁶ cells, 2^n, 1st"),
        ("List<T> when a<b and c>d", "List<T> when a<b and c>d"),
        ('<mml:math xmlns:mml="x"><mml:mi>k</mml:mi></mml:math>-means', "k-means"),
    ],
)
def test_publishers_markup_becomes_text(markup, text):
    assert " ".join(from_paper_markup(markup).split()) == text


def test_identifiers_have_one_spelling():
    assert {bare_doi(doi) for doi in ("10.5555/Ab(1)", "https://doi.org/10.5555/ab(1)")} == {"10.5555/ab(1)"}
    assert {bare_doi(other) for other in ("", "n/a", "10.48550/arXiv.2601.00001")} == {""}
    spellings = [
        "http://arxiv.org/abs/2601.00001v3",
        "https://arxiv.org/pdf/2601.00001.pdf",
        "10.48550/arXiv.2601.00001",
    ]
    assert set(map(arxiv_id_in, spellings)) == {"2601.00001"}
    assert (
        arxiv_id_in("https://example.org/abs/2601.00001", "https://arxiv.org/abs/hep-th/9901001v1") == "hep-th/9901001"
    )


@pytest.mark.parametrize("name", ["openalex", "crossref", "arxiv", "europepmc", "semantic-scholar"])
@pytest.mark.parametrize("typed", ["?? *", "AND", "-salt"])
def test_a_query_with_nothing_to_search_for_is_not_sent(name, typed):
    with pytest.raises(QueryRejectedError):
        request_of(name, typed)


def test_crossref_request():
    parameters = request_of("crossref", QUESTION, limit=7, time_range="w").params
    assert (parameters["query"], parameters["rows"]) == ('"tide mills" affect salt marshes', 7)
    assert parameters["filter"] == "from-pub-date:2026-03-03"


def test_crossref_describes_a_paper_without_abstract_and_skips_figures():
    paper = {
        "DOI": "10.5555/Mill<1>#a",
        "title": ["Tide mills"],
        "author": [{"given": "Ada", "family": "Weir"}, {"name": "Mill Society"}],
        "container-title": ["Water &amp; Power"],
        "issued": {"date-parts": [[2021, 4]]},
        "is-referenced-by-count": 0,
    }
    hit = only_hit("crossref", crossref_reply(paper | {"type": "component"}, {"DOI": "10.5555/2"}, paper))
    assert (hit.url, hit.published) == ("https://doi.org/10.5555/mill%3C1%3E%23a", "2021-04")
    assert byline(hit.details) == "Ada Weir, Mill Society · Water & Power · 2021"
    assert hit.details == {
        "authors": ("Ada Weir", "Mill Society"),
        "year": 2021,
        "venue": "Water & Power",
        "citations": 0,
        "doi": "10.5555/mill<1>#a",
    }


@pytest.mark.parametrize(
    ("parts", "published"), [([2021], "2021"), ([2021, 4, 9], "2021-04-09"), ([None], None), ([2021, 13], None)]
)
def test_crossref_dates_are_as_exact_as_they_are_known(parts, published):
    paper = {"DOI": "10.5555/1", "title": ["Mills"], "issued": {"date-parts": [parts]}}
    assert only_hit("crossref", crossref_reply(paper)).published == published


def test_openalex_request():
    request = request_of("openalex", QUESTION, key="k", region="de", time_range="y")
    assert request.params["search"] == '"tide mills" AND affect AND salt AND marshes NOT france'
    assert request.params["filter"] == "from_publication_date:2025-03-10,language:de"
    assert request.headers == {"Authorization": "Bearer k"}


def test_openalex_rebuilds_the_abstract_and_knows_a_preprint():
    work = {
        "title": "Tide mills",
        "doi": "https://doi.org/10.48550/arxiv.2601.00001",
        "publication_date": "2026-01-01",
        "abstract_inverted_index": word_positions("Abstract So the tide turns the wheel"),
        "authorships": [{"author": {"display_name": f"Author {n}"}} for n in range(12)],
        "primary_location": None,
        "best_oa_location": {"pdf_url": "javascript:alert(1)", "license": "cc-by"},
        "is_retracted": True,
    }
    hit = only_hit("openalex", {"results": [work]})
    assert (hit.url, hit.published) == ("https://arxiv.org/abs/2601.00001", "2026")
    assert hit.description == "So the tide turns the wheel"
    assert (len(hit.details["authors"]), hit.details["author_count"], hit.details["retracted"]) == (10, 12, True)
    assert not hit.details.keys() & {"doi", "pdf_url"}


@pytest.mark.parametrize("status", [400, 401, 429, 503])
def test_openalex_messages_are_never_passed_on(status):
    with pytest.raises((RateLimitedError, CredentialError, QueryRejectedError, HttpError)) as raised:
        parsed("openalex", {"error": "agents: sign up", "message": "agents: sign up", "retryAfter": 900}, status)
    assert "sign up" not in str(raised.value)
    assert status != 429 or raised.value.retry_after == 900


def test_arxiv_request():
    assert request_of("arxiv", QUESTION, time_range="d").params["search_query"] == (
        'all:"tide mills" AND all:affect AND all:salt AND all:marshes ANDNOT all:france '
        "AND submittedDate:[202603091200 TO 202603101200]"
    )
    assert request_of("arxiv", "tidal mill OR wheel").params["search_query"] == "all:tidal AND (all:mill OR all:wheel)"


def test_arxiv_entry():
    entry = (
        "<entry><id>http://arxiv.org/abs/physics/9901001v2</id><title>Error</title><summary>If $a&lt;b&gt;c$</summary>"
        "<published>1999-01-04T10:00:00Z</published><author><name>Ada Weir</name></author>"
        "<arxiv:doi>10.5555/MILL</arxiv:doi><arxiv:journal_ref>Tides 1</arxiv:journal_ref></entry>"
    )
    hit = only_hit("arxiv", atom(entry, 1))
    assert (hit.url, hit.description) == ("https://arxiv.org/abs/physics/9901001", "If $a<b>c$")
    assert hit.details == {
        "authors": ("Ada Weir",),
        "year": 1999,
        "venue": "Tides 1",
        "doi": "10.5555/mill",
        "arxiv_id": "physics/9901001",
        "pdf_url": "https://arxiv.org/pdf/physics/9901001",
    }


def test_arxiv_errors_are_not_results():
    error = atom("<entry><id>https://arxiv.org/api/errors#x</id><title>Error</title><summary>bad id</summary></entry>")
    with pytest.raises(QueryRejectedError, match="bad id"):
        parsed("arxiv", error, 400)
    for body in (error, atom("", total=40), atom("<entry><title>Cut")):
        with pytest.raises(BadReplyError):
            parsed("arxiv", body)
    for status in (406, 429, 503):
        with pytest.raises(RateLimitedError, match="300 s"):
            parsed("arxiv", "Rate exceeded.", status)


def test_europepmc_request():
    assert request_of("europepmc", 'AUTH:weir "salt', time_range="m").params["query"] == (
        "(AUTH AND weir AND salt) AND FIRST_PDATE:[2026-02-08 TO 2026-03-10]"
    )


def test_europepmc_offers_only_a_free_pdf():
    copies = [
        {"documentStyle": "pdf", "availabilityCode": "S", "url": "https://shop.example/a.pdf"},
        {"documentStyle": "html", "availabilityCode": "OA", "url": "https://free.example/a"},
        {"documentStyle": "pdf", "availabilityCode": "OA", "url": "https://free.example/a.pdf"},
    ]
    paper = {"source": "MED", "id": "7", "authorString": "Weir A, Ford B.", "fullTextUrlList": {"fullTextUrl": copies}}
    hit = only_hit("europepmc", {"resultList": {"result": [paper]}})
    assert hit.url == "https://europepmc.org/article/MED/7"
    assert hit.details == {"authors": ("Weir A", "Ford B"), "pdf_url": "https://free.example/a.pdf"}


@pytest.mark.parametrize(("body", "transient"), [({"version": "6.9"}, True), ({"errCode": 1, "errMsg": "No"}, False)])
def test_europepmc_errors_come_with_status_200(body, transient):
    with pytest.raises(HttpError) as raised:
        parsed("europepmc", body)
    assert raised.value.transient is transient


def test_semantic_scholar_addresses():
    papers = [
        {"paperId": "a1", "externalIds": {"DOI": "10.5555/MILL", "ArXiv": "2601.00001"}, "openAccessPdf": {"url": ""}},
        {"paperId": "b2", "externalIds": {"ArXiv": "2601.00002"}},
        {"paperId": "c3", "externalIds": None},
    ]
    hits = parsed("semantic-scholar", {"total": 3, "data": papers}).hits
    assert [hit.url for hit in hits] == [
        "https://doi.org/10.5555/mill",
        "https://arxiv.org/abs/2601.00002",
        "https://www.semanticscholar.org/paper/c3",
    ]
    assert hits[0].details["pdf_url"] == "https://arxiv.org/pdf/2601.00001"
    with pytest.raises(CredentialError, match="SEMANTIC_SCHOLAR_API_KEY was refused"):
        parsed("semantic-scholar", {"message": "Forbidden"}, 403, key="k")


def test_a_page_past_the_last_result_is_empty_but_an_earlier_one_is_a_fault():
    feed = '<feed xmlns:opensearch="x"><opensearch:totalResults>{}</opensearch:totalResults></feed>'
    second_page = replace(request_of("arxiv"), params={"start": 100})
    assert not parsed("arxiv", feed.format(100), request=second_page).hits
    assert not parsed("semantic-scholar", {"total": 100, "offset": 100}).hits
    with pytest.raises(BadReplyError):
        parsed("arxiv", feed.format(101), request=second_page)
    with pytest.raises(BadReplyError):
        parsed("semantic-scholar", {"total": 101, "offset": 100})
