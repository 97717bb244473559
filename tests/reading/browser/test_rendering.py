import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from daedra.errors import BlockedError, NoTextError
from tests.support.browser import PROSE, app, recorded_parses, site

STYLES = ".error { display: none } .old { text-decoration: line-through }"


def test_a_plain_page_is_rendered_only_on_request(client, serve):
    server = serve(site({"/": f"<p id=text>{PROSE}</p><script>text.append(' Gulls follow them.')</script>"}))
    assert client.fetch(server.url).via == "local"
    assert "Gulls follow them." in client.fetch(server.url, render="always").content


def test_shadow_roots_frames_and_timers_are_read_and_images_are_not_loaded(client, serve):
    script = """host.attachShadow({mode: "open"}).innerHTML = "<p>In the shadow, <slot></slot></p>";
        show("early"); setTimeout(() => show("After a timer."), 600); setInterval(() => clock.innerText++, 20)"""
    body = '<div id="host">slotted.</div><iframe src="/in/frame"></iframe><img src="/a.png"><b id="clock">0</b>'
    server = serve(site({"/": app(script, body), "/in/frame": '<p>In a <a href="next">frame</a>.'}))
    page = client.fetch(server.url, full=True, render="always")
    for text in ("In the shadow, slotted.", "After a timer.", f"[frame]({server.url}/in/next)"):
        assert text in page.content
    assert page.notes == ()
    assert [request.route for request in server.requests] == ["/", "/in/frame"]


def test_a_selector_applies_to_the_rendered_page(client, serve):
    assert client.fetch(serve(site({"/": app("show('')")})).url, selector="h1").content.strip() == "# Tides"


def test_posts_cookies_and_redirects_work_and_each_page_starts_afresh(client, serve):
    cookies = {"Set-Cookie": "a=1; Expires=Wed, 01 Jan 2098 00:00:00 GMT, b=2"}
    script = """localStorage.visits = Number(localStorage.visits || 0) + 1;
        fetch("/old", {method: "POST", body: "query"}).then(r => r.text()).then(t => show(t + localStorage.visits))"""
    files = {
        "/": lambda exchange: exchange.reply(app(script), headers=cookies),
        "/old": lambda exchange: exchange.redirect("/new", 307),
        "/new": lambda exchange: exchange.reply(f"{exchange.body.decode()} {exchange.headers['Cookie']} visit "),
    }
    server = serve(site(files))
    for _ in range(2):
        assert "query a=1; b=2 visit 1" in client.fetch(server.url).content


def test_a_page_that_navigates_has_the_last_address(client, serve):
    files = {
        "/": app("if (true) location = '/old'"),
        "/old": lambda exchange: exchange.redirect("/new/"),
        "/new/": app("show('Arrived.')"),
    }
    server = serve(site(files))
    page = client.fetch(server.url)
    assert (page.url, "Arrived." in page.content) == (f"{server.url}/new/", True)


def test_a_page_that_stays_empty_says_what_failed(client, serve):
    files = {"/": app("fetch('/data?token=secret')"), "/data": lambda exchange: exchange.reply(status=500)}
    with pytest.raises(NoTextError, match=r"even after its scripts ran.*/data \(HTTP 500\)"):
        client.fetch(serve(site(files)).url)


def test_a_page_that_never_settles_is_taken_as_it_is(client, serve, monkeypatch):
    monkeypatch.setattr("daedra.reading.routes.browser.rendering.SETTLE_SECONDS", 0.3)
    page = client.fetch(serve(site({"/": app("show(''); setInterval(() => root.append('more '), 5)")})).url)
    assert (PROSE in page.content, page.partial, "still loading" in page.notes[0]) == (True, True, True)


def test_the_browser_is_not_used_after_a_block(client, serve):
    server = serve(lambda exchange: exchange.reply(app("fetch('/ran'); show('')"), status=403))
    with pytest.raises(BlockedError):
        client.fetch(server.url, render="always")
    assert [request.route for request in server.requests] == ["/"]


def test_more_threads_than_tabs_each_get_their_page(client, serve):
    server = serve(site({"/": app("show('Number' + location.search.slice(1))")}))
    with ThreadPoolExecutor(5) as pool:
        pages = list(pool.map(client.fetch, [f"{server.url}/?{number}" for number in range(5)]))
    assert [page.content.split()[-1] for page in pages] == [f"Number{number}" for number in range(5)]


def test_what_style_sheets_and_controls_show_is_what_is_read(client, serve):
    body = f"""<link rel=stylesheet href=/a.css><p>{PROSE}</p><p class=error>The payment failed.</p>
        <p>It costs <span class=old>10</span> 8, in all <input id=total readonly><input type=password readonly value=pw>
        <ul><li><input type=checkbox id=paid>Paid<li><input type=checkbox id=sent checked>Sent</ul>"""
    script = "total.value = 16; paid.checked = true; sent.checked = false"
    files = {"/": app(script, body), "/a.css": lambda exchange: exchange.reply(STYLES, "text/css")}
    content = client.fetch(serve(site(files)).url, full=True, render="always").content
    assert content == f"{PROSE}\n\nIt costs ~~10~~ 8, in all 16\n\n- [x] Paid\n- [ ] Sent"


def test_a_busy_part_is_waited_for(client, serve):
    script = "setTimeout(() => spinner.outerHTML = '<p>The ebb begins at noon.</p>', 1600)"
    server = serve(site({"/": app(script + "; show('')", f"<p>{PROSE}</p><div id=spinner aria-busy=true></div>")}))
    assert "The ebb begins at noon." in client.fetch(server.url, full=True).content


def test_the_rendered_page_is_parsed_once_to_see_that_it_is_finished_and_once_to_convert_it(client, serve):
    shell = app("show('')")
    with recorded_parses() as parsed:
        assert client.fetch(serve(site({"/": shell})).url).via == "browser"
    assert parsed == [shell, parsed[1], parsed[1]]


def colour_in(picture, x=600, y=500):
    return Image.open(io.BytesIO(picture.body)).convert("RGB").getpixel((x, y))


def test_a_picture_shows_one_screen_with_its_images_and_says_what_is_missing(client, serve):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(file, "png")
    server = serve(site({"/a.png": lambda exchange: exchange.reply(file.getvalue(), "image/png")}))
    denied = server.url.replace("127.0.0.1", "localhost")
    body = f"""<!doctype html><body style="margin:0"><img src="{server.url}/a.png" width=1280 height=1024>
        <div style="height:800px;background:blue"><img src="{denied}/b.png"></div>"""
    url = serve(site({"/": body})).url
    first, second = client.picture(url), client.picture(url, page=2)
    assert (first.width, first.height, colour_in(first), colour_in(second)) == (1280, 1024, (255, 0, 0), (0, 0, 255))
    assert first.notes[0] == "This is page 1 of 2." and "deny list" in first.notes[1]
    assert {request.route for request in server.requests} == {"/a.png"}


def test_a_picture_of_svg_is_drawn(client, serve):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><rect width="4" height="4" fill="blue"/></svg>'
    server = serve(lambda exchange: exchange.reply(svg, "image/svg+xml"))
    assert colour_in(client.picture(server.url)) == (0, 0, 255)


def test_no_picture_is_taken_of_a_block(client, serve):
    server = serve(lambda exchange: exchange.reply("<title>Just a moment...</title>", status=403))
    with pytest.raises(BlockedError):
        client.picture(server.url)
