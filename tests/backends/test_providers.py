"""The services that need an address or a key."""

import pytest

from daedra.backends import Reply
from daedra.backends.firecrawl import Scraped, parse_scrape, scrape_request
from daedra.errors import BlockedError, CredentialError, HttpError, QueryRejectedError, RateLimitedError
from tests.backends.offline import BACKENDS, parsed, request_of

ALL = {"key": "K", "limit": 50, "region": "de", "safe_search": "strict", "time_range": "w"}
SITES = {"include_domains": ["a.org/docs"], "exclude_domains": ["b.org", "c.org/ads"]}
OPERATORS = "tide mill site:a.org/docs -site:b.org -site:c.org/ads"


def test_searxng_request():
    request = request_of("searxng", "!!g price <100 :fr", **ALL)
    assert request.url.endswith("/search")
    assert request.params == {
        "q": '"!!g" price "<100" ":fr"',
        "format": "json",
        "safesearch": 2,
        "language": "de-DE",
        "time_range": "week",
    }
    assert request.headers == {"Accept": "*/*", "Accept-Language": "de-DE,de;q=0.9"}


def test_searxng_failures():
    with pytest.raises(HttpError, match=r"add json to search\.formats"):
        parsed("searxng", "<html>", 403)
    down = {"results": [], "unresponsive_engines": [["one", "Zeitüberschreitung"]]}
    with pytest.raises(HttpError, match="one: Zeit"):
        parsed("searxng", down)
    assert "one: Zeit" in parsed("searxng", down | {"results": [{"url": "https://a.org/"}]}).note


def test_exa_request():
    request = request_of("exa", **ALL, **SITES)
    assert (request.url, request.headers) == ("https://api.exa.ai/search", {"x-api-key": "K"})
    assert request.json == {
        "query": "tide mill",
        "type": "auto",
        "numResults": 50,
        "contents": {"highlights": {"maxCharacters": 400}},
        "includeDomains": ["a.org"],
        "excludeDomains": ["b.org"],
        "userLocation": "DE",
        "moderation": True,
        "startPublishedDate": "2026-03-03T12:00:00.000Z",
    }


def test_serper_request():
    request = request_of("serper", **ALL, **SITES)
    assert (request.url, request.headers) == ("https://google.serper.dev/search", {"X-API-KEY": "K"})
    assert request.json == {"q": OPERATORS, "num": 10, "gl": "de", "hl": "de", "tbs": "qdr:w"}


def test_tavily_request():
    request = request_of("tavily", **ALL, **SITES)
    assert (request.url, request.headers) == ("https://api.tavily.com/search", {"Authorization": "Bearer K"})
    assert request.json == {
        "query": "tide mill",
        "max_results": 20,
        "country": "germany",
        "time_range": "week",
        "include_domains": ["a.org"],
        "exclude_domains": ["b.org"],
    }
    keyless = request_of("tavily", category="news", region="us")
    assert keyless.headers == {"X-Tavily-Access-Mode": "keyless"}
    assert keyless.json == {"query": "tide mill", "max_results": 10, "topic": "news"}


def test_brave_api_request():
    request = request_of("brave-api", **ALL, **SITES)
    assert request.url == "https://api.search.brave.com/res/v1/web/search"
    assert request.headers["X-Subscription-Token"] == "K"
    assert request.params == {
        "q": OPERATORS,
        "count": 20,
        "safesearch": "strict",
        "country": "DE",
        "search_lang": "de",
        "freshness": "pw",
        "result_filter": "web",
        "text_decorations": "false",
    }
    regions = [request_of("brave-api", region=code).params for code in ("jp", "br", "tw", "ke-sw")]
    assert [(p["country"], p.get("search_lang")) for p in regions] == [
        ("JP", "jp"),
        ("BR", "pt-br"),
        ("TW", "zh-hant"),
        ("ALL", None),
    ]
    assert len(request_of("brave-api", "ab " * 90).params["q"].split()) == 50
    assert len(request_of("brave-api", "longerword " * 45).params["q"]) <= 400


def test_a_missing_list_is_empty_where_the_service_documents_that():
    replies = {"brave-api": {"query": {}}, "serper": {"searchParameters": {}}, "firecrawl": {"data": {}}}
    assert not any(parsed(name, body).hits for name, body in replies.items())


def test_opencorporates_request():
    request = request_of("opencorporates", **ALL)
    assert request.url == "https://api.opencorporates.com/v0.4/companies/search"
    assert request.headers["X-API-TOKEN"] == "K"
    assert request.params == {
        "q": "tide mill",
        "order": "score",
        "per_page": 50,
        "country_code": "de",
        "incorporation_date": "2026-03-03:2026-03-10",
    }


def test_opencorporates_describes_a_company_from_its_fields():
    company = {
        "name": "TIDE MILL LTD",
        "company_number": "007",
        "jurisdiction_code": "gb",
        "company_type": None,
        "inactive": True,
        "incorporation_date": "1999-01-02",
        "registered_address_in_full": "1 Quay",
    }
    [hit] = parsed("opencorporates", {"results": {"companies": [{"company": company}]}}).hits
    assert hit.description == "no. 007 in gb · inactive · incorporated 1999-01-02 · 1 Quay"


