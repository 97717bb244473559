import gzip
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import DaedraError
from daedra.crawling.sitemaps import SitemapEntry, sitemap_entries
from daedra.runtime.deadline import Deadline
from tests.crawling.site import leaves, page, sitemap


def entries(body):
    return list(sitemap_entries(body if isinstance(body, bytes) else body.encode(), Deadline(30)))


def test_links_are_followed_through_the_navigation_which_the_text_leaves_out(site):
    web = site({"/": page("home", "/a"), "/a": page("a", "b"), **leaves("/b")})
    result = web.crawl()
    assert (web.paths(result), result.sitemap_found) == (["/", "/a", "/b"], False)
    assert "link" not in result.pages[0].markdown
    document = result.to_dict()
    assert document["summary"] == {"requested": 25, "fetched": 3, "failed": 0}
    assert set(document["pages"][0]) == {"url", "title", "markdown", "links"}


@pytest.mark.parametrize(
    "lists",
    [
        {"/sitemap.xml": sitemap("BASE/a")},
        {"/sitemap_index.xml": sitemap("BASE/more", kind="sitemap"), "/more": sitemap("BASE/a")},
        {"/sitemap.txt": "\ufeffBASE/a\r\n\r\n"},
        {"/robots.txt": "Sitemap: BASE/odd-name", "/odd-name": sitemap("BASE/a")},
        {"/robots.txt": "Sitemap: BASE/gone.xml", "/sitemap.xml": sitemap("BASE/a")},
    ],
)
def test_sitemaps_are_found(site, lists):
    web = site({**leaves("/", "/a"), **lists})
    result = web.crawl()
    assert (web.paths(result), result.sitemap_found) == (["/", "/a"], True)


def test_a_cycle_of_indexes_ends_and_gzip_is_known_by_its_bytes(site):
    web = site({**leaves("/", "/a"), "/sitemap.xml": sitemap("BASE/sitemap.xml", "BASE/inner.xml", kind="sitemap")})
    web.routes["/inner.xml"] = gzip.compress(sitemap(f"{web.url}/a").encode())
    assert web.crawled() == ["/", "/a"]
    assert [seen.path for seen in web.server.requests].count("/sitemap.xml") == 1


def test_a_site_that_answers_every_address_has_no_sitemap(site):
    web = site({}, default=page("same"))
    result = web.crawl()
    assert (web.paths(result), result.sitemap_found) == (["/"], False)


def test_llms_txt_lists_pages_and_their_markdown_twins_come_once(site):
    llms = "# Docs\n\n- [A](/docs/a.md): about a\n- [B](BASE/docs/b)\n- [Else](https://other.example/)"
    web = site(
        {"/docs/": page("home", "a"), "/docs/llms.txt": llms, "/docs/a.md": "# A", **leaves("/docs/a", "/docs/b")}
    )
    assert web.crawled("/docs/") == ["/docs/", "/docs/a", "/docs/b"]


@pytest.mark.parametrize("name", ["/maps/pages.xml", "/maps/all"])
def test_the_root_may_be_a_sitemap(site, name):
    web = site({name: sitemap("BASE/maps/a", "BASE/blog/b"), **leaves("/maps/a", "/blog/b")})
    result = web.crawl(name)
    assert (sorted(web.paths(result)), result.sitemap_found) == (["/blog/b", "/maps/a"], True)


def test_links_fill_up_only_what_the_sitemap_leaves(site):
    web = site({"/": page("home", "/linked"), "/sitemap.xml": sitemap("BASE/x/y"), **leaves("/linked", "/x/y")})
    assert web.crawled(max_pages=2) == ["/", "/x/y"]
    assert web.crawled(max_pages=3) == ["/", "/x/y", "/linked"]


@pytest.mark.parametrize(("depth", "count"), [(1, 2), (3, 4), (None, 9)])
def test_depth_counts_layers_of_links(site, depth, count):
    web = site({"/": page("home", "/p1"), **{f"/p{n}": page(f"p{n}", f"/p{n + 1}") for n in range(1, 20)}})
    assert len(web.crawled(depth=depth, max_pages=9)) == count


