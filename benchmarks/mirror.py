"""A mirror's peak memory at 2,000 and at 20,000 pages, and the page bodies that refreshing it transfers."""

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from typing import NamedTuple

from tests.crawling.site import page
from tests.support.loopback import LoopbackServer
from tests.support.web import environment

MAX_MEMORY_RATIO = 2
PARAGRAPHS = 10


class Run(NamedTuple):
    megabytes: float
    cpu_seconds: float
    bodies: int
    summary: str


def run_site(pipe, bodies):
    """Below /SIZE/ is a tree of that many pages, with ten links to a page and no sitemap."""

    def respond(exchange):
        found = re.fullmatch(r"/(\d+)/(\d*)", exchange.route)
        if not found:
            return exchange.reply(status=404)
        size, number = int(found[1]), int(found[2] or 0)
        etag = f'"{number}"'
        if exchange.headers.get("If-None-Match") == etag:
            return exchange.reply(status=304)
        with bodies.get_lock():
            bodies.value += 1
        links = [str(child) for child in range(10 * number + 1, min(10 * number + 11, size))]
        text = f"<p>A paragraph of page {number}, with enough words in it to be prose, and a little more.</p>"
        html = page(f"page {number}", *links).replace("</main>", f"{text * PARAGRAPHS}</main>")
        return exchange.reply(html, headers={"ETag": etag})

    with LoopbackServer(respond) as server:
        pipe.send(server.url)
        pipe.recv()


def mirror(url, pages, folder, bodies):
    command = [sys.executable, "-m", "daedra", "crawl", f"{url}/{pages}/", "--max-pages", "100000", "--output", folder]
    bodies.value = 0
    env = environment(url, DAEDRA_ALLOW_PRIVATE="1")
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        summary = process.stderr.read().splitlines()[-1]
        _, status, usage = os.wait4(process.pid, 0)
    # The folder also holds the index and the store.
    if status or len(os.listdir(folder)) != pages + 2:
        sys.exit(f"the mirror failed: {summary}")
    return Run(usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, bodies.value, summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000, help="the smaller site; the larger has ten times as many")
    small = parser.parse_args().pages
    ours, theirs = multiprocessing.Pipe()
    bodies = multiprocessing.Value("i")
    multiprocessing.Process(target=run_site, args=(theirs, bodies), daemon=True).start()
    url = ours.recv()
    runs = {}
    for pages in (small, 10 * small):
        with tempfile.TemporaryDirectory() as folder:
            for step in ("first run", "refresh"):
                run = runs[pages, step] = mirror(url, pages, folder, bodies)
                print(
                    f"{pages:,} pages, {step}: {run.megabytes:.0f} MB, {1000 * run.cpu_seconds / pages:.1f} ms of CPU "
                    f"a page, {run.bodies:,} bodies. {run.summary}",
                    flush=True,
                )
    ratio = runs[10 * small, "first run"].megabytes / runs[small, "first run"].megabytes
    print(f"Ten times the pages need {ratio:.2f} times the memory")
    return int(ratio > MAX_MEMORY_RATIO or any(runs[pages, "refresh"].bodies for pages in (small, 10 * small)))


if __name__ == "__main__":
    sys.exit(main())
