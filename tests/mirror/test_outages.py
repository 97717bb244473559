"""An outage takes nothing from a mirror or a stored site, and a real change arrives."""

import itertools
import random
import sqlite3
from contextlib import closing

import pytest

from daedra.crawling.evidence import LONG_WAIT, Comparison
from tests.mirror import manual
from tests.mirror.manual import NOTICE_OUTAGES, OUTAGES, Manual, html, prose
from tests.mirror.mirrors import contents, counts
from tests.support.extracting import read


@pytest.fixture
def mirrored(serve, tmp_path):
    def mirrored(size=6, **options):
        web = Manual(serve, tmp_path / "out", size, store_dir=str(tmp_path / "store"))
        web.mirror(**options)
        return web

    return mirrored


def pages(folder):
    return {name: text for name, text in contents(folder).items() if name != "index.md"}


def age_doubts(web):
    with closing(sqlite3.connect(web.folder / ".daedra/site.sqlite3")) as database, database:
        database.execute("UPDATE doubts SET since = since - ?", [LONG_WAIT])


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_long_outage_changes_no_file_and_leaves_no_validator(mirrored, outage):
    web = mirrored(4)
    before = contents(web.folder)
    web.fail(OUTAGES[outage])
    for _ in range(3):
        result = web.mirror(prune=True)
        assert pages(web.folder).items() == before.items() - {("index.md", before["index.md"])}
        assert result.stale >= 3
        assert all(change.status == "failed" and change.reason for change in result.changes)
    web.recover()
    assert (counts(web.mirror(prune=True)), web.bodies_sent, contents(web.folder)) == ({"unchanged": 4}, [], before)


@pytest.mark.parametrize(("outage", "size"), [*((outage, 1) for outage in NOTICE_OUTAGES), (manual.parked_domain, 2)])
def test_a_tiny_mirror_outlasts_an_outage_too(mirrored, outage, size):
    web = mirrored(size)
    before = pages(web.folder)
    web.fail(outage)
    assert [web.mirror(prune=True).stale for _ in range(3)] == [size] * 3
    assert pages(web.folder) == before


@pytest.mark.parametrize("outage", NOTICE_OUTAGES)
def test_an_outage_that_starts_at_the_last_page(mirrored, outage):
    web = mirrored(3)
    before = pages(web.folder)
    web.fail(outage, lambda path: len([asked for asked in web.asked if asked in web.pages]) > 2)
    assert web.mirror(prune=True, concurrency=1).stale == 1
    assert pages(web.folder) == before


def test_a_notice_that_is_like_no_other_is_not_believed_while_the_outage_lasts(mirrored):
    def outage(site, exchange):
        if exchange.path == "/docs/p1":
            return exchange.reply(html("Part 1", "SQLSTATE connection refused", site.pages))
        return manual.notice(site, exchange)

    web = mirrored(3)
    web.fail(outage)
    assert [web.mirror().stale for _ in range(4)] == [3] * 4


def test_a_password_form_after_the_opening_of_a_page(mirrored):
    web = mirrored(2)
    teaser = html("Part 1", prose("/docs/p1", 4), web.pages, "<form><input type=password></form>")
    web.fail(lambda site, exchange: exchange.reply(teaser), lambda path: path == "/docs/p1")
    assert "password form" in web.mirror().changes[0].reason


@pytest.mark.parametrize("sentences", [5, 30])
@pytest.mark.parametrize(("paths", "runs"), [(["/docs/p1"], 1), (["/docs/p1", "/docs/p2", "/docs/p3"], 4)])
def test_the_teaser_of_a_paywall_does_not_replace_an_article(mirrored, paths, runs, sentences):
    def paywall(site, exchange):
        teaser = f"{prose(exchange.path, sentences)} Abonnez-vous pour lire la suite de cet article."
        exchange.reply(html(site.pages[exchange.path][0], teaser, site.pages))

    web = mirrored()
    web.pages = {path: (title, prose(path, 80)) for path, (title, _) in web.pages.items()}
    web.mirror()
    before = pages(web.folder)
    web.fail(paywall, paths.__contains__)
    assert [web.mirror().stale for _ in range(runs)] == [len(paths)] * runs
    assert pages(web.folder) == before


