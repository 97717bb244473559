"""Send mixed calls from many threads to faulty servers, and fail if any promise is broken."""

import argparse
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from daedra.models.pace import Pace
from daedra.settings import backend_variable
from tests.support.web import KEYLESS, environment

from . import web
from .callers import Http, Library, Stdio

DEADLINE, ALLOWANCE = 4.0, 0.5
PACE = Pace(10, 1)
# Between taking a token and reaching the server, a request may wait for a processor.
ARRIVAL_JITTER = 0.5
ROUNDS = 10


def plan(chance, number, base):
    """A fifth of the calls repeat a recent one, for the cache and for calls that share one run."""
    token = f"tok{max(0, number - chance.randrange(40)) if chance.random() < 0.2 else number}x"
    tool, arguments = chance.choices(
        [
            ("web_search", {"query": f"tides {token}"}),
            ("web_search", {"query": f"tides {token}", "read": 2}),
            ("visit_page", {"url": f"{base}/site/{token}/"}),
            ("crawl_site", {"root_url": f"{base}/site/{token}/", "max_pages": 3}),
        ],
        [45, 5, 47, 3],
    )[0]
    return token, tool, arguments


def judge(caller, token, tool, arguments):
    """The outcome's name, starting with BROKEN if it breaks a promise, and the seconds that it took."""
    started = time.monotonic()
    try:
        succeeded, text = caller.call(tool, arguments)
    except Exception as error:
        return f"BROKEN lost or untyped: {error!r}", 0
    seconds, tokens = time.monotonic() - started, set(web.TOKEN.findall(text))
    if tokens - {token} or (succeeded and not tokens):
        return f"BROKEN crossed {tool}", seconds
    if seconds > DEADLINE + ALLOWANCE:
        return f"BROKEN late {tool}", seconds
    if tool == "web_search" and not succeeded:
        return "BROKEN search failed beside a healthy backend", seconds
    return f"{tool} {'answered' if succeeded else 'gave a typed error'}", seconds


def footprint(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    threads, kilobytes = (int(re.search(rf"{field}:\s+(\d+)", status)[1]) for field in ("Threads", "VmRSS"))
    return threads, len(os.listdir(f"/proc/{pid}/fd")), round(kilobytes / 1024)


def growth(name, samples):
    """Compare the rounds at the end with those just after warm-up."""
    for label, series, slack in zip(
        ("threads", "descriptors", "MB"), zip(*samples, strict=True), (8, 16, 10), strict=True
    ):
        print(f"{name:8} {label:12}", *series)
        if max(series[-3:]) > max(series[2:5]) + slack:
            yield f"BROKEN {name} {label} grow"


def pace_exceeded(times):
    """Whether some span of time saw more requests than the burst and the rate allow."""
    rate, earliest = PACE.requests / PACE.seconds, float("inf")
    for count, at in enumerate(sorted(times)):
        earliest = min(earliest, count - at * rate)
        if count - at * rate - earliest + 1 > PACE.requests + ARRIVAL_JITTER * rate:
            return True
    return False


def soak(base, state_dir, args):
    rates = {backend_variable(name, "RATE"): "100000/1s" if name == web.HEALTHY else str(PACE) for name in KEYLESS}
    settings = {"TIMEOUT": str(DEADLINE), "STATE_DIR": state_dir, "ALLOW_PRIVATE": "1", "CACHE_BYTES": "4000000"}
    env = environment(base, **rates, **{f"DAEDRA_{name}": value for name, value in settings.items()})
    callers = {"library": Library(env), "stdio": Stdio(env), "http": Http(env)}
    chance, outcomes, slowest = random.Random(args.seed), Counter(), 0
    samples = {name: [] for name in callers}
    try:
        for round_number in range(ROUNDS):
            numbers = range(round_number * args.calls // ROUNDS, (round_number + 1) * args.calls // ROUNDS)
            calls = [(chance.choice(list(callers.values())), *plan(chance, number, base)) for number in numbers]
            with ThreadPoolExecutor(args.threads) as pool:
                for outcome, seconds in pool.map(lambda call: judge(*call), calls):
                    outcomes[outcome] += 1
                    slowest = max(slowest, seconds)
            time.sleep(0.5)
            for name, caller in callers.items():
                samples[name].append(footprint(caller.pid))
    finally:
        for caller in callers.values():
            caller.close()
    outcomes.update(problem for name, series in samples.items() for problem in growth(name, series))
    print(f"Slowest call: {slowest:.2f} s, with a deadline of {DEADLINE:g} s")
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--threads", type=int, default=32)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=web.run, args=(theirs, args.seed), daemon=True).start()
    with tempfile.TemporaryDirectory() as state_dir:
        outcomes = soak(ours.recv(), state_dir, args)
    ours.send("report")
    faults, arrivals = ours.recv()
    outcomes.update(
        f"BROKEN pace of {name}" for name in KEYLESS if name != web.HEALTHY and pace_exceeded(arrivals.get(name, []))
    )
    print("Faults served:", dict(faults))
    print("Requests:", {name: len(arrivals.get(name, [])) for name in KEYLESS})
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")
    return any(outcome.startswith("BROKEN") for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
