"""How near `fetch_many` comes to the ideal time, for 200 pages that each take 100 ms on a loopback server."""

import time

from daedra import Client, Page, Settings
from tests.support.loopback import LoopbackServer
from tests.support.sites import ARTICLE

PAGES, SECONDS, CONCURRENCY = 200, 0.1, 8


def respond(exchange):
    exchange.pause(SECONDS)
    exchange.reply(ARTICLE)


def main():
    with LoopbackServer(respond) as server, Client(Settings(allow_private=True)) as client:
        client.fetch(server.url)  # Keeps the imports out of the timing.
        started = time.perf_counter()
        outcomes = list(client.fetch_many([f"{server.url}/{n}" for n in range(PAGES)], concurrency=CONCURRENCY))
        elapsed = time.perf_counter() - started
    assert all(isinstance(outcome, Page) for outcome in outcomes)
    print(f"{PAGES} pages in {elapsed:.2f} s: {elapsed / (PAGES * SECONDS / CONCURRENCY):.2f} times the ideal")


if __name__ == "__main__":
    main()
