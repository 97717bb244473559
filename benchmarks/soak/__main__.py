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
from typing import NamedTuple

from daedra.models.pace import Pace
from daedra.settings import backend_variable
from tests.support.web import KEYLESS, environment

from . import web
from .callers import HttpCaller, LibraryCaller, StdioCaller

DEADLINE = 4.0
# A call counts as late if it ends more than this long after its deadline.
GRACE_SECONDS = 0.5
PACE = Pace(10, 1)
# Between taking a token and reaching the server, a request may wait for a processor.
ARRIVAL_JITTER = 0.5
ROUNDS = 10


class PlannedCall(NamedTuple):
    caller: object
    #: A word of this call's request. Its answer must hold this word, and not that of another call.
    token: str
    tool: str
    arguments: dict


class Footprint(NamedTuple):
    threads: int
    descriptors: int
    megabytes: int


ALLOWED_GROWTH = Footprint(threads=8, descriptors=16, megabytes=10)


def plan_call(chance, callers, number, base):
    """A fifth of the calls repeat a recent one, to exercise the cache and identical calls that overlap."""
    caller = chance.choice(callers)
    if chance.random() < 0.2:
        number = max(0, number - chance.randrange(40))
    token = f"tok{number}x"
    tool, arguments = chance.choices(
        [
            ("web_search", {"query": f"tides {token}"}),
            ("web_search", {"query": f"tides {token}", "read": 2}),
            ("visit_page", {"url": f"{base}/site/{token}/"}),
            ("crawl_site", {"root_url": f"{base}/site/{token}/", "max_pages": 3}),
        ],
        weights=[45, 5, 47, 3],
    )[0]
    return PlannedCall(caller, token, tool, arguments)


def run_call(call):
    """The outcome's name, starting with BROKEN if it breaks a promise, and the seconds that it took."""
    started = time.monotonic()
    try:
        succeeded, text = call.caller.call(call.tool, call.arguments)
    except Exception as error:
        return f"BROKEN no answer, or an error that is not a DaedraError: {error!r}", 0
    seconds = time.monotonic() - started
    tokens = set(web.TOKEN.findall(text))
    if tokens - {call.token} or (succeeded and not tokens):
        return f"BROKEN {call.tool} gave another call's answer", seconds
    if seconds > DEADLINE + GRACE_SECONDS:
        return f"BROKEN {call.tool} was late", seconds
    if call.tool == "web_search" and not succeeded:
        return "BROKEN search failed although a backend was healthy", seconds
    return f"{call.tool} {'answered' if succeeded else 'gave a typed error'}", seconds


def footprint(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return Footprint(
        threads=int(re.search(r"Threads:\s+(\d+)", status)[1]),
        descriptors=len(os.listdir(f"/proc/{pid}/fd")),
        megabytes=round(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024),
    )


def find_leaks(name, footprints):
    """Compare the last three rounds with the three after the two rounds of warm-up."""
    for resource in Footprint._fields:
        series = [getattr(sample, resource) for sample in footprints]
        print(f"{name:8} {resource:12}", *series)
        if max(series[-3:]) > max(series[2:5]) + getattr(ALLOWED_GROWTH, resource):
            yield f"BROKEN {name} {resource} grow"


def pace_exceeded(times):
    """Whether some span of time saw more requests than the burst and the rate allow."""
    rate = PACE.requests / PACE.seconds
    allowed_burst = PACE.requests + ARRIVAL_JITTER * rate
    # A request's lead is how many requests ahead of the steady rate it is. A burst is a rise of that lead.
    smallest_lead = float("inf")
    for count, arrived_at in enumerate(sorted(times)):
        lead = count - arrived_at * rate
        smallest_lead = min(smallest_lead, lead)
        if lead - smallest_lead + 1 > allowed_burst:
            return True
    return False


def soak(base, state_dir, args):
    rates = {backend_variable(name, "RATE"): "100000/1s" if name == web.HEALTHY else str(PACE) for name in KEYLESS}
    settings = {"TIMEOUT": str(DEADLINE), "STATE_DIR": state_dir, "ALLOW_PRIVATE": "1", "CACHE_BYTES": "4000000"}
    env = environment(base, **rates, **{f"DAEDRA_{name}": value for name, value in settings.items()})
    callers = {"library": LibraryCaller(env), "stdio": StdioCaller(env), "http": HttpCaller(env)}
    chance = random.Random(args.seed)
    outcomes = Counter()
    slowest = 0
    samples = {name: [] for name in callers}
    try:
        for round_number in range(ROUNDS):
            numbers = range(round_number * args.calls // ROUNDS, (round_number + 1) * args.calls // ROUNDS)
            calls = [plan_call(chance, list(callers.values()), number, base) for number in numbers]
            with ThreadPoolExecutor(args.threads) as pool:
                for outcome, seconds in pool.map(run_call, calls):
                    outcomes[outcome] += 1
                    slowest = max(slowest, seconds)
            time.sleep(0.5)
            for name, caller in callers.items():
                samples[name].append(footprint(caller.pid))
    finally:
        for caller in callers.values():
            caller.close()
    outcomes.update(problem for name, series in samples.items() for problem in find_leaks(name, series))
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
