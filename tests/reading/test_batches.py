import threading

import pytest

from daedra import Client, Page, Settings
from daedra.errors import InvalidInputError
from daedra.reading.batch import CONNECTIONS_PER_HOST
from tests.support.web import environment, run_daedra


@pytest.fixture
def client():
    with Client(Settings(allow_private=True)) as client:
        yield client


def numbered(exchange):
    if exchange.route == "/gone":
        exchange.reply(status=404)
    else:
        exchange.reply(f"page {exchange.route}", "text/plain")


def test_outcomes_come_in_the_order_given_and_a_failure_ends_nothing(serve, client):
    last_arrived = threading.Event()

    def respond(exchange):
        if exchange.route == "/first":
            last_arrived.wait(10)
        if exchange.route == "/last":
            last_arrived.set()
        numbered(exchange)

    url = serve(respond).url
    outcomes = client.fetch_many([f"{url}/first", f"{url}/gone", "ftp://x", None, f"{url}/last"])
    shown = [outcome.content if isinstance(outcome, Page) else outcome.kind for outcome in outcomes]
    assert shown == ["page /first", "http_error", "invalid_input", "invalid_input", "page /last"]


def test_one_host_gets_a_bounded_number_of_connections(serve, client):
    server = serve(lambda exchange: exchange.pause(0.2) or numbered(exchange))
    assert len(list(client.fetch_many([f"{server.url}/{n}" for n in range(24)], concurrency=24))) == 24
    assert server.connections <= CONNECTIONS_PER_HOST


def test_a_host_that_asks_for_a_long_pause_is_left_alone(serve, client):
    server = serve(lambda exchange: exchange.reply(status=429, headers={"Retry-After": 3600}))
    outcomes = client.fetch_many([f"{server.url}/{n}" for n in range(20)], concurrency=1)
    assert {outcome.kind for outcome in outcomes} == {"rate_limited"}
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("urls", "options", "cause"),
    [
        ("https://a.org/", {}, "list of addresses"),
        ([], {"concurrency": 0}, "concurrency"),
        ([], {"maxlength": 5}, "maxlength"),
        (["https://a.org/", "https://b.org/"], {"headers": {"X-Token": "1"}}, "2 different origins"),
    ],
)
def test_wrong_arguments_are_refused_before_any_request(client, urls, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.fetch_many(urls, **options)


def test_the_command_takes_addresses_from_its_arguments_and_its_input(serve):
    url = serve(numbered).url
    lines = f"\ufeff{url}/b\r\n\r\n# a comment\r\n{url}/gone\r\n"
    done = run_daedra(environment(url, DAEDRA_ALLOW_PRIVATE="1"), "-f", "json", "fetch", f"{url}/a", "-", input=lines)
    assert [entry.get("content") or entry["kind"] for entry in done.json()["data"]] == [
        "page /a",
        "page /b",
        "http_error",
    ]
    assert done.returncode == 1


def test_without_links_the_labels_and_the_code_stay(serve, client):
    text = "See [the *wheel*](/wheel_(mill)) and `[a](b)`.\n\n```\nrow[0](x)\n```\n\n![A mill](/mill.png) [x]"
    url = serve(lambda exchange: exchange.reply(text, "text/markdown")).url
    assert client.fetch(url, links=False).content == text.replace("[the *wheel*](/wheel_(mill))", "the *wheel*")
