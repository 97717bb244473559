"""The text decides which pages are the same, in both directions."""

import calendar
import itertools
import re
import sqlite3
import uuid
from contextlib import closing
from datetime import date, timedelta

import pytest

from daedra.crawling.scope import page_key
from tests.crawling.site import leaves, page

NOINDEX = '<meta name="robots" content="noindex,nofollow">'
TOPICS = ["barley", "oats", "rye", "spelt", "wheat", "millet", "maize", "rice"]


def with_text(html, more):
    return html.replace("</main>", f"{more}</main>")


def names(folder):
    return sorted(path.name for path in folder.glob("*.md"))


@pytest.mark.parametrize("original", ["missing", "first", "last"])
def test_pages_that_share_a_canonical_link_are_kept_if_their_text_differs(site, original):
    head = '<link rel="canonical" href="/view">'
    views = {f"/view?id={n}": page(topic, head=head) for n, topic in enumerate(TOPICS)}
    links = {"missing": [*views], "first": ["/view", *views], "last": [*views, "/view"]}[original]
    web = site({"/": page("home", *links), "/view": page("grain", head=head), **views})
    assert sorted(web.crawled()) == sorted(["/", *links])


def test_a_copy_that_adds_only_a_word_gives_way_to_its_original_in_a_mirror_too(site, tmp_path):
    copy = with_text(page("rye", head='<link rel="canonical" href="/z/rye">'), "<p>Printed.</p>")
    web = site({"/": page("home", "/copy", "/z/rye"), "/copy": copy, "/z/rye": page("rye")})
    assert web.crawled(concurrency=1) == ["/", "/z/rye"]
    for _ in range(2):
        web.client.mirror(web.url, tmp_path / "m")
        assert names(tmp_path / "m") == ["home.md", "index.md", "z-rye.md"]


@pytest.mark.parametrize("address", ["/talk?session_id={}", "/talk?sid={:032x}", "/x%E{}", "/x?q=%E{}"])
def test_addresses_that_only_look_alike_are_different_pages(site, address):
    pages = {address.format(n): page(topic) for n, topic in enumerate(TOPICS)}
    assert site({"/": page("home", *pages), **pages}).crawled() == ["/", *pages]


def test_a_link_to_a_random_page_is_no_session_id(site):
    pages = {f"/talk?id={n:032x}": page(topic) for n, topic in enumerate(TOPICS)}
    turns = itertools.cycle(pages)
    home = lambda exchange: exchange.reply(page("home", next(turns), "/all"))  # noqa: E731
    web = site({"/": home, "/all": page("all", *pages), "/talk": page("no talk"), **pages})
    assert set(web.crawled()) == {"/", "/all", *pages}


@pytest.mark.parametrize("name", ["sid", "session_id", "x"])
@pytest.mark.parametrize("keeps_session", [False, True])
def test_a_fresh_id_in_each_link_gives_each_page_once(site, tmp_path, name, keeps_session):
    def forum(exchange):
        if exchange.route != "/":
            return exchange.reply(status=404)
        token = (keeps_session and exchange.params.get(name)) or uuid.uuid4().hex
        links = "".join(f'<a href="/?t={topic}&amp;{name}={token}">{topic}</a> ' for topic in TOPICS[:3])
        return exchange.reply(with_text(page(exchange.params.get("t", "home")), f"<p>See also {links}.</p>"))

    web = site({}, default=forum)
    assert web.crawled() == ["/", "/?t=barley", "/?t=oats", "/?t=rye"]
    assert len(web.asked) == 7
    web.client.mirror(web.url, tmp_path / "m")
    again = web.client.mirror(web.url, tmp_path / "m")
    assert (again.unchanged, again.changes) == (4, ())