@pytest.mark.parametrize("keeps_title", [False, True])
def test_a_notice_with_other_text_each_time_is_not_believed_after_a_week(mirrored, keeps_title):
    def outage(site, exchange):
        title, text = manual.NOTICES["de"]
        seed = next(seeds)
        if keeps_title:
            return exchange.reply(html(site.pages[exchange.path][0], f"{text} {prose(seed, 1)}", site.pages))
        return exchange.reply(html(title, prose(seed, 20)))

    web, seeds = mirrored(4), itertools.count()
    before = pages(web.folder)
    web.fail(outage, web.pages.__contains__)
    for _ in range(3):
        assert (web.mirror().stale, pages(web.folder)) == (4, before)
        age_doubts(web)


def test_a_notice_with_a_request_id_on_one_page_waits_for_a_week(mirrored):
    web = mirrored(3)
    web.fail(manual.notice_under_own_title, lambda path: path == "/docs/p1")
    assert [web.mirror().stale for _ in range(4)] == [1] * 4
    age_doubts(web)
    assert web.statuses(web.mirror()) == {"/docs/p1": "changed"}


def test_a_page_whose_navigation_is_all_that_is_left_waits_for_a_week(mirrored):
    web = mirrored(3)
    menu = "".join(f'<a href="{path}">Weiter zu Kapitel {title}</a> ' for path, (title, _) in web.pages.items())
    web.fail(lambda site, exchange: exchange.reply(html("Part 1", menu, site.pages)), lambda path: path == "/docs/p1")
    assert [web.mirror().stale for _ in range(3)] == [1] * 3
    age_doubts(web)
    assert web.statuses(web.mirror()) == {"/docs/p1": "changed"}


def test_new_pages_that_are_mostly_one_template_arrive_after_a_week(mirrored):
    web = mirrored(4)
    web.pages = {path: (title, f"{prose(title, 1)} {prose('all', 2)}") for path, (title, _) in web.pages.items()}
    assert web.mirror().stale == 4
    age_doubts(web)
    assert counts(web.mirror()) == {"changed": 4}


def test_a_long_notice_in_a_script_without_spaces_is_not_taken_for_an_edit():
    old, new = ("".join(random.Random(length).choices("กขคงจชดตนบปม", k=length)) for length in (300, 2500))
    assert Comparison(read(old.encode()), read(new.encode())).needs_review()
    assert not Comparison(read(old.encode()), read(f"{old}{new}".encode())).needs_review()


def test_a_shorter_page_with_a_new_password_field_arrives_after_a_week(mirrored):
    def redesign(site, exchange):
        form = "<form><input type=password></form>"
        exchange.reply(html(site.pages[exchange.path][0], prose(exchange.path, 4), site.pages, form))

    web = mirrored(3)
    web.fail(redesign, web.pages.__contains__)
    assert web.mirror().stale == 3
    age_doubts(web)
    assert counts(web.mirror()) == {"changed": 3}


def test_a_stub_that_changes_does_not_push_out_the_page_that_it_replaced(mirrored):
    web = mirrored(2)
    for hour in range(4):
        web.pages["/docs/p1"] = ("Part 1", f"Closed at {hour} o'clock.")
        web.mirror(force=True)
    assert "Closed at 2" in web.text(".daedra/previous/docs-p1.md")
    assert prose("/docs/p1") in web.text(".daedra/previous/docs-p1.md.longer")


def test_an_outage_that_starts_at_a_new_page_gives_it_no_file(mirrored):
    web = mirrored(3)
    web.pages = {"/docs/": web.pages["/docs/"], "/docs/new": ("New", prose("new"))} | web.pages
    web.fail(manual.parked_domain, lambda path: path != "/docs/")
    assert set(web.statuses(web.mirror(concurrency=1)).values()) == {"failed"}


