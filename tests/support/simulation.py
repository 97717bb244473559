"""The search policy in virtual time: backends answer as scripted, and waiting only moves the clock."""

import copy
import threading
from contextlib import nullcontext
from dataclasses import dataclass

from daedra import Settings
from daedra.backends import REGISTRY, Answer, Hit
from daedra.checking.admission import admit_probe, not_asked_by_default
from daedra.errors import BlockedError, DeadlineError, SearchFailedError
from daedra.runtime.cache import Cache
from daedra.runtime.deadline import Deadline
from daedra.searching.attempt import health_outcome
from daedra.searching.catalog import BackendCatalog
from daedra.searching.parsing import parse_query
from daedra.searching.searcher import Search, Searcher
from daedra.services.health import HealthTracker, Permit
from daedra.services.state import StateStore
from tests.support.clock import FakeClock
from tests.support.web import environment

QUERY = "tidal power"
# The policy's tests name backends and count them, so by default they run on a list that a new backend does not change.
FIXED_NAMES = """searxng exa serper tavily brave-api mwmbl brave marginalia bing-rss bing google-news hackernews google
    wikipedia stackexchange github wiby ddg-instant duckduckgo opencorporates courtlistener firecrawl"""
FIXED_BACKENDS = [backend for backend in REGISTRY if backend.name in FIXED_NAMES.split()]
HANGS = (10_000, DeadlineError("timed out"))


def hits(site, count=10, about=QUERY):
    return Answer([Hit(f"{about} {number}", f"https://{site}.example/{number}") for number in range(count)])


EMPTY = Answer([])


@dataclass
class Run:
    """`starts` has (backend, seconds into the search); `error` is set if the search failed."""

    starts: list
    seconds: float = 0
    response: object = None
    error: object = None
    ttl: float = 0

    @property
    def asked(self):
        return [name for name, _ in self.starts]

    @property
    def reports(self):
        return {report.name: report for report in (self.response or self.error).backends}

    def times(self, name):
        return [at for started, at in self.starts if started == name]


class Simulation:
    """`script` maps a backend to (seconds, outcome), or to a list of those for its successive requests."""

    def __init__(self, script=None, *, default=None, providers=(), store=None, registry=FIXED_BACKENDS, **variables):
        self.script, self.default = script or {}, default or (0.1, BlockedError("blocked"))
        self.clock = FakeClock(1000.0)
        self.catalog = BackendCatalog(
            Settings.from_env(environment("http://unused", providers=providers, **variables)), registry
        )
        self.health = HealthTracker(store or StateStore(), self.clock)

    def search(self, text=QUERY, *, strategy="auto", backends=(), timeout=15, page=1, **options):
        self._pending, self._began, self._run = [], self.clock.now, Run([])
        query = parse_query(text, **options)
        search = Search(text, query, self.catalog.choose(query.category, backends), strategy)
        searcher = Searcher(lambda *_: nullcontext(self), self.health, Cache(0), "daedra/test", lambda report: None)
        try:
            found = searcher.search(search, page, Deadline(timeout, clock=self.clock))
            self._run.response, self._run.ttl = found.response, found.ttl
        except SearchFailedError as error:
            self._run.error = error
        self._run.seconds = round(self.clock.now - self._began, 3)
        return self._run

    def check(self):
        """The requests of a health check, made in no time. Returns the names of the backends that were asked."""
        asked = []
        for backend in self.catalog.enabled:
            if not not_asked_by_default(backend):
                permit = admit_probe(backend, self.health, 5, Deadline(0.1, clock=self.clock))
                if isinstance(permit, Permit):
                    self.health.record(permit, health_outcome(self._next_step(backend.name)[1]))
                    asked.append(backend.name)
        return asked

    def burst(self, start_times, **options):
        """Searches that overlap in time. Each has a thread, but only the one whose time comes first ever runs."""
        callers = [_OverlappingCaller(self, self.clock.now + seconds, options) for seconds in start_times]
        while waiting := [caller for caller in callers if caller.wake_at is not None]:
            caller = min(waiting, key=lambda caller: caller.wake_at)
            self.clock.now = max(self.clock.now, caller.wake_at)
            caller.resume()
        return [caller.run for caller in callers]

    def sleep_until(self, time):
        self.clock.now = time

    def _next_step(self, name):
        step = self.script.get(name, self.default)
        if isinstance(step, list):
            step = step.pop(0) if len(step) > 1 else step[0]
        return step

    def start(self, attempt, deadline):
        step = self._next_step(attempt.backend.name)
        self._run.starts.append((attempt.backend.name, round(self.clock.now - self._began, 3)))
        self._pending.append((self.clock.now + step[0], deadline, step[1]))

    def wait(self, seconds):
        self._pending = [item for item in self._pending if not item[1].cancelled]
        # A real wait always takes some time, and so passes a rounding error.
        self.sleep_until(min([self.clock.now + seconds, *(item[0] for item in self._pending)]) + 1e-7)
        return [(deadline, outcome) for due, deadline, outcome in self._pending if due <= self.clock.now]


class _OverlappingCaller:
    """One search of a burst. Where it would move the clock, it hands control back until its time has come."""

    def __init__(self, simulation, wake_at, options):
        self.wake_at, self.run = wake_at, None
        self._go, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        own = copy.copy(simulation)
        own.sleep_until = self._pause
        threading.Thread(target=self._search, args=(own, options), daemon=True).start()

    def resume(self):
        self._go.release()
        self._paused.acquire()

    def _pause(self, wake_at):
        self.wake_at = wake_at
        self._paused.release()
        self._go.acquire()

    def _search(self, simulation, options):
        self._go.acquire()
        try:
            self.run = simulation.search(**options)
        finally:
            self.wake_at = None
            self._paused.release()
