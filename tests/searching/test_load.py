"""How many requests searches make, and what they give in a burst. These run on the whole registry."""

from collections import Counter
from datetime import datetime, timezone

import pytest

from daedra.backends import REGISTRY
from daedra.errors import BlockedError, ConfigError
from daedra.services.health import Permit
from tests.support.simulation import EMPTY, HANGS, Simulation, hits
from tests.support.web import unpaced

KEYLESS = [backend for backend in REGISTRY if not backend.provider]
GENERAL = {backend.name for backend in KEYLESS if "web" in backend.categories}
SMALL = {"parallel", "exa-mcp"}
SPECIALISTS = {backend.name for backend in KEYLESS if {"news", "code", "reference"} & set(backend.categories)}
NEWS = {backend.name for backend in KEYLESS if "news" in backend.categories}
BLOCKED = (0.1, BlockedError("blocked"))


@pytest.fixture(autouse=True)
def two_small_allowances(monkeypatch):
    """The policy takes any number of them, but only one is on by default."""
    monkeypatch.setattr("daedra.backends.Parallel.only_when_named", "")


def world(script, **options):
    return Simulation(script, registry=REGISTRY, **options)


def answering(names, seconds=0.2, **options):
    return {name: (seconds, hits(name, **options)) for name in names}


def sources(run):
    return {name for result in run.response.results for name in result.backends}


@pytest.mark.parametrize("seconds", [0.05, 0.3, 0.6, 0.95])
@pytest.mark.parametrize("count", [3, 7, 10])
def test_a_healthy_search_makes_at_most_four_requests(seconds, count):
    script = {
        backend.name: (seconds - place / 1000, hits(backend.name, count)) for place, backend in enumerate(KEYLESS)
    }
    simulation = world(script)
    for _ in range(5):
        run = simulation.search()
        assert len(run.response.results) == 10
        assert len(run.asked) <= 4
        assert set(run.asked) <= GENERAL - SMALL
        simulation.clock.advance(10)


class TestWhoJoins:
    def test_nobody_joins_a_general_engine_that_gave_half_a_page(self):
        run = world(answering(["mwmbl"], count=5) | answering(SPECIALISTS | SMALL)).search()
        assert set(run.asked) == GENERAL - SMALL

    @pytest.mark.parametrize("outcome", [BLOCKED[1], EMPTY, hits("m", 2), hits("m", about="cooking")])
    def test_a_small_allowance_is_spent_when_the_others_failed_or_fell_short(self, outcome):
        run = world({"mwmbl": (0.5, outcome)} | answering(SMALL | SPECIALISTS, 1.4)).search()
        assert set(run.asked) == GENERAL - {"exa-mcp"}
        assert run.times("parallel") == [0.5]
        assert (run.response.results[0].backends[0] in ("mwmbl", "parallel"), run.ttl) == (True, 0)

    def test_small_allowances_are_asked_singly_and_specialists_after_them(self):
        run = world(dict.fromkeys(SMALL, (1, EMPTY)) | answering(SPECIALISTS)).search()
        (parallel,), (exa,) = run.times("parallel"), run.times("exa-mcp")
        assert exa == pytest.approx(parallel + 1)
        joined = [at for name, at in run.starts if name in SPECIALISTS]
        assert min(joined) == pytest.approx(exa + 1)

    def test_engines_that_hang_do_not_keep_a_small_allowance_from_its_turn(self):
        run = world(answering(["parallel"], 1.4), default=HANGS).search()
        assert (run.times("parallel"), sources(run), run.seconds) == ([2], {"parallel"}, 3.4)

    @pytest.mark.parametrize("alive", sorted((GENERAL - SMALL) | SPECIALISTS))
    @pytest.mark.parametrize("count", [1, 6, 10])
    def test_one_backend_alive_answers_soon(self, alive, count):
        run = world(answering([alive], 0.1, count=count), default=HANGS).search()
        assert (sources(run), run.seconds <= 1.75) == ({alive}, True)

    @pytest.mark.parametrize(("web", "most"), [((0.3, hits("web")), 7), (BLOCKED, 12), (HANGS, 12)])
    def test_a_few_news_results_are_topped_up_by_web_engines_only(self, web, most):
        script = dict.fromkeys(GENERAL, web) | dict.fromkeys(NEWS, (0.2, EMPTY)) | answering(["bing-news"], count=4)
        run = world(script).search(category="news")
        assert set(run.asked) <= NEWS | (GENERAL - SMALL)
        assert len(NEWS) < len(run.asked) <= most

    def test_other_specialists_join_a_news_search_that_found_nothing(self):
        assert sources(world(answering(["wikipedia"])).search(category="news")) == {"wikipedia"}
        assert sources(world(answering(["wikipedia"]), default=HANGS).search(category="news")) == {"wikipedia"}
        run = world(answering(GENERAL | {"wikipedia"}, 0.95)).search(category="news")
        assert "wikipedia" not in run.asked

    def test_a_small_allowance_that_the_user_put_first_is_asked_first_and_alone(self):
        assert world(answering(GENERAL)).search(backends=["exa-mcp", "mwmbl"]).asked == ["exa-mcp"]

    def test_the_strategy_all_spares_small_allowances(self):
        assert set(world(answering(GENERAL)).search(strategy="all").asked) == (GENERAL - SMALL) | SPECIALISTS

    def test_a_key_that_can_be_billed_is_not_used_on_speculation(self):
        keyed = ["mwmbl", "marginalia"]
        assert not set(keyed) & set(world(answering(GENERAL), providers=keyed).search().asked)
        run = world(answering(keyed), providers=keyed).search()
        assert (run.asked[-1], sources(run)) == ("mwmbl", {"mwmbl"})
        assert world(answering(GENERAL), providers=["keenable"]).search().asked == ["keenable"]

    @pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
    @pytest.mark.parametrize("category", ["papers", "images", "books"])
    def test_papers_images_and_books_keep_to_themselves(self, strategy, category):
        own = {backend.name for backend in KEYLESS if category in backend.categories}
        simulation = world({}, providers=["searxng"], **unpaced())
        assert set(simulation.search(category=category, strategy=strategy, safe_search="off").asked) == own
        assert not own & set(simulation.search(strategy=strategy).asked)
        assert not own & set(simulation.search(category="code", strategy=strategy).asked)
        assert simulation.search(backends=sorted(own)[:1], strategy=strategy).asked == sorted(own)[:1]

    def test_a_category_without_an_enabled_backend_names_those_that_it_needs(self):
        with pytest.raises(ConfigError, match="no backend for books is enabled; it needs one of: openlibrary"):
            world({}, DAEDRA_BACKENDS="mwmbl").search(category="books")
        assert world({}, DAEDRA_BACKENDS="arxiv").search().asked == ["arxiv"]


