"""Search under recorded latencies: `auto` against `all`, daedra's own CPU time, and the cost of shared state."""

import multiprocessing
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager

from daedra import Client
from daedra.backends import REGISTRY
from daedra.searching.categories import CATEGORIES
from tests.support.engines import empty_reply, results_reply
from tests.support.loopback import LoopbackServer
from tests.support.web import backend_of, environment, run_daedra, sample_hits, settings_for, unpaced

# Milliseconds, as another project measured them in October 2026.
# Those of keenable, mwmbl, yahoo, bing-news, mdn and duckduckgo are assumed.
ANSWERS = {
    "keenable": 400,
    "bing-news": 270,
    "mdn": 300,
    "mwmbl": 350,
    "bing-rss": 270,
    "stackexchange": 330,
    "google-news": 370,
    "github": 510,
    "wikipedia": 525,
    "hackernews": 630,
    "wiby": 900,
}
BLOCKS = {"google": 140, "bing": 250, "yahoo": 250, "duckduckgo": 300, "brave": 880}
EMPTY = {"ddg-instant": 90}
TOPIC = "tidal power station history"
RUNS = 7


def answer(exchange):
    name = backend_of(exchange)
    exchange.reply(*results_reply(name, sample_hits(name, TOPIC)))


def as_recorded(exchange):
    name = backend_of(exchange)
    if exchange.pause((ANSWERS | BLOCKS | EMPTY).get(name, 60_000) / 1000):
        return
    if name in ANSWERS:
        answer(exchange)
    else:
        exchange.reply(*empty_reply(name)) if name in EMPTY else exchange.reply(status=403)


def timed_search(server, client, number, strategy):
    before, started = len(server.requests), time.perf_counter()
    client.search(f"{TOPIC} {number}", strategy=strategy)
    return time.perf_counter() - started, len(server.requests) - before


def strategies():
    with LoopbackServer(as_recorded) as server:
        settings = settings_for(server.url, **unpaced())
        timed_search(server, Client(settings), 0, "all")
        learned = Client(settings)
        timed_search(server, learned, 0, "auto")
        runs = {
            "all": [timed_search(server, Client(settings), n, "all") for n in range(RUNS)],
            "auto, cold": [timed_search(server, Client(settings), n, "auto") for n in range(RUNS)],
            "auto, learned": [timed_search(server, learned, n + 1, "auto") for n in range(RUNS)],
        }
    medians = {name: statistics.median(seconds for seconds, _ in results) for name, results in runs.items()}
    for name, results in runs.items():
        share, most = medians[name] / medians["all"], max(requests for _, requests in results)
        print(f"{name:14} {medians[name] * 1000:5.0f} ms  {share:.2f} of all  at most {most} requests")


def serve_instantly(urls):
    with LoopbackServer(answer, record=False) as server:
        urls.put(server.url)
        time.sleep(120)


@contextmanager
def engines_in_another_process():
    urls = multiprocessing.Queue()
    process = multiprocessing.Process(target=serve_instantly, args=(urls,), daemon=True)
    process.start()
    yield urls.get()
    process.terminate()


def overhead(searches=300):
    with engines_in_another_process() as url, tempfile.TemporaryDirectory() as folder:
        variables = unpaced() | {"DAEDRA_BACKENDS": "mwmbl,marginalia,bing-rss,hackernews,wikipedia"}
        clients = [Client(settings_for(url, **variables, DAEDRA_STATE_DIR=state)) for state in ("off", folder)]
        costs = [[], []]
        for number in range(searches):
            for client, seconds in zip(clients, costs, strict=True):
                started = time.process_time()
                client.search(f"{TOPIC} {number}")
                seconds.append(time.process_time() - started)
    memory, shared = (statistics.median(seconds) * 1000 for seconds in costs)
    print(f"CPU time of a search: {memory:.1f} ms; shared state adds {shared - memory:.1f} ms")


def one_alive():
    slowest = (0, "")
    names = [
        backend.name
        for backend in REGISTRY
        if not backend.provider
        and not backend.small_allowance
        and not any(CATEGORIES[category].exclusive for category in backend.categories)
    ]
    for alive in names:
        with LoopbackServer(lambda ex, alive=alive: answer(ex) if backend_of(ex) == alive else ex.hang()) as server:
            started = time.perf_counter()
            if run_daedra(environment(server.url), "search", TOPIC).returncode:
                sys.exit(f"the search failed with only {alive} alive")
            slowest = max(slowest, (time.perf_counter() - started, alive))
    print(f"One of {len(names)} backends alive: the process ends within {slowest[0]:.2f} s (slowest: {slowest[1]})")


if __name__ == "__main__":
    overhead()
    strategies()
    one_alive()
