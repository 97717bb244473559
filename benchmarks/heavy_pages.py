"""Eight dense HTML pages at once, against one alone and against eight in turn. It needs Linux's /proc.

Each case has a fresh process, and the server has another. It fails if fewer pages finish at once than in turn, or if
the peak of memory or the time of a small page is past its limit.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import NamedTuple

from daedra import Client, DaedraError, Settings
from tests.support.loopback import LoopbackServer
from tests.support.sites import ARTICLE

PAGES = 8
MAX_MEMORY_RATIO = 2.5
MAX_SMALL_PAGE_RATIO = 10
IDLE_SAMPLES = 30
SECONDS_BETWEEN_SMALL_PAGES = 0.25


class Measurement(NamedTuple):
    outcomes: list
    seconds: float
    cpu_seconds: float
    peak_megabytes: int
    final_megabytes: int
    idle_times: list
    loaded_times: list


def dense_page(size):
    """About 13,000 elements in each megabyte."""
    text = "The creek fills within the hour, and the flats behind the harbour wall stay covered until the ebb. " * 3
    section = (
        "<h2>Station {0}</h2><p>The <b>tide</b> at <a href='/station/{0}'>station {0}</a> turns twice a day. {1}</p>"
        "<ul><li>High water at {0} minutes past</li></ul>"
    )
    sections = [section.format(n, text) for n in range(size // len(section.format(10_000, text)))]
    return f"<!doctype html><title>Tide tables</title><main>{''.join(sections)}</main>".encode()


def serve(pipe, size):
    heavy = dense_page(size)
    with LoopbackServer(lambda exchange: exchange.reply(heavy if "heavy" in exchange.route else ARTICLE)) as server:
        pipe.send(server.url)
        pipe.recv()


def megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def measure(base, pages, threads, timeout):
    """All pages must be read within `timeout` of the start, however many threads read them."""
    numbers = count()

    def time_small_page():
        time.sleep(SECONDS_BETWEEN_SMALL_PAGES)
        began = time.perf_counter()
        client.fetch(f"{base}/small/{next(numbers)}")
        return time.perf_counter() - began

    def read_heavy_page(number):
        try:
            client.fetch(f"{base}/heavy/{number}", timeout=max(0.001, started + timeout - time.monotonic()))
        except DaedraError as error:
            return type(error).__name__
        return "read"

    with Client(Settings(allow_private=True, browser="off")) as client:
        time_small_page()  # Keeps the imports out of the timing.
        idle_times = [time_small_page() for _ in range(IDLE_SAMPLES if threads > 1 else 0)]
        loaded_times = []
        started, cpu_started = time.monotonic(), time.process_time()
        with ThreadPoolExecutor(threads) as pool:
            futures = [pool.submit(read_heavy_page, number) for number in range(pages)]
            while not all(future.done() for future in futures):
                loaded_times.append(time_small_page())
        return Measurement(
            outcomes=[future.result() for future in futures],
            seconds=time.monotonic() - started,
            cpu_seconds=time.process_time() - cpu_started,
            peak_megabytes=megabytes("VmHWM"),
            final_megabytes=megabytes("VmRSS"),
            idle_times=idle_times,
            loaded_times=loaded_times,
        )


def run_case(name, base, *, pages, threads, timeout):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        case = pool.submit(measure, base, pages, threads, timeout).result()
    errors = sorted(set(case.outcomes) - {"read"})
    print(
        f"{name:8} {case.outcomes.count('read')} of {pages} read in {case.seconds:.1f} s ({case.cpu_seconds:.1f} s of "
        f"CPU), peak {case.peak_megabytes} MB, afterwards {case.final_megabytes} MB",
        *errors,
        flush=True,
    )
    return case


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=5, help="the size of each page")
    parser.add_argument("--timeout", type=float, help="by default, time for five and a half pages in turn")
    args = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs, int(args.megabytes * 1e6)), daemon=True).start()
    base = ours.recv()
    alone = run_case("alone", base, pages=1, threads=1, timeout=600)
    in_turn = run_case("in turn", base, pages=PAGES, threads=1, timeout=600)
    # With time for all of them, any order of work would pass. The half page keeps noise from deciding the count.
    seconds_per_page = in_turn.seconds / PAGES
    timeout = args.timeout or 5.5 * seconds_per_page
    fit_in_turn = min(PAGES, int(timeout / seconds_per_page))
    print(f"In turn, {fit_in_turn} fit into {timeout:.1f} s")
    at_once = run_case("at once", base, pages=PAGES, threads=PAGES, timeout=timeout)

    memory_ratio = at_once.peak_megabytes / alone.peak_megabytes
    idle, loaded = statistics.median(at_once.idle_times), statistics.median(at_once.loaded_times)
    print(f"Peak memory: {memory_ratio:.2f} times that of one page")
    print(
        f"A small page: {idle * 1000:.1f} ms idle, {loaded * 1000:.1f} ms beside them, {loaded / idle:.1f} times "
        f"(medians; 9 in 10 within {statistics.quantiles(at_once.loaded_times, n=10)[-1] * 1000:.0f} ms)"
    )
    fewer_finished = at_once.outcomes.count("read") < fit_in_turn
    return fewer_finished or memory_ratio > MAX_MEMORY_RATIO or loaded / idle > MAX_SMALL_PAGE_RATIO


if __name__ == "__main__":
    sys.exit(main())
