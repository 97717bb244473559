import pytest

from daedra import Client
from daedra.errors import InvalidInputError, SearchFailedError
from tests.support.engines import empty_reply, results_reply
from tests.support.web import backend_of, environment, run_daedra, sample_hits, settings_for, unpaced


def engines(**totals):
    """Each has that many results, and gives them as the real service does. Every third one is common to all."""

    def respond(exchange):
        name, params = backend_of(exchange), exchange.params
        if name not in totals:
            return exchange.reply(status=403)
        own, common = (sample_hits(site, "tides", totals[name]) for site in (name, "common"))
        found = [common[n] if n % 3 == 0 else own[n] for n in range(totals[name])]
        if name == "marginalia":
            count, page = int(params["count"]), int(params.get("page", 1))
            found = found[(page - 1) * count : page * count]
        elif name in ("searxng", "brave", "bing"):
            # Bing is given as one that ignores its paging.
            page = int(params.get("pageno", 1)) + int(params.get("offset", 0))
            found = found[(page - 1) * 10 : page * 10]
        return exchange.reply(*(results_reply(name, found) if found else empty_reply(name)))

    return respond


def client_for(server, **variables):
    return Client(settings_for(server.url, providers=["searxng"], **unpaced(), **variables))


def all_pages(next_client, **options):
    pages = [next_client().search("tides", **options)]
    while pages[-1].has_more:
        pages.append(next_client().search("tides", page=len(pages) + 1, **options))
    return pages


def addresses(pages):
    return [result.url for page in pages for result in page.results]


@pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
@pytest.mark.parametrize(
    ("totals", "distinct"),
    [
        ({"mwmbl": 35}, 35),
        ({"marginalia": 47}, 47),
        ({"searxng": 25}, 25),
        ({"bing": 30}, 10),
        ({"mwmbl": 6, "marginalia": 30, "brave": 24}, 50),
    ],
)
def test_pages_have_every_result_once_and_then_say_that_there_are_no_more(serve, totals, distinct, strategy):
    client = client_for(serve(engines(**totals)))
    pages = all_pages(lambda: client, strategy=strategy, backends=list(totals))
    assert len(addresses(pages)) == len(set(addresses(pages))) == distinct
    assert [page.page for page in pages] == list(range(1, len(pages) + 1))
    assert all(len(page.results) == 10 for page in pages[1:-1])
    beyond = client.search("tides", page=40, strategy=strategy, backends=list(totals))
    assert (beyond.results, beyond.has_more) == ((), False)


def test_a_new_process_makes_the_same_pages(serve):
    server = serve(engines(marginalia=33, brave=25))
    options = {"backends": ["marginalia", "brave"], "limit": 7, "strategy": "all"}
    client = client_for(server)
    assert addresses(all_pages(lambda: client_for(server), **options)) == addresses(
        all_pages(lambda: client, **options)
    )


def test_a_service_is_asked_again_only_when_its_replies_cannot_fill_the_page(serve):
    server = serve(engines(searxng=40))
    client = client_for(server)
    asked = []
    for page in (1, 2, 3, 2, 4):
        client.search("tides", limit=5, page=page)
        asked.append([request.params.get("pageno") for request in server.requests])
    assert asked == [[None]] * 2 + [[None, "2"]] * 3


@pytest.mark.parametrize(("total", "last_request"), [(47, ("80", None)), (230, ("100", "3"))])
def test_a_service_that_takes_a_count_is_paged_only_beyond_the_largest(serve, total, last_request):
    server = serve(engines(marginalia=total))
    client = client_for(server, DAEDRA_BACKENDS="marginalia")
    assert len(set(addresses(all_pages(lambda: client, limit=20)))) == total
    params = server.requests[-1].params
    assert (params["count"], params.get("page")) == last_request


def test_engines_that_always_block_do_not_hide_the_end_and_no_specialist_joins_for_it(serve):
    server = serve(engines(mwmbl=15, wikipedia=10))
    client = client_for(server, DAEDRA_EXCLUDE="searxng")
    assert len(addresses(all_pages(lambda: client))) == 15
    assert not {"wikipedia", "parallel"} & set(map(backend_of, server.requests))


def test_a_block_on_a_later_page_is_not_the_end_and_the_page_can_be_tried_again(serve):
    blocked = []
    server = serve(lambda exchange: exchange.reply(status=403) if blocked else engines(brave=20)(exchange))
    client = client_for(server, DAEDRA_BACKENDS="brave")
    first = client.search("tides")
    blocked.append(True)
    with pytest.raises(SearchFailedError, match=r"page 2 failed; this does not mean .*\nFailed: brave \(blocked"):
        client.search("tides", page=2)
    blocked.clear()
    assert len(set(addresses([first, client.search("tides", page=2)]))) == 20


def test_the_command_pages(serve):
    env = environment(serve(engines(mwmbl=12)).url, DAEDRA_BACKENDS="mwmbl")
    document = run_daedra(env, "search", "tides", "--page", "2", "-f", "json").json()
    assert [result["title"] for result in document["data"]] == ["tides 10", "tides 11"]
    assert (document["metadata"]["page"], document["metadata"]["has_more"]) == (2, False)
    shown = run_daedra(env, "search", "tides", "--page", "2", "-f", "pretty")
    assert shown.stdout.startswith("11. tides 10")
    assert "There are no more results." in shown.stderr


@pytest.mark.parametrize("page", [0, 51, 1.5, "two", None])
def test_a_wrong_page_is_refused(page):
    with pytest.raises(InvalidInputError, match="page"):
        Client(settings_for("http://unused")).search("tides", page=page)
