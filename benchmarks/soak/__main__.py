"""Send mixed calls from many threads to faulty servers, and fail if any promise is broken.

It fails if an answer is lost or crossed, a call is late, a search fails beside a healthy backend, the processes
together exceed a pace or a quota, a process outlives its client, or threads, descriptors, processes or memory grow. Run
it on an idle machine: a process that gets no processor is late whatever it does. `--busy` adds a known load, for which
no call is given more time.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from daedra import DaedraError
from daedra.reading.routes.browser.program import find_program
from tests.support.web import environment

from . import limits, web
from .callers import HttpCaller, LibraryCaller, StdioCaller
from .calls import GRACE_SECONDS, QUICK_KINDS, SLOW_KINDS, load_per_core, plan_round, run_call
from .footprint import descendants, find_leaks, footprint, survivors

ROUNDS = 10


def has_browser():
    try:
        return bool(find_program(None))
    except DaedraError:
        return False


def available_slow_kinds():
    is_available = {"render": has_browser(), "scan": shutil.which("tesseract")}
    kinds = [kind for kind in SLOW_KINDS if is_available.get(kind, True)]
    for kind in set(SLOW_KINDS) - set(kinds):
        print(f"No call of the kind {kind!r} is made, because its program is not installed.")
    return kinds


def soak_environment(base, folder, args):
    # When a site's reader fails, daedra asks for the page itself. The proxy keeps that request on loopback.
    proxies = {"HTTP_PROXY": base, "HTTPS_PROXY": base, "NO_PROXY": "127.0.0.1"}
    settings = {
        "TIMEOUT": str(args.deadline),
        "STATE_DIR": f"{folder}/state",
        "STORE_DIR": f"{folder}/store",
        # Too small for all the sites, so that some are removed while others are in use.
        "STORE_BYTES": "1000000",
        "ALLOW_PRIVATE": "1",
        "CACHE_BYTES": "4000000",
    }
    env = environment(base, **proxies, **limits.variables(args.calls))
    env |= {f"DAEDRA_{name}": value for name, value in settings.items()}
    del env["DAEDRA_BROWSER"]
    return env


def soak(base, folder, args, own_pids):
    slowdown = max(1, load_per_core())
    slow_kinds = available_slow_kinds()
    env = soak_environment(base, folder, args)
    callers = {"library": LibraryCaller(env), "stdio": StdioCaller(env), "http": HttpCaller(env)}
    not_the_librarys = [*own_pids, callers["stdio"].pid, callers["http"].pid]
    chance = random.Random(args.seed)
    outcomes = []
    samples = {name: [] for name in callers}
    try:
        for round_number in range(ROUNDS):
            numbers = range(round_number * args.calls // ROUNDS, (round_number + 1) * args.calls // ROUNDS)
            calls = plan_round(chance, callers, numbers, base, slow_kinds)
            with ThreadPoolExecutor(args.threads) as pool:
                outcomes += pool.map(partial(run_call, deadline=args.deadline, slowdown=slowdown), calls)
            time.sleep(0.5)
            for name, caller in callers.items():
                samples[name].append(footprint(caller.pid, not_the_librarys))
    finally:
        started_processes = descendants(callers["library"].pid, own_pids)
        for caller in callers.values():
            caller.close()
    counts = Counter(outcome.name for outcome in outcomes)
    counts.update(f"BROKEN {name} outlived its client" for name in survivors(started_processes))
    counts.update(problem for name, series in samples.items() for problem in find_leaks(name, series))
    counts.update(
        f"BROKEN no {kind} was ever answered" for kind in (*QUICK_KINDS, *slow_kinds) if not counts[f"{kind} answered"]
    )
    latest = max(outcomes, key=lambda outcome: outcome.seconds_late)
    past_grace = sum(1 for outcome in outcomes if outcome.seconds_late > GRACE_SECONDS)
    print(f"Load per core: {slowdown:.1f} before (1 at least), {load_per_core():.1f} after")
    print(f"Grace: {GRACE_SECONDS * slowdown:.1f} s. Calls late by over {GRACE_SECONDS} s: {past_grace}")
    print(f"Latest call: {latest.seconds_late:.2f} s late ({latest.name})")
    return counts


def keep_a_core_busy():
    while multiprocessing.parent_process().is_alive():
        sum(range(1_000_000))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--threads", type=int, default=32)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--deadline", type=float, default=4.0, help="seconds for each call")
    parser.add_argument("--busy", type=int, default=0, help="processes that each keep a core busy meanwhile")
    args = parser.parse_args()
    if args.calls < ROUNDS:
        parser.error(f"--calls must be at least {ROUNDS}")
    ours, theirs = multiprocessing.Pipe()
    servers = multiprocessing.Process(target=web.run, args=(theirs, args.seed), daemon=True)
    servers.start()
    busy = [multiprocessing.Process(target=keep_a_core_busy, daemon=True) for _ in range(args.busy)]
    for process in busy:
        process.start()
    started_at = time.time()
    with tempfile.TemporaryDirectory() as folder:
        outcomes = soak(ours.recv(), folder, args, [process.pid for process in (servers, *busy)])
    ours.send("report")
    faults, arrivals = ours.recv()
    outcomes.update(limits.find_breaches(arrivals, args.calls, started_at, time.time()))
    print("Faults served:", dict(faults))
    print("Requests:", {name: len(arrivals.get(name, [])) for name in limits.PACES})
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")
    return any(outcome.startswith("BROKEN") for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