def test_a_soft_404_is_a_failure_and_after_a_week_the_page_is_gone(mirrored):
    web = mirrored()
    before = pages(web.folder)
    del web.pages["/docs/p2"]
    web.fail(manual.parked_domain, lambda path: path not in web.pages)
    for _ in range(3):
        assert "does not exist" in web.mirror(prune=True).changes[-1].reason
    assert pages(web.folder) == before
    age_doubts(web)
    assert counts(web.mirror(prune=True)) == {"unchanged": 5, "gone": 1, "pruned": 1}


@pytest.mark.parametrize("outage", [manual.redirect_to_another_host, manual.empty_page])
def test_a_page_that_has_left_the_site_keeps_its_file_and_stops_failing_after_a_week(mirrored, outage):
    web = mirrored(4)
    before = pages(web.folder)
    web.fail(outage, lambda path: path == "/docs/p2")
    assert [web.mirror(prune=True).stale for _ in range(3)] == [1] * 3
    age_doubts(web)
    assert [web.mirror(prune=True).stale for _ in range(2)] == [0] * 2
    assert pages(web.folder) == before
    web.recover()
    assert web.statuses(web.mirror()) == {"/docs/p2": "added"}


def test_a_parked_domain_is_never_believed_without_force(mirrored):
    web = mirrored()
    before = pages(web.folder)
    web.fail(manual.parked_domain)
    web.mirror()
    age_doubts(web)
    assert (web.mirror().stale, pages(web.folder)) == (6, before)
    assert (web.mirror(force=True).stale, "For sale" in web.text("docs.md")) == (0, True)
    assert prose("/docs/") in web.text(".daedra/previous/docs.md")


def test_a_large_share_is_pruned_only_with_force_and_can_be_got_back(mirrored):
    web = mirrored()
    before = {name: web.text(name) for name in ("docs-p1.md", "docs-p2.md", "docs-p3.md")}
    for number in (1, 2, 3):
        del web.pages[f"/docs/p{number}"]
    assert (web.mirror(prune=True).stale, len(web.names())) == (3, 7)
    age_doubts(web)
    result = web.mirror(prune=True)
    assert (result.gone, result.pruned, "--force" in result.crawl.notes[0]) == (3, 0, True)
    assert web.mirror(prune=True, force=True).pruned == 3
    assert {name: web.text(f".daedra/previous/{name}") for name in before} == before


def test_an_outage_does_not_overwrite_the_file_of_a_page_that_is_gone(mirrored):
    web = mirrored()
    del web.pages["/docs/p2"]
    web.mirror()
    before = pages(web.folder)
    web.fail(manual.notice)
    web.mirror()
    assert pages(web.folder) == before


REAL_CHANGES = {
    "a banner": lambda number, title, text: (title, f"{manual.NOTICES['de'][1]} {text}"),
    "new text": lambda number, title, text: (title, prose(number)),
    "new text and titles": lambda number, title, text: (f"Kapitel {number}", prose(number)),
    "half the text": lambda number, title, text: (title, prose(number, 2)),
    "new titles and half the text": lambda number, title, text: (f"Kapitel {number}", prose(number, 2)),
    "one title for all": lambda number, title, text: ("The manual", text),
    "a template": lambda number, title, text: (title, f"{prose('all', 4)} Valve{number} is in room {number}."),
}


@pytest.mark.parametrize(("change", "size"), [*((change, 4) for change in REAL_CHANGES), ("new text and titles", 1)])
def test_a_real_change_to_every_page_arrives_at_once(mirrored, change, size):
    web = mirrored(size)
    if change == "a template":
        web.pages = {path: (title, f"{prose('old')} {title}") for path, (title, _) in web.pages.items()}
        web.mirror(force=True)
    web.pages = {path: REAL_CHANGES[change](number, *page) for number, (path, page) in enumerate(web.pages.items())}
    assert counts(web.mirror()) == {"changed": size}


def test_pages_of_figures_may_all_change(mirrored):
    web = mirrored()
    for day in (1, 2):
        for number, (path, (title, _)) in enumerate(web.pages.items()):
            web.pages[path] = (title, "Tides: " + " ".join(f"{day}{number}.{hour}" for hour in range(40)))
        result = web.mirror(force=day == 1)
    assert counts(result) == {"changed": 6}