@pytest.mark.parametrize("style", ["{path};jsessionid={id}.node1", "{path};sid={id}", "/(S({id})){path}"])
def test_a_fresh_id_in_the_path_of_each_link_gives_each_page_once(site, tmp_path, style):
    def shop(exchange):
        path = re.sub(r"^/\(S\(\w+\)\)|;.*", "", exchange.path)
        token = uuid.uuid4().hex
        if path not in paths:
            return exchange.reply(status=404)
        if style.startswith("/(") and path == exchange.path:
            return exchange.redirect(style.format(path=path, id=token), 302)
        links = "".join(f'<a href="{style.format(path=each, id=token)}">{each}</a> ' for each in paths)
        return exchange.reply(with_text(page(path), f"<p>See also {links}.</p>"))

    paths = ["/shop/index.jsp", "/shop/barley.jsp", "/shop/oats.jsp"]
    web = site({}, default=shop, state_dir=str(tmp_path))
    assert web.crawled(paths[0]) == paths
    web.client.mirror(web.url + paths[0], tmp_path / "m")
    again = web.client.mirror(web.url + paths[0], tmp_path / "m")
    assert (again.unchanged, again.changes) == (3, ())
    assert names(tmp_path / "m") == ["index.md", "shop-barley.jsp.md", "shop-index.jsp.md", "shop-oats.jsp.md"]
    assert [web.client.watch([web.url + paths[1]])[0].status for _ in range(2)] == ["added", "unchanged"]


def test_a_parameter_in_the_path_may_choose_the_page(site):
    pages = {f"/talk;id={n:032x}": page(topic) for n, topic in enumerate(TOPICS)}
    assert site({"/": page("home", *pages), **pages}).crawled() == ["/", *pages]


def test_a_page_that_was_stored_with_a_session_id_keeps_its_file(site, tmp_path):
    def forum(exchange):
        if exchange.route not in ("/", "/t"):
            return exchange.reply(status=404)
        return exchange.reply(page(exchange.route, f"/t?sid={next(tokens):032x}"))

    web, tokens = site({}, default=forum), itertools.repeat(1)
    web.client.mirror(web.url, tmp_path / "m")
    before, tokens = names(tmp_path / "m"), itertools.count(2)
    for _ in range(2):
        assert web.client.mirror(web.url, tmp_path / "m").unchanged == 2
        assert names(tmp_path / "m") == before
    assert "sid" not in (tmp_path / "m" / before[-1]).read_text()


def test_dated_pages_with_their_own_text_are_followed_across_a_gap(site):
    texts = [*TOPICS[:3], *["no meeting"] * 5, *TOPICS[3:]]
    paths = [f"/minutes/2024-01-{day:02}" for day in range(1, len(texts) + 1)]
    pages = {path: page(f"{texts[n]}, {path[-10:]}", *paths[n + 1 : n + 2]) for n, path in enumerate(paths)}
    found = site({"/": page("home", paths[0]), **pages}).crawled()
    assert set(found) >= {*paths[:4], *paths[8:]}


def test_dated_pages_that_differ_only_in_their_figures_are_all_read(site):
    paths = [f"/levels/2024-01-{day:02}" for day in range(1, 21)]
    pages = {path: page(f"level {400 + 7 * n} cm", *paths[n + 1 : n + 2]) for n, path in enumerate(paths)}
    assert site({"/": page("home", paths[0]), **pages}).crawled() == ["/", *paths]


def test_a_calendar_of_months_and_days_ends_and_does_not_grow(site, tmp_path):
    def respond(exchange):
        numbers = [int(part) for part in exchange.path.split("/") if part.isdigit()]
        if not numbers:
            return exchange.reply(status=404)
        if len(numbers) == 3:
            day = date(*numbers)
            neighbours = [f"/c/{day + timedelta(days):%Y/%m/%d}" for days in (-1, 1)]
            return exchange.reply(page(f"{day:%A, %d %B %Y}", *neighbours))
        first = date(*numbers, 1)
        links = [f"/c/{first + timedelta(days):%Y/%m}" for days in (-1, 31)] + [f"/c/{first:%Y/%m}/15"]
        grid = f"<pre>{calendar.month(*numbers)}</pre><p>Request {uuid.uuid4().hex}</p>"
        return exchange.reply(with_text(page(f"{first:%B %Y}", *links), grid))

    web = site({"/": page("home", "/c/2024/05")}, default=respond)
    first = web.client.mirror(web.url, tmp_path / "m", max_pages=500, concurrency=1)
    assert first.added < 20
    assert len(web.asked) < 150
    assert "endless calendar" in first.crawl.notes[0]
    assert web.client.mirror(web.url, tmp_path / "m", concurrency=1).added == 0


