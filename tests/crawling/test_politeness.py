import pytest

from daedra import DaedraError
from daedra.net.throttle import Throttle
from daedra.runtime.deadline import Deadline
from tests.crawling.site import leaves, page
from tests.support.sites import CHALLENGE

ROBOTS = """\ufeffUser-agent: *
Disallow: /

User-agent: Daedra
Disallow: /private
Allow: /private/open
Disallow: /*.php$"""
ROUTES = {
    "/": page("home", "/private/x", "/private/open", "/a.php", "/sneak"),
    "/sneak": lambda exchange: exchange.redirect("/private/y"),
    **leaves("/private/x", "/private/y", "/private/open", "/a.php"),
}


def failing(status, **options):
    return lambda exchange: exchange.reply(status=status, **options)


def test_robots_txt_is_obeyed_on_redirects_too_and_what_it_forbids_is_listed(site):
    web = site({"/robots.txt": ROBOTS, **ROUTES})
    result = web.crawl()
    assert (web.paths(result), result.errors) == (["/", "/private/open"], ())
    assert sorted(result.blocked_by_robots) == [web.url + path for path in ("/a.php", "/private/x", "/private/y")]
    assert sorted(web.asked) == ["/", "/private/open", "/sneak"]
    assert {seen.headers["User-Agent"].split("/")[0] for seen in web.server.requests} == {"daedra"}
    assert len(web.crawled(ignore_robots=True)) == 5


def test_a_forbidden_site_gets_no_request_but_for_robots_txt(site):
    web = site({"/robots.txt": "User-agent: *\nDisallow: /", **ROUTES})
    with pytest.raises(DaedraError, match=r"robots\.txt forbids") as caught:
        web.crawl()
    assert (caught.value.kind, len(web.server.requests)) == ("refused", 1)


@pytest.mark.parametrize("status", [401, 403, 404])
def test_an_unavailable_robots_txt_allows_everything(site, status):
    assert site({"/robots.txt": failing(status), **leaves("/")}).crawled() == ["/"]


@pytest.mark.parametrize("body", ["", CHALLENGE])
def test_a_5xx_on_robots_txt_means_do_not_crawl(site, body):
    web = site({"/robots.txt": failing(503, body=body), **leaves("/")})
    with pytest.raises(DaedraError, match=r"robots\.txt.*503.*not to crawl") as caught:
        web.crawl()
    assert (caught.value.kind, web.asked) == ("refused", [])
    assert web.crawled(ignore_robots=True) == ["/"]


def test_a_long_crawl_delay_leaves_time_only_for_the_root(site):
    web = site({"/robots.txt": "User-agent: *\nCrawl-delay: 30", "/": page("home", "/a")})
    result = web.crawl(timeout=20)
    assert (web.paths(result), result.stopped, len(web.server.requests)) == (["/"], "timeout", 2)
    assert web.crawled(timeout=20, urls_only=True) == ["/", "/a"]


def test_no_request_comes_before_delay_ms_is_over(site):
    web = site(leaves("/"))
    with pytest.raises(DaedraError, match=r"delay_ms.*after the deadline"):
        web.crawl(timeout=20, delay_ms=30_000)
    assert len(web.server.requests) == 1


def test_a_page_is_asked_again_after_a_429(site):
    replies = [failing(429, headers={"Retry-After": 0}), lambda exchange: exchange.reply(page("a"))]
    assert site({"/": page("home", "/a"), "/a": lambda exchange: replies.pop(0)(exchange)}).crawled() == ["/", "/a"]


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_retry_after_ends_the_whole_crawl(site, status):
    web = site({"/": page("home", "/a", "/b"), "/a": failing(status, headers={"Retry-After": 900}), **leaves("/b")})
    result = web.crawl(concurrency=1)
    assert (web.paths(result), result.stopped, web.asked) == (["/"], "rate_limited", ["/", "/a"])


def test_a_429_pauses_and_then_spaces_all_requests_until_they_succeed_again(clock):
    clock.now = 0
    throttle = Throttle(0, clock)
    assert [throttle.try_start(), throttle.try_start()] == [0, 0]
    throttle.slow_down(3)
    throttle.slow_down(2)
    assert throttle.try_start() == 3
    clock.advance(3)
    throttle.wait(Deadline(1, clock=clock))
    assert throttle.try_start() == 0.25
    for _ in range(50):
        throttle.recover()
    assert throttle.try_start() < 0.01


def test_every_address_passes_the_guard(site):
    closed = site(leaves("/"), allow_private=False)
    with pytest.raises(DaedraError, match="private") as caught:
        closed.crawl()
    assert (caught.value.kind, closed.server.requests) == ("refused", [])
    web = site(leaves("/"), deny_hosts=["localhost"])
    web.routes["/robots.txt"] = f"Sitemap: http://localhost:{web.server.server_port}/elsewhere"
    assert web.crawled() == ["/"]
    assert "/elsewhere" not in web.asked


def test_connections_never_outnumber_the_concurrency(site):
    paths = [f"/p{n}" for n in range(30)]
    web = site({"/": page("home", *paths), **leaves(*paths)})
    assert len(web.crawled(max_pages=31, concurrency=3)) == 31
    assert web.server.connections <= 3


def test_rules_for_a_part_of_our_name_are_not_ours(site):
    assert site({"/robots.txt": "User-agent: ra\nDisallow: /", "/": page("home")}).crawled() == ["/"]


@pytest.mark.parametrize(
    ("robots", "refused"),
    [
        ("User-Agent: *\nContent-Signal: search=no, ai-input = no\nAllow: /", ["search", "ai-input"]),
        ("User-agent: *\nContent-Signal: ai-train=no\n\nUser-agent: daedra\ncontent-signal: search=no", ["search"]),
        ("User-agent: other\nContent-Signal: search=no\n\nUser-agent: *\n# Content-Signal: ai-input=no", []),
    ],
)
def test_the_caller_is_told_what_a_content_signal_asks(site, robots, refused):
    notes = " ".join(site({"/robots.txt": robots, "/": page("home")}).crawl().notes)
    assert [name for name in ("search", "ai-input", "ai-train") if f"({name}=no)" in notes] == refused
