"""Which pages a crawl takes."""

import pytest

from daedra import DaedraError
from daedra.crawling.scope import Scope, page_key
from tests.crawling.site import leaves, page, sitemap


def to(location):
    return lambda exchange: exchange.redirect(location)


@pytest.mark.parametrize("root", ["/docs", "/docs/", "/docs/index.html", "/old"])
def test_the_scope_is_the_sub_path_after_the_roots_redirect(site, root):
    home = page("home", "/docs/a", "/docs-old/b", "/blog", "/docs/%2e%2e/blog", "http://other.example/docs/c")
    web = site(
        {"/docs": to("/docs/"), "/old": to("/docs/"), "/docs/": home, "/docs/index.html": home, **leaves("/docs/a")}
    )
    assert web.crawled(root)[1:] == ["/docs/a"]
    assert not [path for path in web.asked if "blog" in path or "docs-old" in path]


def test_a_folder_that_forwards_to_its_first_page_stays_the_scope(site):
    web = site({"/docs/": to("/docs/intro"), "/docs/intro": page("intro", "/docs/next"), **leaves("/docs/next")})
    assert web.crawled("/docs/") == ["/docs/intro", "/docs/next"]
    assert "at or below" in web.crawl("/docs/intro").notes[0]


def test_a_redirect_out_of_scope_is_not_followed(site):
    web = site({"/docs/": page("home", "out"), "/docs/out": to("/login"), **leaves("/login")})
    assert [(failed.kind, "scope" in failed.error) for failed in web.crawl("/docs/").errors] == [("refused", True)]
    assert "/login" not in web.asked


def test_www_and_the_scheme_are_spellings_of_the_site():
    scope = Scope("https://a.org/", "https://a.org/", (), ())
    assert scope.address("http://WWW.a.org/x y?utm_source=z#top") == "https://a.org/x%20y"
    assert [scope.address(url) for url in ("https://b.a.org/", "https://a.org:8443/", "http://[/")] == [None] * 3
    assert page_key("https://a.org/x/index.html;jsessionid=1?PHPSESSID=2&b=1") == page_key("http://www.a.org/x?b=1")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": ["*/api/*"]}, ["/d/api/x"]),
        ({"include": "api"}, ["/d/api/x"]),
        ({"include": ["/d/api/*", "*guide"]}, ["/d/guide", "/d/api/x"]),
        ({"exclude": ["api/*"]}, ["/d/", "/d/guide"]),
        ({"exclude": ["/d/"], "include": ["*"]}, []),
    ],
)
def test_globs(site, options, expected):
    web = site({"/d/": page("home", "guide", "api/x"), **leaves("/d/guide", "/d/api/x")})
    assert web.crawled("/d/", **options) == expected
    assert web.asked[1:] == [path for path in web.asked[1:] if path in expected]


def test_included_pages_are_found_behind_others(site):
    web = site({"/": page("home", "/hub"), "/hub": page("hub", "/api/x"), **leaves("/api/x")})
    assert web.crawled(include=["*/api/*"]) == ["/api/x"]


def test_shallow_pages_come_first_unless_others_match_the_query(site):
    paths = ("/a/b/caching", "/a/b/c", "/a/b", "/z")
    links = (*paths[:1], ("/a/b/c", "Cached results"), *paths[2:])
    for lists in ({}, {"/sitemap.xml": sitemap(*(f"BASE{path}" for path in paths))}):
        web = site({"/": page("home", *links), **leaves(*paths), **lists})
        assert web.crawled(max_pages=3) == ["/", "/z", "/a/b"]
        assert web.crawled(max_pages=3, query="how to cache") == ["/", "/a/b/caching", "/a/b/c"]


def test_furniture_and_documents_come_after_deeper_pages(site):
    web = site({"/": page("home", "/search.html", "/login?next=a", "/all.pdf", "/a/b"), **leaves("/a/b")})
    assert (web.crawled(max_pages=2), web.asked) == (["/", "/a/b"], ["/", "/a/b"])


@pytest.mark.parametrize("concurrency", [1, 16])
def test_the_budget_is_met_and_never_overshot(site, concurrency):
    paths = [f"/p{n}" for n in range(40)]
    web = site({"/": page("home", "/gone", *paths), **leaves(*paths)})
    result = web.crawl(max_pages=7, concurrency=concurrency)
    assert (len(result.pages), len(result.errors), len(web.asked)) == (7, 1, 8)


def test_no_page_comes_twice(site):
    links = ("/a", "/a#part", "/a?utm_source=x", "/a/", "/moved", "/copy", "/print", "/index.html", "/refresh")
    routes = {
        "/": page("home", *links),
        "/a": page("a"),
        "/copy": page("a"),
        "/moved": to("/a"),
        "/refresh": '<html><meta http-equiv="refresh" content="0; url=/a">',
        "/print": page("a for printing", head='<link rel="canonical" href="/a">'),
    }
    web = site(routes)
    result = web.crawl(concurrency=1)
    assert (web.paths(result), result.errors, web.asked.count("/a")) == (["/", "/a"], (), 1)


def test_a_canonical_link_to_the_front_page_on_every_page_loses_none(site):
    head = '<link rel="canonical" href="/">'
    assert site({"/": page("home", "/a", head=head), "/a": page("a", head=head)}).crawled() == ["/", "/a"]


@pytest.mark.parametrize("first", ["/calendar/2026/1", "/events?year=2026&month=1", "/day/2026-01-1"])
def test_an_endless_calendar_does_not_eat_the_budget(site, first):
    def calendar(exchange):
        if not exchange.path.startswith(first[:-1]):
            return exchange.reply(status=404)
        number = int(exchange.path.removeprefix(first[:-1]))
        return exchange.reply(page(f"month {number}", f"{first[:-1]}{number + 1}", f"{first[:-1]}{number + 2}"))

    chain = {f"/p{n}": page(f"p{n}", f"/p{n + 1}") for n in range(8)}
    web = site({"/": page("home", first, "/p0"), **chain, **leaves("/p8")}, default=calendar)
    found = web.crawled(max_pages=50)
    assert len(found) <= 14
    assert web.crawled(max_pages=10, concurrency=1) == ["/", *chain, "/p8"]


def test_assets_and_ever_deeper_paths_are_left_alone(site):
    assets = ("/a.PNG", "/s.css?v=1", "/app.js", "/x.tar.gz", "/_sources/a.rst.txt", "mailto:a@b.c")
    web = site({"/": page("home", *assets, "/Node.js", "loop/")}, default=lambda ex: ex.reply(page(ex.path, "loop/")))
    assert web.crawled() == ["/", "/Node.js", "/loop/", "/loop/loop/"]


def test_a_site_of_duplicates_is_given_up(site):
    web = site({"/": page("home", *(f"/p{n}" for n in range(200)))}, default=page("same"))
    assert "gave up" in web.crawl(max_pages=3).notes[0]
    assert len(web.asked) == 60


@pytest.mark.parametrize(
    "options",
    [{"max_pages": 0}, {"max_pages": 501}, {"concurrency": 17}, {"depth": 6}, {"delay_ms": -1}, {"include": [1]}],
)
def test_a_bad_option_is_named_before_any_request(site, options):
    web = site({})
    with pytest.raises(DaedraError, match=next(iter(options))) as caught:
        web.crawl(**options)
    assert (caught.value.kind, web.server.requests) == ("invalid_input", [])