def test_a_wikis_tools_are_left_out_and_soon_no_longer_requested(site):
    def wiki(exchange):
        title = exchange.params.get("title")
        if title is None:
            return exchange.reply(status=404)
        if len(exchange.params) > 1 or ":" in title:
            return exchange.reply(page(f"tool {exchange.path}", head=NOINDEX))
        tools = [f"{title}&action=edit", f"{title}&ansicht=alt", f"Spezial:Linkliste/{title}"]
        return exchange.reply(page(title, *(f"/w.php?title={each}" for each in [*tools, *TOPICS])))

    web = site({}, default=wiki)
    result = web.crawl("/w.php?title=barley", concurrency=1)
    assert [each.title for each in result.pages] == TOPICS
    assert sum("action=edit" in path for path in web.asked) == 3
    assert "left out: 24" in result.notes[0]


@pytest.mark.parametrize(
    ("header", "pages"), [("NoIndex, follow", 1), ("none", 1), ("otherbot: noindex", 2), ("max-image-preview: none", 2)]
)
def test_a_header_may_mark_a_tool_as_noindex(site, header, pages):
    editor = lambda exchange: exchange.reply(page("editor"), headers={"X-Robots-Tag": header})  # noqa: E731
    assert len(site({"/": page("home", "/?action=edit"), "/?action=edit": editor}).crawled()) == pages


def test_noindex_alone_or_a_tools_name_alone_loses_no_page(site):
    marked = {path: page(path, head=NOINDEX) for path in ("/draft", "/view?id=1", "/topic?t=1&page=2")}
    others = leaves("/topic?t=1", "/mill/history", "/view")
    assert len(site({"/": page("home", *others, *marked), **marked, **others}).crawled()) == 7


def test_a_site_that_is_noindex_as_a_whole_loses_only_its_editors(site):
    paths = ("/v1/history", "/w?id=mill:gates", "/w?action=article&id=1", "/w?id=1&action=edit")
    web = site({"/": page("home", *paths, head=NOINDEX), **{path: page(path, head=NOINDEX) for path in paths}})
    assert sorted(web.crawled()) == sorted(["/", *paths[:3]])


def test_a_folder_whose_front_page_is_elsewhere_keeps_its_pages(site):
    front = page("help", "/help/a", "/help~7731/b", "/helpers", "/help/old/c")
    routes = {"/help": lambda exchange: exchange.redirect("/help~7731"), "/help~7731": front}
    web = site(routes | leaves("/help/a", "/help~7731/b", "/helpers", "/help/old/c"))
    assert sorted(web.crawled("/help", exclude=["old"])) == ["/help/a", "/help~7731", "/help~7731/b"]


@pytest.mark.parametrize(("address", "old_key"), [("/talk?session_id={}", "/talk"), ("/x%E{}", "/x\ufffd")])
def test_a_mirror_with_the_keys_of_format_1_keeps_its_file_names(site, tmp_path, address, old_key):
    first, second, folder = address.format(1), address.format(2), tmp_path / "m"
    web = site({"/": page("home", first), first: page("rye"), second: page("oats")})
    web.client.mirror(web.url, folder)
    before = names(folder)
    with closing(sqlite3.connect(folder / ".daedra" / "site.sqlite3")) as database, database:
        for table in ("pages", "files"):
            database.execute(f"UPDATE {table} SET key = ? WHERE title = 'rye'", [page_key(web.url) + old_key])
        database.execute("PRAGMA user_version = 1")
    web.routes["/"] = page("home", second, first)
    result = web.client.mirror(web.url, folder)
    assert (result.added, result.unchanged, len(names(folder))) == (1, 2, 4)
    assert any("rye" in (folder / name).read_text() for name in set(before) - {"index.md"})
