"""What a crawl's visitors ask for, and what they hand on."""

import pytest

from daedra import Client, Settings
from daedra.crawling.visitor import Visitor
from daedra.errors import DaedraError, InvalidInputError
from daedra.reading.reader import Reader
from tests.crawling.site import page
from tests.mirror.mirrors import MirroredSite


@pytest.fixture
def web(serve, tmp_path):
    return MirroredSite(serve, {"/": page("home")}, tmp_path, browser="off")


def test_a_stored_page_is_not_confirmed_when_rendering_is_asked_for(web):
    web.mirror()
    assert (web.mirror().unchanged, web.bodies_sent) == (1, [])
    with pytest.raises(DaedraError, match=r"(?i)browser"):
        web.mirror(render="always")


def test_a_visit_does_not_hold_the_rest_of_a_long_document(web, monkeypatch):
    run, visit, visits, remainder = Reader.run, Visitor.visit, [], object()

    def recorded_visit(*args):
        visits.append(visit(*args))
        return visits[-1]

    monkeypatch.setattr(Reader, "run", lambda *args: run(*args)._replace(remainder=remainder))
    monkeypatch.setattr(Visitor, "visit", recorded_visit)
    web.mirror()
    [found] = visits
    assert remainder not in (*found, *vars(found.outcome).values())


def test_a_root_with_a_login_and_no_scheme_is_told_what_it_lacks(web):
    with pytest.raises(InvalidInputError, match="must start with http://") as caught:
        web.client.crawl(web.url.replace("http://", "me:secret@"))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("cache_control", "downloads"), [("max-age=60", 0), ("no-store", 1)])
def test_a_crawl_leaves_a_page_in_the_cache_unless_the_site_forbids_it(serve, cache_control, downloads):
    server = serve(lambda exchange: exchange.reply("Oats.", "text/plain", headers={"Cache-Control": cache_control}))
    with Client(Settings(allow_private=True)) as client:
        [found] = client.crawl(server.url, max_pages=1).pages
        before = len(server.requests)
        client.fetch(found.url)
    assert len(server.requests) - before == downloads