def test_courtlistener_request():
    request = request_of("courtlistener", 'OR search /s (seiz* "home', **ALL)
    assert request.url == "https://www.courtlistener.com/api/rest/v4/search/"
    assert request.headers == {"Accept": "application/json", "Authorization": "Token K"}
    assert request.params == {
        "q": "or search seiz home",
        "type": "o",
        "order_by": "score desc",
        "highlight": "on",
        "filed_after": "2026-03-03",
    }
    assert request_of("courtlistener", '"plain view" doctrine').params["q"] == '"plain view" doctrine'


def test_courtlistener_describes_a_case_from_its_fields():
    case = {
        "caseName": "In re <mark>Mill</mark>",
        "absolute_url": "/opinion/1/mill/",
        "court": "Supreme Court",
        "dateFiled": "2001-02-03",
        "citation": ["1 U.S. 2"],
        "citeCount": 4,
        "opinions": [],
    }
    [hit] = parsed("courtlistener", {"results": [case]}).hits
    assert (hit.title, hit.url) == ("In re Mill", "https://www.courtlistener.com/opinion/1/mill/")
    assert hit.description == "Supreme Court · 2001-02-03 · 1 U.S. 2 · cited 4 times"


def test_firecrawl_request():
    request = request_of("firecrawl", **ALL, **SITES)
    assert (request.url, request.headers) == ("https://api.firecrawl.dev/v2/search", {"Authorization": "Bearer K"})
    assert request.json == {
        "query": "tide mill",
        "limit": 50,
        "country": "DE",
        "safe": True,
        "tbs": "qdr:w",
        "includeDomains": ["a.org"],
    }
    plain = request_of("firecrawl", "x" * 600)
    assert (plain.headers, plain.json) == ({}, {"query": "x" * 500, "limit": 10})


def test_firecrawl_scrape():
    request = scrape_request("https://a.org/", full=False, key=None, timeout=0.2)
    assert (request.json["timeout"], request.json["onlyMainContent"]) == (1000, True)
    body = b'{"data": {"markdown": "Text", "metadata": {"title": ["One", "Two"], "statusCode": %d}}}'
    assert parse_scrape(Reply(request, "", 200, {}, body % 200)) == Scraped("Text", "One", "", None)
    with pytest.raises(BlockedError, match="403"):
        parse_scrape(Reply(request, "", 200, {}, body % 403))


BAD_KEY, NO_CREDIT = (CredentialError, "key in {} was refused"), (CredentialError, "{} has no credit")
TOO_FAST, REJECTED = (RateLimitedError, "too many"), (QueryRejectedError, "rejected")


@pytest.mark.parametrize(
    ("name", "status", "body", "expected"),
    [
        ("searxng", 400, {"error": "Invalid value"}, REJECTED),
        ("exa", 401, {"error": "Invalid API key"}, BAD_KEY),
        ("exa", 402, {"error": "x", "tag": "NO_MORE_CREDITS"}, NO_CREDIT),
        ("exa", 400, {"error": "x"}, REJECTED),
        ("serper", 403, {"message": "Unauthorized."}, BAD_KEY),
        ("serper", 400, {"message": "Not enough credits"}, NO_CREDIT),
        ("serper", 400, {"message": "Query pattern not allowed for free accounts."}, REJECTED),
        ("tavily", 401, {"detail": {"error": "x"}}, BAD_KEY),
        ("tavily", 432, {"detail": {"error": "x"}}, NO_CREDIT),
        ("tavily", 433, {"detail": "x"}, NO_CREDIT),
        ("tavily", 434, {}, (HttpError, "no capacity")),
        ("tavily", 403, {"error": {"message": "x", "retry_after_seconds": 30}}, (RateLimitedError, "in 30 s")),
        ("brave-api", 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, BAD_KEY),
        ("brave-api", 422, {"error": {"code": "VALIDATION"}}, REJECTED),
        ("brave-api", 429, {"error": {"code": "RATE_LIMITED"}}, TOO_FAST),
        ("brave-api", 429, {"error": {"code": "QUOTA_LIMITED"}}, NO_CREDIT),
        ("brave-api", 402, {}, NO_CREDIT),
        ("opencorporates", 401, {"error": {"message": "Invalid Api Token"}}, BAD_KEY),
        ("opencorporates", 403, {"error": {"message": "Forbidden"}}, NO_CREDIT),
        ("opencorporates", 403, {"error": {"message": "Rate limit exceeded"}}, TOO_FAST),
        ("opencorporates", 429, {"error": {"message": "Daily quota exceeded"}}, NO_CREDIT),
        ("courtlistener", 401, {"detail": "Invalid token."}, BAD_KEY),
        ("courtlistener", 429, {"detail": "Request was throttled."}, TOO_FAST),
        ("courtlistener", 400, {"detail": "Unbalanced"}, REJECTED),
        ("firecrawl", 401, {"success": False, "error": "x"}, BAD_KEY),
        ("firecrawl", 402, {"success": False, "error": "x"}, NO_CREDIT),
        ("firecrawl", 429, {"retry_after_seconds": 7}, (RateLimitedError, "in 7 s")),
        ("firecrawl", 200, {"success": False, "error": "upstream"}, (HttpError, "upstream")),
    ],
)
def test_each_failure_is_known_whatever_its_status(name, status, body, expected):
    with pytest.raises(expected[0], match=expected[1].format(BACKENDS[name].key_variable)):
        parsed(name, body, status, key="K")
