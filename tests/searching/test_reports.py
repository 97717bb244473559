import pytest

from daedra.errors import BlockedError, RateLimitedError
from tests.support.simulation import EMPTY, FIXED_BACKENDS, HANGS, Simulation, hits


@pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
def test_it_is_empty_only_when_every_backend_says_so(strategy):
    run = Simulation(default=(0.1, EMPTY)).search(strategy=strategy)
    assert run.response.results == ()
    keyless = [backend.name for backend in FIXED_BACKENDS if not backend.provider]
    assert {name: report.status for name, report in run.reports.items()} == dict.fromkeys(keyless, "empty")
    run = Simulation({"wiby": (0.1, BlockedError("CAPTCHA"))}, default=(0.1, EMPTY)).search(strategy=strategy)
    assert run.error.kind == "search_failed"


def test_the_error_lists_failed_empty_and_skipped_backends_apart():
    simulation = Simulation({"mwmbl": (0.1, RateLimitedError("quota", 120)), "wiby": (0.1, EMPTY), "google": HANGS})
    simulation.search(backends=["mwmbl"])
    error = simulation.search(backends=["mwmbl", "brave", "google", "wiby"]).error
    assert str(error).splitlines()[1:] == [
        "Failed: brave (blocked: blocked), google (timeout: timed out after 5 s).",
        "Truly empty: wiby.",
        "Skipped: mwmbl (resting after a rate limit; can be asked again in 120 s).",
    ]
    assert [entry["status"] for entry in error.to_dict()["metadata"]["backends"]] == [
        "skipped",
        "blocked",
        "timeout",
        "empty",
    ]


def test_a_backend_skipped_for_its_health_keeps_the_answer_from_being_empty():
    simulation = Simulation({"mwmbl": (0.1, RateLimitedError("quota", 120))}, default=(0.1, EMPTY))
    simulation.search(backends=["mwmbl"])
    assert simulation.search(backends=["mwmbl", "wiby"]).error


def test_backends_that_the_deadline_never_reached_are_named():
    run = Simulation({"mwmbl": (0.1, EMPTY)}, default=HANGS).search(strategy="chain")
    assert run.reports["duckduckgo"].detail == "the search ran out of time before its turn"
    assert run.error


def test_domain_filters_are_enforced_and_reported():
    script = {"mwmbl": (0.1, hits("other")), "brave": (0.1, hits("docs.wanted", 2))}
    run = Simulation(script).search("tidal power site:wanted.example", backends=["mwmbl", "brave"])
    assert {result.source for result in run.response.results} == {"docs.wanted.example"}
    assert "removed 10 of 10" in run.reports["mwmbl"].detail


def test_the_time_in_the_cache_is_the_shortest_among_contributors():
    script = {"mwmbl": (0.1, hits("m")), "wiby": (0.1, hits("w")), "brave": (0.05, EMPTY)}
    simulation = Simulation(script, DAEDRA_WIBY_TTL="40", DAEDRA_BRAVE_TTL="5")
    assert simulation.search(backends=["mwmbl", "wiby", "brave"]).ttl == 40


@pytest.mark.parametrize(
    ("count", "other", "ttl"), [(2, BlockedError("no"), 0), (2, EMPTY, 300), (10, BlockedError("no"), 300)]
)
def test_an_answer_that_failures_left_thin_is_not_kept(count, other, ttl):
    script = {"mwmbl": (0.1, hits("m", count)), "brave": (0.1, other)}
    assert Simulation(script).search(backends=["mwmbl", "brave"]).ttl == ttl
