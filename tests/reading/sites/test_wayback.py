"""Addresses of the Wayback Machine, and the archive route."""

import pytest

from daedra import DaedraError
from daedra.errors import UnknownHostError, UnreachableError
from daedra.net.adapter import Adapter

URL = "https://gone.example/page"
TEXT = '<p>The mill grinds barley, as <a href="/history">its history</a> tells.</p>'
CAPTURED = {"Memento-Datetime": "Thu, 02 Jan 2020 03:04:05 GMT"}
NOTE = "This is the Wayback Machine's capture of 2020-01-02, not the page as it is today."


def capture(time, url=URL):
    return f"web.archive.org/web/{time}id_/{url}"


@pytest.fixture
def archive(web):
    web.add(capture("2"), status=302, headers={"Location": f"https://{capture('20200102030405')}"})
    web.add(capture("20200102030405"), TEXT, headers=CAPTURED)
    return web


def test_a_capture_has_its_date_and_the_sites_own_links(archive):
    page = archive.fetch(f"https://web.archive.org/web/2/{URL}")
    assert (page.via, page.url) == ("wayback", f"https://web.archive.org/web/20200102030405/{URL}")
    assert (page.links, page.notes) == (("https://gone.example/history",), (NOTE,))


def test_a_captured_meta_refresh_stays_in_the_archive(archive):
    archive.add(capture("2", f"{URL}/old"), '<meta http-equiv="refresh" content="0; url=/page">', headers=CAPTURED)
    assert "barley" in archive.fetch(f"https://web.archive.org/web/2/{URL}/old").content
    assert all(route.startswith("web.archive.org/") for route in archive.asked)


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        ({"status": 404}, "http_error", "no capture"),
        ({"body": "<p>This URL has been excluded</p>"}, "blocked", "excluded"),
        ({"status": 429, "headers": CAPTURED}, "http_error", "the site's error at that time"),
    ],
)
def test_what_is_not_a_readable_capture(web, reply, kind, message):
    web.add(capture("2"), **reply)
    with pytest.raises(DaedraError, match=message) as caught:
        web.fetch(f"https://web.archive.org/web/2/{URL}", archive=True)
    assert (caught.value.kind, len(web.asked)) == (kind, 1)


def test_the_archive_is_no_way_round_the_deny_list(archive):
    with pytest.raises(DaedraError, match="deny list"):
        archive.client(DAEDRA_DENY_HOSTS="gone.example").fetch(f"https://web.archive.org/web/2/{URL}")


@pytest.mark.parametrize("status", [404, 410])
def test_a_gone_page_is_read_only_on_request(archive, status):
    archive.add("gone.example/page", status=status)
    client = archive.client()
    with pytest.raises(DaedraError, match="the option archive"):
        client.fetch(URL)
    assert archive.asked == ["gone.example/page"]
    page = client.fetch(URL, archive=True)
    assert (page.via, page.notes[0]) == ("archive", NOTE)
    with pytest.raises(DaedraError, match=f"HTTP {status}"):
        client.fetch(URL)


@pytest.mark.parametrize(("error", "is_gone"), [(UnknownHostError, True), (UnreachableError, False)])
def test_a_host_that_does_not_exist_is_gone_but_one_that_is_down_is_not(archive, monkeypatch, error, is_gone):
    exchange = Adapter.exchange

    def failing(adapter, request, *args, **options):
        if request.url == URL:
            failure = error("no answer")
            failure.transient = False
            raise failure
        return exchange(adapter, request, *args, **options)

    monkeypatch.setattr(Adapter, "exchange", failing)
    [outcome] = archive.client().fetch_many([URL], archive=True)
    assert isinstance(outcome, DaedraError) != is_gone


def test_the_last_good_capture_is_looked_up_when_the_newest_is_an_error(archive):
    archive.add(capture("2"), status=404, headers=CAPTURED)
    archive.add("web.archive.org/cdx/search/cdx", "20200102030405\n", "text/plain")
    assert "barley" in archive.fetch(URL, archive=True).content


@pytest.mark.parametrize("status", [401, 402, 403, 429, 451, 501])
def test_the_archive_is_not_used_after_a_block_or_an_outage(archive, status):
    archive.add("gone.example/page", status=status)
    with pytest.raises(DaedraError) as caught:
        archive.fetch(URL, archive=True)
    assert archive.asked == ["gone.example/page"]
    assert "archive" not in str(caught.value)


@pytest.mark.parametrize("url", ["https://inside.example/", "https://wiki.corp/", "https://me:pw@gone.example/"])
def test_the_archive_is_not_told_a_private_address(archive, url):
    with pytest.raises(DaedraError, match="never sent there"):
        archive.fetch(url, archive=True)
    assert len(archive.asked) == 1


@pytest.mark.parametrize("start", ["web.archive.org/web", "wayback.archive.org/web/2"])
def test_other_forms_of_a_captures_address(archive, start):
    assert archive.fetch(f"https://{start}/{URL}").notes == (NOTE,)


def test_a_captured_redirect_to_another_page_is_named(archive):
    archive.add(capture("2", f"{URL}/old"), status=302, headers={"Location": f"https://{capture('20200102030405')}"})
    assert archive.fetch(f"{URL}/old", archive=True).notes[1].endswith(f"this is another page: {URL}")
