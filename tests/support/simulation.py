"""The search policy in virtual time: backends answer as scripted, and waiting only moves the clock."""

from dataclasses import dataclass

from daedra import Settings
from daedra.backends import REGISTRY, Answer, Hit
from daedra.errors import BlockedError, DeadlineError, SearchFailedError
from daedra.models.deadline import Deadline
from daedra.models.query import parse_query
from daedra.searching.catalog import BackendCatalog
from daedra.searching.searcher import Search, Searcher
from daedra.services.health import HealthTracker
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

    def search(self, text=QUERY, *, strategy="auto", backends=(), timeout=15, **options):
        self._pending, self._began, self._run = [], self.clock.now, Run([])
        search = Search(text, parse_query(text, **options), self.catalog.choose(backends), strategy)
        searcher = Searcher(None, self.health, "daedra/test", lambda report: None)
        try:
            found = searcher.search_with(self, search, Deadline(timeout, clock=self.clock))
            self._run.response, self._run.ttl = found.response, found.ttl
        except SearchFailedError as error:
            self._run.error = error
        self._run.seconds = round(self.clock.now - self._began, 3)
        return self._run

    def start(self, attempt, deadline):
        step = self.script.get(attempt.backend.name, self.default)
        if isinstance(step, list):
            step = step.pop(0) if len(step) > 1 else step[0]
        self._run.starts.append((attempt.backend.name, round(self.clock.now - self._began, 3)))
        self._pending.append((self.clock.now + step[0], deadline, step[1]))

    def wait(self, seconds):
        self._pending = [item for item in self._pending if not item[1].cancelled]
        # A real wait always takes some time, and so passes a rounding error.
        self.clock.now = min([self.clock.now + seconds, *(item[0] for item in self._pending)]) + 1e-7
        return [(deadline, outcome) for due, deadline, outcome in self._pending if due <= self.clock.now]
