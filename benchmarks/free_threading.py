"""Crawl a manual on free-threaded Python, with no variable set, against the same Python with its lock turned on.

    python3.14t -m benchmarks.free_threading [FOLDER]

The folder is a manual in HTML, by default that of Debian's postgresql-doc-15. Each crawl has a fresh process, and the
server has another. It fails if the lock came back on, if the two crawls differ in a page, or if the gain is under 1.5.
"""

import argparse
import functools
import hashlib
import json
import subprocess
import sys
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from daedra import Client, Settings
from daedra.runtime.cores import CORES, threads_run_in_parallel

MIN_GAIN = 1.5


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass


def crawl(root, max_pages):
    with Client(Settings(allow_private=True, browser="off")) as client:
        started, cpu_started = time.perf_counter(), time.process_time()
        pages = client.iter_crawl(root, max_pages=max_pages)
        digests = {page.url: hashlib.sha256(page.markdown.encode()).hexdigest() for page in pages}
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return {"digests": digests, "seconds": seconds, "cpu_seconds": cpu_seconds, "parallel": threads_run_in_parallel()}


def run_case(name, python_options, root, max_pages):
    command = [sys.executable, *python_options, "-m", __spec__.name, "--crawl", root, "--pages", str(max_pages)]
    case = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(f"{name}: {len(case['digests'])} pages in {case['seconds']:.1f} s ({case['cpu_seconds']:.1f} s of CPU)")
    return case


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="/usr/share/doc/postgresql-doc-15/html")
    parser.add_argument("--pages", type=int, default=10_000, help="read at most this many")
    parser.add_argument("--crawl", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.crawl:
        return print(json.dumps(crawl(args.crawl, args.pages)))
    if not threads_run_in_parallel():
        return "This needs free-threaded Python, with its lock off."
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=args.folder))
    Thread(target=server.serve_forever, daemon=True).start()
    root = f"http://127.0.0.1:{server.server_port}/"
    locked = run_case("With the lock", ["-X", "gil=1"], root, args.pages)
    free = run_case("Without", [], root, args.pages)
    gain = locked["seconds"] / free["seconds"]
    differing = sum(locked["digests"].get(url, digest) != digest for url, digest in free["digests"].items())
    print(f"{gain:.2f} times as fast on {CORES} cores. Pages that differ: {differing}")
    if not free["parallel"]:
        return "An import turned the lock back on."
    return gain < MIN_GAIN or differing > 0


if __name__ == "__main__":
    sys.exit(main())
