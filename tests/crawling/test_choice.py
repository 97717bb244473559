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
    assert "exclude" not in options or web.asked[1:] == expected[1:]


def test_included_pages_are_found_behind_others_unless_a_sitemap_lists_them(site):
    routes = {"/": page("home", "/api/a", "/hub"), "/hub": page("hub", "/api/b"), **leaves("/api/a", "/api/b")}
    assert site(routes).crawled(include=["*/api/*"]) == ["/api/a", "/api/b"]
    assert "globs" in site(routes).crawl(include=[".*api.*"]).notes[0]
    listing = site(routes | {"/sitemap.xml": sitemap("BASE/hub", "BASE/api/b")})
    assert (len(listing.crawled(include=["*/api/*"])), "/hub" in listing.asked) == (2, False)


@pytest.mark.parametrize(("root", "first"), [("/docs/", "/docs/start/"), ("/", "/docs/start/intro")])
def test_a_redirect_into_the_folder_does_not_shrink_it(site, root, first):
    web = site({root: to(first), first: page("intro", "/docs/api/x"), **leaves("/docs/api/x")})
    assert web.crawled(root) == [first, "/docs/api/x"]


def test_a_duplicate_still_leads_to_its_links_and_the_original_is_preferred(site):
    routes = {
        "/": page("home", "/old", "/new", "/list", "/list?page=2"),
        "/old": page("leaf /new", "/list", head='<link rel="canonical" href="/new">'),
        "/list?page=2": page("leaf /list", "/post", head='<link rel="canonical" href="/list">'),
    }
    assert site(routes | leaves("/new", "/list", "/post")).crawled() == ["/", "/new", "/list", "/post"]


def test_a_spelling_that_fails_does_not_hide_the_one_that_works(site):
    web = site({"/": page("home", "/a.md", "/a", "/b", "/hub"), "/hub": page("hub", "/b/"), **leaves("/a", "/b/")})
    assert sorted(web.crawled()) == ["/", "/a", "/b/", "/hub"]


def test_a_stale_sitemap_does_not_use_up_the_crawl(site):
    stale = sitemap(*(f"BASE/gone{n}" for n in range(200)))
    assert site({"/": page("home", "/a"), "/sitemap.xml": stale, **leaves("/a")}).crawled(max_pages=2) == ["/", "/a"]


def test_dated_pages_that_end_are_all_read(site):
    days = [f"/2024/01/{day}/" for day in range(1, 9)]
    assert (
        len(site({"/": page("home", "/2024/01/"), "/2024/01/": page("month", *days), **leaves(*days)}).crawled()) == 10
    )


def test_names_that_only_look_like_assets_or_loops_are_pages(site):
    paths = ("/api/Series.map", "/api/v1/api/things/api", "/pom.xml")
    web = site({"/": page("home", *paths), **leaves(*paths)})
    assert (web.crawled(), web.crawled(include=["*.xml"])) == (["/", *paths[:2]], ["/pom.xml"])


def test_shallow_pages_come_first_unless_others_match_the_query(site):
    paths = ("/a/b/caching", "/a/b/c", "/a/b", "/z")
    links = (*paths[:1], ("/a/b/c", "Cached results"), *paths[2:])
    for lists in ({}, {"/sitemap.xml": sitemap(*(f"BASE{path}" for path in paths))}):
        web = site({"/": page("home", *links), **leaves(*paths), **lists})
        assert web.crawled(max_pages=3) == ["/", "/z", "/a/b"]
        assert web.crawled(max_pages=3, query="how to cache") == ["/", "/a/b/caching", "/a/b/c"]


def test_utility_pages_and_documents_come_after_deeper_pages(site):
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
    assert len(found) <= 15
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
