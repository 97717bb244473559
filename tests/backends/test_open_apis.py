"""The keyless services that answer with JSON."""

import pytest

from daedra.backends import Hit
from daedra.errors import BlockedError, CredentialError, HttpError, QueryRejectedError, RateLimitedError
from daedra.searching.parsing import parse_query
from tests.backends.offline import BACKENDS, NOW, parsed, request_of

QUESTION = "How does a tide mill work?"
WEEK_AGO = int(NOW.timestamp()) - 7 * 86_400


def rest_after(*args, **options):
    with pytest.raises(RateLimitedError) as caught:
        parsed(*args, **options)
    return caught.value.retry_after


def test_mwmbl_request():
    request = request_of("mwmbl", QUESTION, time_range="d")
    assert (request.url, request.params, request.headers) == (
        "https://api.mwmbl.org/api/v2/search/",
        {"q": QUESTION},
        {},
    )


def test_mwmbl_limits():
    assert rest_after("mwmbl", {"detail": "Rate limit exceeded"}, 429) is None
    assert rest_after("mwmbl", {"detail": "Monthly quota exceeded"}, 429) == 86_400
    with pytest.raises(CredentialError, match="MWMBL_API_KEY"):
        parsed("mwmbl", {}, 401, key="k")


def test_marginalia_request():
    request = request_of("marginalia", "what is tcp/ip? site:a.org", limit=5, region="se")
    assert request.url == "https://api.marginalia.nu/public/search/tcp%2Fip%20site%3A%2A.a.org"
    assert request.params == {"count": 5, "nsfw": 1, "lang": "sv"}
    keyed = request_of("marginalia", " ".join(f"word{n}" for n in range(20)), key="k", region="jp", safe_search="off")
    assert (keyed.url, keyed.headers) == ("https://api2.marginalia-search.com/search", {"API-Key": "k"})
    assert keyed.params == {"query": "word10 word11 word12 word13 word14 word15", "count": 10, "nsfw": 0}


def test_marginalia_admits_what_it_cannot_filter():
    query = parse_query("x", region="jp", time_range="w", include_domains=["a.org", "b.org"])
    assert BACKENDS["marginalia"].ignored_filters(query) == ("region", "time_range", "domains")


def test_marginalia_limits():
    assert rest_after("marginalia", "", 503) == rest_after("marginalia", "QPM Limit Exceeded", 429) == 60
    assert rest_after("marginalia", "Daily Limit Exceeded", 429) == 3600


def test_hackernews_request():
    request = request_of("hackernews", QUESTION, limit=7, time_range="w")
    assert request.url == "https://hn.algolia.com/api/v1/search"
    assert request.params == {
        "query": "tide mill work",
        "tags": "story",
        "hitsPerPage": 7,
        "numericFilters": f"created_at_i>{WEEK_AGO}",
    }
    assert request_of("hackernews", "rust async runtime speed").params["optionalWords"] == "async,runtime,speed"


def test_hackernews_links_to_the_thread_of_a_story_without_an_address():
    story = {
        "objectID": "7",
        "title": "Ask",
        "url": None,
        "points": 1,
        "num_comments": 2,
        "created_at": "2026-01-02T03",
    }
    (hit,) = parsed("hackernews", {"hits": [story]}).hits
    assert (hit.title, hit.url, hit.published) == ("Ask", "https://news.ycombinator.com/item?id=7", "2026-01-02")
    assert hit.description == "1 point, 2 comments on Hacker News · 2026-01-02"


def test_wikipedia_request():
    request = request_of("wikipedia", QUESTION, region="de", limit=3)
    assert request.url == "https://de.wikipedia.org/w/api.php"
    assert request.params == {
        "action": "query",
        "list": "search",
        "format": "json",
        "srsearch": "tide mill work",
        "srlimit": 3,
        "srenablerewrites": 1,
    }
    assert "User-Agent" not in request.headers
    assert request_of("wikipedia", "Talk:x a*b").params["srsearch"] == "Talk x a b"
    long = request_of("wikipedia", "x" * 400).params["srsearch"]
    assert len(long) == 300


def test_wikipedia_builds_addresses_from_titles():
    [hit] = parsed("wikipedia", {"query": {"search": [{"title": "100% C# (why?)"}]}}).hits
    assert hit.url == "https://en.wikipedia.org/wiki/100%25_C%23_(why%3F)"


