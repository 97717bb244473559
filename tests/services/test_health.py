import pytest

from daedra.backends import Answer
from daedra.errors import BlockedError, CancelledError, CredentialError, HttpError, QueryRejectedError, RateLimitedError
from daedra.searching.attempt import health_outcome
from daedra.services.health import Permit, Refusal
from daedra.services.state import StateStore
from tests.support.simulation import EMPTY, HANGS, Simulation, hits
from tests.support.web import unpaced

BLOCKED = BlockedError("blocked")


class Backend:
    """One backend's health, driven by hand."""

    def __init__(self, name="mwmbl", **options):
        simulation = Simulation(**(unpaced() | options))
        self.health, self.clock, self.service = simulation.health, simulation.clock, simulation.catalog.by_name[name]

    def admit(self):
        return self.health.admit(self.service, 5)

    def answers(self, *outcomes):
        for outcome in outcomes:
            permit = self.admit()
            assert isinstance(permit, Permit)
            self.health.record(permit, health_outcome(outcome))


def test_the_bucket_allows_a_burst_and_then_the_pace():
    backend = Backend(DAEDRA_MWMBL_RATE="3/6s")
    backend.answers(EMPTY, EMPTY, EMPTY)
    assert backend.admit() == Refusal("pace", 2)
    backend.clock.advance(2)
    backend.answers(EMPTY)
    backend.clock.advance(1000)
    backend.answers(EMPTY, EMPTY, EMPTY)
    assert backend.admit().cause == "pace"


def test_three_failures_in_a_row_open_the_breaker():
    backend = Backend()
    backend.answers(
        BLOCKED, BLOCKED, EMPTY, BLOCKED, BLOCKED, QueryRejectedError("no"), CancelledError("late"), BLOCKED
    )
    assert backend.admit() == Refusal("breaker", 30)


def test_exactly_one_probe_passes_and_its_success_closes_the_breaker():
    backend = Backend()
    backend.answers(BLOCKED, BLOCKED, BLOCKED)
    backend.clock.advance(30)
    probe = backend.admit()
    assert probe.probe
    assert backend.admit().cause == "breaker"
    backend.health.record(probe, health_outcome(hits("x")))
    backend.answers(BLOCKED, BLOCKED, EMPTY)


def test_each_failed_probe_doubles_the_pause_up_to_fifteen_minutes():
    backend, pauses = Backend(), []
    backend.answers(BLOCKED, BLOCKED)
    for _ in range(7):
        backend.answers(BLOCKED)
        pauses.append(backend.admit().wait)
        backend.clock.advance(pauses[-1])
    assert pauses == [30, 60, 120, 240, 480, 900, 900]


def test_requests_already_under_way_do_not_lengthen_the_pause():
    backend = Backend()
    for permit in [backend.admit() for _ in range(10)]:
        backend.health.record(permit, BLOCKED)
    assert backend.admit().wait == 30


def test_a_probe_that_is_cancelled_or_lost_lets_the_next_one_through():
    backend = Backend()
    backend.answers(BLOCKED, BLOCKED, BLOCKED)
    backend.clock.advance(30)
    backend.answers(CancelledError("not needed"))
    assert backend.admit().probe
    backend.clock.advance(5)
    assert backend.admit().probe


def test_a_rate_limit_rests_for_retry_after_or_else_for_a_doubling_time():
    backend, cooldowns = Backend(), []
    for error in (RateLimitedError("", 7), RateLimitedError(""), RateLimitedError(""), RateLimitedError("", 1e12)):
        backend.answers(error)
        cooldowns.append(backend.admit().wait)
        backend.clock.advance(cooldowns[-1])
    assert cooldowns == [7, 30, 60, 86_400]


def test_an_answer_may_ask_for_a_rest():
    backend = Backend()
    backend.answers(Answer([], rest_seconds=10))
    assert backend.admit() == Refusal("rate_limit", 10)


def test_a_bad_key_rests_long_and_a_changed_key_clears_that():
    store = StateStore()
    old = Backend("exa", providers=["exa"], store=store)
    old.answers(CredentialError("bad key"))
    assert old.admit() == Refusal("key", 3600)
    assert isinstance(Backend("exa", providers=["exa"], store=store, EXA_API_KEY="new").admit(), Permit)


def test_state_is_per_endpoint():
    store = StateStore()
    Backend(store=store).answers(BLOCKED, BLOCKED, BLOCKED)
    assert Backend(store=store).admit().cause == "breaker"
    assert isinstance(Backend(store=store, DAEDRA_MWMBL_URL="http://mirror.example").admit(), Permit)


def test_a_clock_that_jumps_back_prolongs_nothing():
    backend = Backend()
    backend.answers(BLOCKED, BLOCKED, BLOCKED)
    backend.clock.advance(-1e9)
    assert backend.admit().wait == 30
    backend.clock.advance(30)
    assert backend.admit().probe


def test_a_retry_does_not_count_as_a_second_failure():
    simulation = Simulation({"mwmbl": (0.1, HttpError("HTTP 500", 500))}, **unpaced())
    assert [len(simulation.search(backends=["mwmbl"]).asked) for _ in range(4)] == [2, 2, 1, 0]


@pytest.mark.parametrize(("name", "failures"), [("mwmbl", 1), ("brave", 0)])
def test_a_backend_is_not_blamed_for_the_little_time_that_was_left(name, failures):
    simulation = Simulation(default=HANGS)
    simulation.search(strategy="chain", timeout=6)
    service = simulation.catalog.by_name[name]
    assert simulation.health.states([service])[service].breaker.failures == failures


def test_a_shorter_retry_after_does_not_cut_a_rest_short():
    backend = Backend()
    for permit, wait in [(backend.admit(), 3600), (backend.admit(), 1)]:
        backend.health.record(permit, RateLimitedError("slow down", wait))
    assert backend.admit() == Refusal("rate_limit", 3600)