@pytest.mark.parametrize(("size", "title", "runs"), [(6, "Part 0", 2), (6, "Withdrawn", 3), (1, "Part 0", 3)])
def test_a_page_that_really_became_short_arrives_after_a_few_runs(mirrored, size, title, runs):
    web = mirrored(size)
    web.pages["/docs/"] = (title, "This part was withdrawn.")
    assert [web.statuses(web.mirror())["/docs/"] for _ in range(runs)] == ["failed"] * (runs - 1) + ["changed"]


def test_a_single_page_that_lost_its_title_too_arrives_after_a_week(mirrored):
    web = mirrored(1)
    web.pages["/docs/"] = ("Withdrawn", "This part was withdrawn.")
    assert [web.mirror().stale for _ in range(4)] == [1] * 4
    age_doubts(web)
    assert counts(web.mirror()) == {"changed": 1}


@pytest.mark.parametrize("with_redirects", [True, False])
def test_every_page_may_move(mirrored, with_redirects):
    web = mirrored()
    moves = {path: f"{path}-new" for path in web.pages if path != "/docs/"}
    web.pages = {moves.get(path, path): page for path, page in web.pages.items()}
    web.redirects = moves if with_redirects else {}
    result = web.mirror(prune=True)
    assert (result.added, result.stale, result.pruned) == (5, 0, 0 if with_redirects else 5)


def test_two_pages_may_give_way_to_a_new_one(mirrored):
    web = mirrored()
    web.redirects = dict.fromkeys(["/docs/p1", "/docs/p2"], "/docs/z")
    web.pages = {path: page for path, page in web.pages.items() if path not in web.redirects}
    web.pages["/docs/z"] = ("Overview", prose("overview"))
    assert web.statuses(web.mirror()) == {"/docs/z": "added"}


def test_the_site_may_move_to_another_host(mirrored, serve, tmp_path):
    web, other = mirrored(), Manual(serve, tmp_path, 6)
    web.fail(lambda site, exchange: exchange.redirect(other.url + exchange.path, 301))
    result = web.mirror()
    assert (result.added, result.stale) == (6, 0)


def test_a_password_field_in_every_header_is_no_sign_in_form(mirrored):
    web = mirrored()
    for edition in (1, 2):
        text = html(f"Edition {edition}", prose(edition), more="<form><input type=password></form>")
        web.fail(lambda site, exchange, text=text: exchange.reply(text), lambda path: path == "/docs/p1")
        result = web.mirror(force=edition == 1)
    assert web.statuses(result) == {"/docs/p1": "changed"}


def test_a_page_that_scripts_have_not_filled_in_does_not_replace_a_whole_one(mirrored):
    web = mirrored()
    unfilled = html("Part 1", prose("/docs/p1", 4), web.pages, "<p>{{ rest }}</p><script>fill()</script>")
    web.fail(lambda site, exchange: exchange.reply(unfilled), lambda path: path == "/docs/p1")
    assert "not read whole" in web.mirror(render="never").changes[0].reason


def test_an_outage_adds_no_page_beyond_max_pages(mirrored):
    web = mirrored(max_pages=3)
    before = pages(web.folder)
    web.fail(manual.notice_in_navigation)
    assert (web.mirror().stale, pages(web.folder)) == (3, before)


@pytest.mark.parametrize("outage", ["notice_in_navigation", "redirect_to_another_host", "not_found"])
def test_a_stored_site_answers_during_an_outage_and_is_whole_right_after_it(serve, tmp_path, outage):
    web = Manual(serve, None, 6, store_dir=str(tmp_path))

    def ask(**options):
        response = web.client.search_site(f"{web.url}/docs/", prose("/docs/p3", 1), **options)
        assert (response.results[0].url.partition("#")[0], response.pages) == (f"{web.url}/docs/p3", 6)
        return response

    ask()
    web.fail(OUTAGES[outage])
    assert ask(refresh=True).notes
    web.recover()
    assert ask().complete