def test_a_frameset_leads_to_its_frames(site):
    web = site({"/": '<html><frameset><frame src="/a"></frameset></html>', **leaves("/a")})
    assert web.crawled() == ["/a"]


def test_urls_only_reads_no_more_than_it_must(site):
    web = site({"/": page("home", "/hub"), "/hub": page("hub", ("/a", "Aye"), "/b", "/c")})
    result = web.crawl(urls_only=True, max_pages=4)
    assert (web.paths(result), web.asked) == (["/", "/hub", "/a", "/b"], ["/", "/hub"])
    assert [(found.title, found.markdown) for found in result.pages[1:3]] == [("hub", ""), ("Aye", "")]


def test_a_sitemap_as_generators_really_write_it():
    body = """\ufeff\n<?xml version="1.0"?><!-- made today --><s:urlset xmlns:s="x"><s:url><s:loc>
        https://a.org/?x=1&y=2&amp;z=3 </s:loc><image:image><image:loc>https://a.org/i</image:loc></image:image></s:url>
        <s:url><s:loc><![CDATA[https://a.org/?a&b]]></s:loc></s:url></s:urlset>Notice"""
    assert entries(body) == [SitemapEntry("https://a.org/?x=1&y=2&z=3"), SitemapEntry("https://a.org/?a&b")]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda body: body[:-20], "is truncated"),
        (lambda body: body.replace(b"/b</loc>", b"/b</lo>"), "is damaged (mismatched tag)"),
        (lambda body: gzip.compress(body, compresslevel=0)[:-30], "is truncated"),
    ],
)
def test_a_broken_sitemap_gives_its_whole_entries_and_a_note(site, damage, said):
    web = site(leaves("/", "/a", "/b"))
    web.routes["/sitemap.xml"] = damage(sitemap(f"{web.url}/a", f"{web.url}/b").encode())
    result = web.crawl()
    assert web.paths(result) == ["/", "/a"]
    assert said in result.notes[0]


def test_a_stray_byte_does_not_end_a_sitemap():
    body = sitemap("https://a.org/café\x0b", "https://a.org/next").encode("latin-1")
    assert entries(body)[1:] == [SitemapEntry("https://a.org/next")]


def test_entities_are_never_resolved():
    assert entries('<!DOCTYPE u [<!ENTITY e "b">]><urlset><url><loc>a&e;</loc></url></urlset>') == [
        SitemapEntry("a&e;")
    ]


def test_fifty_thousand_entries_are_streamed():
    body = gzip.compress(sitemap(*(f"https://a.org/page/{n}" for n in range(50_000))).encode())
    tracemalloc.start()
    count = sum(1 for _ in sitemap_entries(body, Deadline(60)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 2_000_000) == (50_000, True)


@given(st.binary(max_size=40), st.sampled_from([b"", b"<urlset><url><loc>", b"\x1f\x8b\x08", b"http://a\n"]))
def test_any_bytes_give_entries_or_a_typed_error(tail, start):
    with suppress(DaedraError):
        assert all(entry.url for entry in entries(start + tail))


def test_a_named_sitemap_that_fails_is_noted_and_a_malformed_one_passed_over(site):
    result = site({"/robots.txt": "Sitemap: //[bad/x\nSitemap: /gone.xml", **leaves("/")}).crawl()
    assert (len(result.pages), "gone.xml' could not be read" in result.notes[0]) == (1, True)


def test_a_guess_that_hangs_leaves_time_for_the_sitemaps(site):
    lists = {"/sitemap.xml": sitemap("BASE/more", kind="sitemap"), "/more": sitemap("BASE/a")}
    web = site({**leaves("/", "/a"), **lists, "/llms.txt": lambda exchange: exchange.hang()})
    assert web.crawled(timeout=12) == ["/", "/a"]


def test_urls_only_asks_for_no_page_whose_links_it_would_not_follow(site):
    web = site({"/sitemap.xml": sitemap("BASE/a", "BASE/b")})
    assert (web.crawled("/sitemap.xml", urls_only=True), web.asked) == (["/a", "/b"], [])
