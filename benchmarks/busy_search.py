"""A search's time beside twelve threads that read small pages, against its time when idle.

The server has a process of its own. It fails if the median search beside the readers takes 0.3 s or more.
"""

import multiprocessing
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from daedra import Client, Settings
from tests.support.loopback import LoopbackServer
from tests.support.web import environment, site_of_engines, unpaced

READERS = 12
SEARCHES = 30
MAX_SECONDS = 0.3
PARAGRAPH = "<div class=entry><p>Paragraph {0} of <b>tides</b> and <a href=/mill/{0}>mills</a>, in short.</p></div>"
#: About 90 kB, which is near the top of the smallest class of documents.
PAGE = "<!doctype html><title>Tides</title>" + "".join(map(PARAGRAPH.format, range(900)))


def serve(pipe):
    def respond(exchange):
        return exchange.reply(PAGE) if exchange.route.startswith("/page/") else site_of_engines(exchange)

    with LoopbackServer(respond, record=False) as server:
        pipe.send(server.url)
        pipe.recv()


def measure(client, base):
    """The searches' times when idle and beside the readers, and the pages read in a second."""
    numbers, stop = count(), threading.Event()

    def time_search():
        started = time.perf_counter()
        client.search(f"tides {next(numbers)}", backends=["mwmbl"])
        return time.perf_counter() - started

    def read_pages(reader):
        pages_read = 0
        while not stop.is_set():
            client.fetch(f"{base}/page/{reader}/{pages_read}")
            pages_read += 1
        return pages_read

    client.fetch(f"{base}/page/first")  # Keeps the imports out of the timing.
    idle = [time_search() for _ in range(SEARCHES)]
    started = time.perf_counter()
    with ThreadPoolExecutor(READERS) as pool:
        pages = pool.map(read_pages, range(READERS))
        try:
            time.sleep(1)
            busy = [time_search() for _ in range(SEARCHES)]
        finally:
            stop.set()
    return idle, busy, sum(pages) / (time.perf_counter() - started)


def main():
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    base = ours.recv()
    with tempfile.TemporaryDirectory() as folder:
        # As in a server, each search also takes its token from the state file.
        env = environment(base, DAEDRA_ALLOW_PRIVATE="1", DAEDRA_STATE_DIR=folder, **unpaced())
        with Client(Settings.from_env(env, shared_state=True)) as client:
            idle, busy, pages_per_second = measure(client, base)
    print(f"A search: {statistics.median(idle):.3f} s idle, {statistics.median(busy):.3f} s beside {READERS} readers")
    print(f"The slowest beside them: {max(busy):.3f} s. They read {pages_per_second:.1f} pages a second.")
    return statistics.median(busy) >= MAX_SECONDS


if __name__ == "__main__":
    sys.exit(main())
