"""Watching pages for changes."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import daedra
from daedra import Client, Settings
from daedra.crawling.evidence import LONG_WAIT
from daedra.mirror import watch_reading
from tests.mirror.manual import prose

STORY = (
    "The mill grinds barley on every ebb tide. Its pond fills through two gates, which the sea opens and the miller "
    "shuts. Visitors may climb to the loft, where the sacks are stored, and see the great wheel from above."
)


def html(title, body):
    return f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1>{body}</main></body></html>"


def mill(price="4", hours="nine"):
    prices = f'<h2>Prices</h2><p id="price">A bag of flour costs {price} pounds.</p>'
    return html("The mill", f"<p>{STORY}</p>{prices}<h2>Hours</h2><p>We open at {hours}.</p>")


class Pages:
    """`routes` maps a path to a body, a status or a function of the exchange."""

    def __init__(self, serve, folder):
        self.routes, self.default, self.bodies_sent = {"/mill": mill()}, 404, 0
        self.url = serve(self._respond).url
        self.client = Client(Settings(allow_private=True, state_dir=str(folder)))
        self.baselines = folder / "watch"

    def _respond(self, exchange):
        found = self.routes.get(exchange.path, self.default)
        if callable(found):
            return found(exchange)
        if isinstance(found, int):
            return exchange.reply(status=found)
        etag = f'"{hashlib.sha256(found.encode()).hexdigest()}"'
        if exchange.headers.get("If-None-Match") == etag:
            return exchange.reply(status=304)
        self.bodies_sent += 1
        return exchange.reply(found, "text/html" if found[0] == "<" else "application/json", headers={"ETag": etag})

    def change(self, path="/mill", **options):
        return self.client.watch([self.url + path], **options)[0]

    def statuses(self, *paths, **options):
        return [change.status for change in self.client.watch([self.url + path for path in paths], **options)]


@pytest.fixture
def web(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(watch_reading, "_RETRIES", 0)
    pages = Pages(serve, tmp_path / "state")
    with pages.client:
        yield pages


def test_the_first_run_records_and_a_change_is_told_once(web):
    assert [web.change().status for _ in range(2)] == ["added", "unchanged"]
    assert web.bodies_sent == 1
    web.routes["/mill"] = mill(price="5")
    assert "-A bag of flour costs 4 pounds.\n+A bag of flour costs 5 pounds.\n" in web.change().diff
    assert (web.change().status, web.bodies_sent) == ("unchanged", 2)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/mill", {"section": "Prices"}),
        ("/mill", {"selector": "#price"}),
        ("/mill", {"find": "flour"}),
        ("/mill#prices", {}),
    ],
)
def test_only_the_chosen_part_counts_and_it_has_its_own_baseline(web, path, options):
    assert [web.change().status, web.change(path, **options).status] == ["added", "added"]
    web.routes["/mill"] = mill(hours="ten")
    assert [web.change(path, **options).status, web.change().status] == ["unchanged", "changed"]
    web.routes["/mill"] = mill(price="5", hours="ten")
    assert "+A bag of flour costs 5" in web.change(path, **options).diff


def test_words_that_come_and_go_and_a_value_in_json_are_changes(web):
    web.routes["/api"] = '{"version": "1.2", "served": 1}'
    assert [web.change(find="sold out").status, web.change("/api", selector="/version").status] == ["added"] * 2
    web.routes |= {"/mill": mill(hours="nine, but are sold out"), "/api": '{"version": "1.2", "served": 2}'}
    assert [web.change(find="sold out").status, web.change("/api", selector="/version").status] == [
        "changed",
        "unchanged",
    ]
    web.routes |= {"/mill": mill(), "/api": '{"version": "2.0", "served": 3}'}
    assert [web.change(find="sold out").status, web.change("/api", selector="/version").status] == ["changed"] * 2


@pytest.mark.parametrize("options", [{}, {"find": "flour"}, {"selector": "main"}, {"section": "Prices"}])
@pytest.mark.parametrize(
    "outage",
    [
        503,
        html("Wartungsarbeiten", "<p>Wir sind in Kürze wieder für Sie da.</p>"),
        html("The mill", "<p>Nous revenons très bientôt.</p>"),
        html(
            "ログイン", '<form><input name="u"><input type="password"></form><p>続行するにはログインしてください。</p>'
        ),
    ],
    ids=["status", "notice", "same title", "password"],
)
def test_an_outage_is_a_failure_and_does_not_move_the_baseline(web, outage, options):
    web.change(**options)
    web.routes, web.default = {}, outage
    assert [web.change(**options).status for _ in range(4)] == ["failed"] * 4
    web.routes["/mill"] = mill()
    assert web.change(**options).status == "unchanged"


def test_a_notice_as_long_as_the_page_or_in_place_of_a_document_is_a_failure(web):
    web.routes = {"/short": html("Hours", "<p>We open at nine on every day.</p>"), "/api": '{"a": 1}'}
    web.statuses("/short", "/api")
    web.routes, web.default = {}, html("Mantenimiento", "<p>Volvemos en unos minutos, gracias por su paciencia.</p>")
    assert [web.change(path).status for path in ("/short", "/api")] == ["failed"] * 2
    assert web.change("/short", force=True).status == "changed"


def test_a_new_version_in_the_title_is_no_outage(web):
    web.routes["/mill"] = html("Release 1.2", "<p>The latest release is 1.2, which mends the gate and the wheel.</p>")
    web.change()
    web.routes["/mill"] = html("Release 1.3", "<p>The latest release is 1.3, which adds a sluice.</p>")
    assert "+Title: Release 1.3" in web.change().diff


def test_a_page_that_really_became_short_arrives(web):
    web.change()
    web.routes["/mill"] = html("The mill", "<p>Closed for good.</p>")
    assert [web.change().status for _ in range(4)] == ["failed", "failed", "changed", "unchanged"]


def test_a_notice_that_keeps_each_pages_title_never_moves_the_baseline(web):
    link = '<nav><a href="/loft">The loft</a></nav>'
    web.routes = {"/mill": html("The mill", f"{link}<p>{STORY}</p>")}
    web.change()
    notice = "<p>Die Datenbank ist zurzeit nicht erreichbar.</p>"
    web.routes = {"/mill": html("The mill", link + notice), "/loft": html("The loft", notice)}
    assert [web.change().status for _ in range(4)] == ["failed"] * 4
    web.routes["/loft"] = html("The loft", f"<p>{STORY}</p>")
    assert [web.change().status for _ in range(3)] == ["failed", "failed", "changed"]


def test_a_page_is_gone_once_but_many_at_a_time_are_an_outage(web):
    paths = ("/mill", "/a", "/b")
    routes = web.routes = dict.fromkeys(paths, mill())
    assert web.statuses(*paths, "/typo") == ["added", "added", "added", "failed"]
    web.routes = {}
    assert web.statuses(*paths) == ["failed"] * 3
    web.routes = routes | {"/a": 404}
    assert [web.statuses(*paths)[1] for _ in range(2)] == ["gone", "unchanged"]
    web.routes = routes
    assert web.statuses(*paths) == ["unchanged", "changed", "unchanged"]


def test_session_ids_and_tracking_in_links_are_no_change(web):
    def respond(exchange):
        link = f'<a href="/shop?sid={uuid.uuid4().hex}&amp;utm_source={uuid.uuid4().hex}">the shop</a>'
        exchange.reply(mill(hours=f"nine, as does {link}"))

    web.routes["/mill"] = respond
    assert [web.change().status for _ in range(2)] == ["added", "unchanged"]


def test_another_page_cannot_confirm_the_baseline_after_a_redirect(web):
    def release(price):
        headers = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
        return lambda ex: (
            ex.reply(status=304) if "If-Modified-Since" in ex.headers else ex.reply(mill(price), headers=headers)
        )

    web.routes = {"/mill": lambda exchange: exchange.redirect("/v1"), "/v1": release("4"), "/v2": release("5")}
    assert [web.change().status for _ in range(2)] == ["added", "unchanged"]
    web.routes["/mill"] = lambda exchange: exchange.redirect("/v2")
    assert web.change().status == "changed"


def test_of_overlapping_runs_one_tells_of_the_change(web):
    web.change()
    together = threading.Barrier(3)
    web.routes["/mill"] = lambda exchange: (together.wait(20), exchange.reply(mill(price="5")))
    with ThreadPoolExecutor(3) as pool:
        statuses = sorted(pool.map(lambda _: web.change().status, range(3)))
    assert statuses == ["changed", "unchanged", "unchanged"]


def test_a_baseline_is_private_has_no_password_and_is_not_replaced_when_damaged(web):
    url = web.url.replace("://", "://miller:secret@") + "/mill"
    assert web.client.watch([url])[0].url == web.url + "/mill"
    (file,) = web.baselines.glob("*.json")
    assert "secret" not in file.read_text()
    assert os.name == "nt" or (file.stat().st_mode & 0o77, web.baselines.stat().st_mode & 0o77) == (0, 0)
    file.write_text("{")
    assert str(file) in web.change().reason


def test_a_wrong_address_or_a_cancellation_moves_no_baseline(web):
    with pytest.raises(daedra.errors.InvalidInputError, match="ftp"):
        web.client.watch([web.url + "/mill", "ftp://localhost/a"])
    cancel = daedra.CancelToken()
    cancel.cancel()
    with pytest.raises(daedra.errors.CancelledError):
        web.change(cancel=cancel)
    assert web.change().status == "added"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no cron, and Python needs more variables there")
def test_the_command_in_crons_environment(web, tmp_path):
    def run(*flags):
        command = [sys.executable, "-m", "daedra", "watch", web.url + "/mill", "--allow-private", *flags]
        return subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, encoding="utf-8", check=False)

    first = run()
    assert (first.returncode, first.stdout, first.stderr) == (0, "", "")
    web.routes["/mill"] = mill(price="fünf")
    changed = run()
    assert (changed.returncode, "+A bag of flour costs fünf" in changed.stdout) == (3, True)
    web.routes["/mill"] = 403
    failed = run("--format", "json")
    document = json.loads(failed.stdout)
    assert (failed.returncode, document["type"], document["data"][0]["status"]) == (1, "changes", "failed")


def test_pages_that_were_withdrawn_in_the_same_words_arrive_after_a_week(serve, tmp_path):
    web = Pages(serve, tmp_path)
    web.routes = {f"/{number}": html(f"Part {number}", f"<p>{prose(number)}</p>") for number in range(5)}
    web.statuses(*web.routes)
    web.routes |= {f"/{number}": html(f"Part {number}", "<p>This part is no longer sold.</p>") for number in (0, 1)}
    assert [web.statuses(*web.routes)[:2] for _ in range(3)] == [["failed", "failed"]] * 3
    for path in web.baselines.glob("*.json"):
        stored = json.loads(path.read_text())
        stored["baseline"]["doubted_since"] -= LONG_WAIT
        path.write_text(json.dumps(stored))
    assert web.statuses(*web.routes) == ["changed"] * 2 + ["unchanged"] * 3