def test_wikipedia_errors_come_with_status_200():
    with pytest.raises(HttpError) as caught:
        parsed("wikipedia", {"error": {"code": "cirrussearch-too-busy-error"}})
    assert caught.value.transient
    with pytest.raises(QueryRejectedError):
        parsed("wikipedia", {"error": {"code": "cirrussearch-query-too-long"}})
    assert rest_after("wikipedia", "", 503, headers={"retry-after": "60"}) == 60


def test_stackexchange_request():
    request = request_of("stackexchange", QUESTION, limit=100, time_range="w")
    assert request.url == "https://api.stackexchange.com/2.3/search/advanced"
    assert request.params == {
        "site": "stackoverflow",
        "q": "tide mill work",
        "sort": "relevance",
        "order": "desc",
        "pagesize": 100,
        "filter": "withbody",
        "fromdate": WEEK_AGO,
    }


def test_stackexchange_limits():
    throttled = {"error_id": 502, "error_name": "throttle_violation", "error_message": "available in 8123 seconds"}
    assert rest_after("stackexchange", throttled, 400) == 8123
    assert rest_after("stackexchange", throttled | {"error_message": "Violation of backoff parameter"}, 400) is None
    answer = parsed("stackexchange", {"items": [{"title": "A", "link": "https://a.org/"}], "backoff": 10})
    assert (len(answer.hits), answer.rest_seconds) == (1, 10)


def test_github_request():
    request = request_of("github", QUESTION, limit=4, time_range="w")
    assert request.url == "https://api.github.com/search/repositories"
    assert request.params == {"q": "tide mill work pushed:>2026-03-03", "per_page": 4}
    assert request.headers == {"Accept": "application/vnd.github+json"}


def test_github_keeps_private_repositories_out_and_drops_a_bad_token():
    assert request_of("github", key="t").params["q"] == "tide mill is:public"
    assert not parsed("github", {"items": [{"html_url": "https://github.com/a/b", "private": True}]}, key="t").hits
    again = parsed("github", {"message": "Bad credentials"}, 401, key="t")
    assert "Authorization" not in again.headers
    assert "GITHUB_TOKEN was refused" in parsed("github", {"items": []}, key="t", request=again).note


def test_github_limits():
    limited = {"message": "API rate limit exceeded for 192.0.2.1."}
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(NOW.timestamp()) + 25)}
    assert rest_after("github", limited, 403, headers=spent) == 25
    assert rest_after("github", limited, 403, headers=spent | {"retry-after": "5"}) == 5
    assert parsed("github", {"items": []}, headers=spent).rest_seconds == 25
    with pytest.raises(RateLimitedError, match=r"^[^.]*in 60 s$"):
        parsed("github", limited, 403)
    with pytest.raises(BlockedError):
        parsed("github", {"message": "Forbidden"}, 403)
    with pytest.raises(QueryRejectedError, match="cannot be searched"):
        parsed("github", {"message": "Validation Failed", "errors": [{"message": "cannot be searched"}]}, 422)


def test_wiby_request():
    request = request_of("wiby", QUESTION + " !g")
    assert (request.url, request.params) == ("https://wiby.me/json/", {"q": "tide mill work g"})
    assert "nsfw" in request_of("wiby", safe_search="off").params


def test_ddg_instant_request():
    request = request_of("ddg-instant", "!w Tide")
    assert request.url == "https://api.duckduckgo.com/"
    assert request.params == {
        "q": '"!w" Tide',
        "format": "json",
        "no_html": "1",
        "no_redirect": "1",
        "skip_disambig": "1",
        "t": "daedra",
    }


def test_ddg_instant_takes_202_and_passes_over_its_own_topics():
    answer = {
        "Heading": "Tide",
        "AbstractURL": "",
        "Results": [{"FirstURL": "https://tide.example/", "Text": "Official site"}],
        "RelatedTopics": [{"FirstURL": "https://duckduckgo.com/Sea", "Text": "Sea"}],
    }
    assert parsed("ddg-instant", answer, 202).hits == [Hit("Tide: Official site", "https://tide.example/")]
    with pytest.raises(HttpError) as caught:
        parsed("ddg-instant", "")
    assert caught.value.transient