class TestBurst:
    THIRTY_IN_TEN_SECONDS = tuple(number / 3 for number in range(30))

    @pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
    @pytest.mark.parametrize("alive", [["mwmbl"], ["mwmbl", "marginalia"], ["keenable", "mwmbl", *SMALL]])
    def test_every_search_gives_web_results_or_fails_honestly(self, strategy, alive):
        simulation = world(answering(alive, 0.35) | answering(SPECIALISTS, about="cooking"))
        runs = simulation.burst(self.THIRTY_IN_TEN_SECONDS, strategy=strategy)
        answered = [run for run in runs if run.response]
        assert all(run.response.results[0].backends[0] in alive for run in answered)
        assert len(answered) >= (30 if "keenable" in alive else 15)
        assert all(run.reports["mwmbl"].status in ("skipped", "timeout") for run in runs if run.error)
        assert all(run.seconds <= 15 for run in runs)

    def test_a_general_engine_is_waited_for_even_beside_a_specialists_results(self):
        simulation = world(answering(["mwmbl", "wikipedia"]), DAEDRA_MWMBL_RATE="1/5s")
        simulation.search()
        assert "mwmbl" in sources(simulation.search())

    @pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
    def test_unrelated_results_of_specialists_are_no_answer_while_engines_fail(self, strategy):
        script = answering(["wikipedia"], about="cooking")
        assert "Found only unrelated results: wikipedia." in str(world(script).search(strategy=strategy).error)
        assert sources(world(script, default=(0.1, EMPTY)).search(strategy=strategy)) == {"wikipedia"}
        assert sources(world(answering(["wikipedia"])).search(strategy=strategy)) == {"wikipedia"}

    def test_wikipedia_gets_ten_requests_a_minute_without_a_contact(self):
        def requests_in_a_minute(**variables):
            runs = world(answering(["wikipedia"]), **variables).burst(range(60), backends=["wikipedia"], timeout=0.5)
            return sum(len(run.asked) for run in runs)

        assert (requests_in_a_minute(), requests_in_a_minute(DAEDRA_CONTACT="me@example.org")) == (9, 60)


def test_a_month_of_hourly_checks_and_200_searches_a_day_keeps_every_quota():
    # The hardest case: the only general engines that answer are those with the smallest quotas.
    # Backends without a quota are left out, since they would only make the test slow.
    registry = [backend for backend in KEYLESS if backend.quota and backend.name in GENERAL | SPECIALISTS]
    simulation = Simulation(answering(["mwmbl", *SMALL, *SPECIALISTS], count=1), registry=registry)
    start = datetime(2027, 1, 1, tzinfo=timezone.utc).timestamp()
    # Checks on the hour, and searches through a working day of ten hours.
    # For speed, only one search in twenty runs the strategy. The others ask every backend that lets them, which is
    # the most that a search can spend.
    one_day = [(hour * 3600, "check") for hour in range(24)]
    one_day += [(8 * 3600 + n * 180 + 60, "ask all" if n % 20 else "search") for n in range(200)]
    quotas = {backend.name: backend.quota for backend in simulation.catalog.enabled if backend.quota}
    requests, checks, days_with_mwmbl = Counter(), Counter(), set()
    for day in range(31):
        for seconds, action in sorted(one_day):
            now = simulation.clock.now = start + day * 86_400 + seconds
            if action == "check":
                asked = simulation.check()
            elif action == "ask all":
                admissions = [simulation.health.admit(backend, 5) for backend in simulation.catalog.enabled]
                asked = [admission.service.name for admission in admissions if isinstance(admission, Permit)]
            else:
                run = simulation.search(limit=1)
                asked = run.asked
                if run.response and "mwmbl" in sources(run):
                    days_with_mwmbl.add(day)
            periods = [(name, quotas[name].period_at(now)) for name in asked if name in quotas]
            requests.update(periods)
            checks.update(periods if action == "check" else ())
    assert all(count <= quotas[name].requests for (name, _), count in requests.items())
    assert all(count <= quotas[name].requests / 10 for (name, _), count in checks.items())
    assert len(days_with_mwmbl) == 31
    assert sum(count for (name, _), count in requests.items() if name == "mwmbl") > 950
