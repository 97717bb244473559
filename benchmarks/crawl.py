"""A crawl's time against the ideal at 100 ms of latency, and its memory at 50 and at 500 pages."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time

from daedra import Client, Settings
from tests.crawling.site import page
from tests.support.loopback import LoopbackServer

LATENCY = 0.1
PAGES = 200
CONCURRENCY = 8
RUNS = 5
STREAMING_SCRIPT = """
import resource, sys, daedra
client = daedra.Client(daedra.Settings(allow_private=True))
count = sum(1 for _ in client.iter_crawl(sys.argv[1], max_pages=int(sys.argv[2]), concurrency=8))
print(count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def respond(exchange):
    """A tree with ten links to a page and no sitemap. Below /large/, each page has 50 kB and comes at once."""
    large = exchange.route.startswith("/large/")
    if not large:
        exchange.pause(LATENCY)
    found = re.fullmatch(r"/(?:small|large)/(\d*)", exchange.route)
    if not found:
        return exchange.reply(status=404)
    number = int(found[1] or 0)
    paragraph = f"<p>Paragraph of page {number}, with enough words in it to be prose, and a little more.</p>"
    filler = paragraph * 600 if large else ""
    links = [str(10 * number + step) for step in range(1, 11)]
    return exchange.reply(page(f"page {number}", *links).replace("</main>", f"{filler}</main>"))


def run_site(pipe):
    """Serve in a process of its own, and answer each message with the count of connections."""
    with LoopbackServer(respond) as server:
        pipe.send(server.url)
        while pipe.recv():
            pipe.send(server.connections)
            server.requests.clear()


def timed_crawl(url, pipe):
    with Client(Settings(allow_private=True)) as client:
        started = time.perf_counter()
        if len(client.crawl(f"{url}/small/", max_pages=PAGES, concurrency=CONCURRENCY).pages) != PAGES:
            sys.exit("pages are missing")
        seconds = time.perf_counter() - started
    pipe.send("count")
    return seconds, pipe.recv()


def main():
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=run_site, args=(theirs,), daemon=True).start()
    url, ideal = ours.recv(), PAGES * LATENCY / CONCURRENCY
    times, connections = zip(*(timed_crawl(url, ours) for _ in range(RUNS)), strict=True)
    seconds = statistics.median(times)
    print(f"{PAGES} pages: {seconds:.2f} s, {seconds / ideal:.2f} of the ideal, over {max(connections)} connections")
    for pages in ("50", "500"):
        count, megabytes = subprocess.check_output(
            [sys.executable, "-c", STREAMING_SCRIPT, f"{url}/large/", pages]
        ).split()
        print(f"Streaming {int(count)} pages: {int(megabytes)} MB at the peak")


if __name__ == "__main__":
    main()
