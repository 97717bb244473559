from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.backends import Answer, Hit
from daedra.errors import BlockedError, CredentialError, HttpError, NetworkError, QueryRejectedError, RateLimitedError
from tests.support.simulation import EMPTY, FIXED_BACKENDS, HANGS, Simulation, hits
from tests.support.web import unpaced

BLOCKED = (0.1, BlockedError("blocked"))
OUTAGE = (0.1, HttpError("HTTP 503", 503))
KEYLESS = [backend.name for backend in FIXED_BACKENDS if not backend.provider]
WEB = ["mwmbl", "brave", "marginalia", "bing-rss", "bing", "google", "duckduckgo"]


class TestChain:
    def test_asks_in_order_until_a_useful_answer(self):
        script = {"brave": (0.1, EMPTY), "marginalia": (0.1, hits("m", about="cooking")), "bing": (0.1, hits("b", 2))}
        run = Simulation(script).search(strategy="chain")
        assert run.starts == [("mwmbl", 0), ("brave", 0.1), ("marginalia", 0.2), ("bing-rss", 0.3), ("bing", 0.4)]
        assert [result.source for result in run.response.results[:3]] == ["b.example", "b.example", "m.example"]

    def test_crosses_categories(self):
        run = Simulation({"duckduckgo": (0.1, hits("d"))}).search(strategy="chain", category="news")
        assert run.asked == KEYLESS

    def test_a_hanging_backend_has_five_seconds_and_a_provider_ten(self):
        run = Simulation({"exa": HANGS, "mwmbl": (0.1, hits("m"))}, providers=["exa"]).search(strategy="chain")
        assert run.times("mwmbl") == [10]
        run = Simulation({"mwmbl": HANGS, "brave": (0.1, hits("b"))}).search(strategy="chain")
        assert run.starts == [("mwmbl", 0), ("brave", 5)]
        assert run.reports["mwmbl"].status == "timeout"

    def test_an_outage_moves_on_at_once_and_is_retried_only_if_results_are_lacking(self):
        assert Simulation({"mwmbl": OUTAGE, "brave": (0.1, hits("b"))}).search(strategy="chain").asked == [
            "mwmbl",
            "brave",
        ]
        run = Simulation({"mwmbl": [OUTAGE, (0.1, hits("m"))]}, **unpaced()).search(
            strategy="chain", backends=["mwmbl", "brave"]
        )
        assert run.starts == [("mwmbl", 0), ("brave", 0.1), ("mwmbl", 0.5)]
        assert run.reports["mwmbl"].status == "ok"

    def test_a_rate_limited_provider_backs_off_twice_before_the_search_moves_on(self):
        script = {"exa": (0.1, RateLimitedError("slow down")), "mwmbl": (0.1, hits("m"))}
        run = Simulation(script, providers=["exa"]).search(strategy="chain")
        assert run.starts == [("exa", 0), ("exa", 0.5), ("exa", 1.4), ("mwmbl", 1.5)]

    @pytest.mark.parametrize(
        ("retry_after", "starts"), [(2, [("exa", 0), ("exa", 2.1)]), (60, [("exa", 0), ("mwmbl", 0.1)])]
    )
    def test_retry_after_is_honoured_if_it_fits(self, retry_after, starts):
        script = {"exa": [(0.1, RateLimitedError("wait", retry_after)), (0.1, hits("e"))], "mwmbl": (0.1, hits("m"))}
        assert Simulation(script, providers=["exa"]).search(strategy="chain").starts == starts


class TestAll:
    def test_asks_everyone_at_once_and_stops_waiting_at_one_and_a_half_seconds(self):
        run = Simulation({"wiby": (0.2, hits("w")), "brave": HANGS}).search(strategy="all")
        assert run.starts == [(name, 0) for name in KEYLESS]
        assert (run.seconds, run.reports["brave"].status) == (1.5, "cancelled")

    def test_waits_longer_while_it_has_nothing(self):
        assert Simulation({"wiby": (3, hits("w")), "brave": HANGS}).search(strategy="all").seconds == 3

    def test_asks_a_metered_backend_only_if_named(self):
        simulation = Simulation(default=(0.1, hits("x")), providers=["searxng", "exa"])
        assert {"searxng", "exa"} & set(simulation.search(strategy="all").asked) == {"searxng"}
        assert simulation.search(strategy="all", backends=["exa", "wiby"]).asked == ["exa", "wiby"]


class TestAuto:
    def test_starts_a_few_on_different_indexes_and_stops_at_two_indexes(self):
        run = Simulation({"mwmbl": (0.1, hits("m")), "bing-rss": (0.2, hits("b"))}, default=HANGS).search()
        assert run.starts == [("mwmbl", 0), ("brave", 0), ("marginalia", 0), ("bing-rss", 0)]
        assert (run.seconds, run.reports["brave"].status) == (0.2, "cancelled")

    def test_those_that_answered_lately_go_first_and_alone(self):
        simulation = Simulation({"google": (0.1, hits("g")), "duckduckgo": (0.1, hits("d"))}, **unpaced())
        simulation.search()
        assert simulation.search().asked == ["google", "duckduckgo"]
        simulation.clock.advance(3601)
        assert simulation.search().asked[0] == "mwmbl"

    def test_two_front_ends_of_one_index_are_one_opinion(self):
        script = {"bing-rss": (0.1, hits("a")), "bing": (0.1, hits("b")), "mwmbl": (0.4, hits("m"))}
        assert Simulation(script, default=HANGS).search(backends=["bing-rss", "bing", "mwmbl"]).seconds == 0.4

    @pytest.mark.parametrize("outcome", [BlockedError("no"), EMPTY, hits("m", about="cooking")])
    def test_a_failed_empty_or_off_topic_answer_starts_the_next_at_once(self, outcome):
        assert Simulation({"mwmbl": (0.05, outcome)}, default=HANGS).search().starts[4] == ("google", 0.05)

    def test_a_slow_search_widens_to_its_category_and_then_to_the_others(self):
        run = Simulation(default=HANGS).search()
        assert [at for _, at in run.starts] == [0] * 4 + [1] * 3 + [1.25] * 7
        assert set(run.asked[:7]) == set(WEB)

    @pytest.mark.parametrize("alive", KEYLESS)
    @pytest.mark.parametrize("answer", [hits("x", 1), hits("x")])
    def test_one_backend_alive_is_enough_and_quick(self, alive, answer):
        run = Simulation({alive: (0.1, answer)}, default=HANGS).search()
        assert run.response.results
        assert run.seconds <= 1.75

    @pytest.mark.parametrize("alive", WEB)
    def test_unrelated_results_of_a_general_engine_are_shown_quickly(self, alive):
        run = Simulation({alive: (0.1, hits("x", about="cooking"))}, default=HANGS).search()
        assert run.response.results
        assert run.seconds <= 2

    def test_the_asked_category_goes_first(self):
        assert Simulation(default=(0.1, hits("x"))).search(category="news").asked == ["google-news", "hackernews"]

    def test_backends_that_honour_a_filter_go_first(self):
        run = Simulation(default=(0.1, hits("x"))).search(time_range="d")
        assert run.asked[0] == "brave"
        assert "mwmbl" not in run.asked

    def test_a_backend_that_keeps_being_late_loses_its_place(self):
        script = {"mwmbl": [(0.1, hits("m")), HANGS], "brave": (0.1, hits("b")), "marginalia": (0.1, hits("g"))}
        simulation = Simulation(script, **unpaced())
        assert ["mwmbl" in simulation.search(limit=5).asked for _ in range(5)] == [True] * 4 + [False]

    def test_no_retry_once_there_are_results(self):
        run = Simulation({"mwmbl": OUTAGE, "brave": (0.1, hits("b", 3))}).search(backends=["mwmbl", "brave"])
        assert (run.asked, run.seconds) == (["mwmbl", "brave"], 0.1)


class TestProviders:
    def test_leading_providers_go_singly_and_a_useful_answer_ends_the_search(self):
        script = {"searxng": OUTAGE, "exa": (0.6, EMPTY), "serper": (0.1, hits("s", 2))}
        run = Simulation(script, providers=["searxng", "exa", "serper", "tavily"]).search()
        assert run.starts == [("searxng", 0), ("exa", 0.1), ("serper", 0.7)]

    def test_a_slow_provider_is_hedged_after_two_seconds_but_never_with_a_metered_one(self):
        run = Simulation({"exa": HANGS}, default=(0.1, hits("x")), providers=["exa", "serper"]).search()
        assert run.starts[:2] == [("exa", 0), ("mwmbl", 2)]
        assert "serper" not in run.asked

    def test_trailing_providers_wait_for_all_others_and_firecrawl_is_last(self):
        script = {"wiby": (3, EMPTY), "firecrawl": (0.1, hits("f"))}
        run = Simulation(script, providers=["firecrawl", "courtlistener"]).search()
        assert run.asked[-2:] == ["courtlistener", "firecrawl"]
        assert run.times("courtlistener")[0] >= 3

    def test_a_few_free_results_are_not_topped_up_with_paid_ones(self):
        assert "firecrawl" not in Simulation({"wiby": (0.1, hits("w", 1))}, providers=["firecrawl"]).search().asked

    def test_a_metered_backend_listed_second_waits_for_the_first(self):
        simulation = Simulation({"mwmbl": (1, EMPTY), "exa": (0.1, hits("e"))}, providers=["exa"])
        assert simulation.search(backends=["mwmbl", "exa"]).starts == [("mwmbl", 0), ("exa", 1)]

    def test_the_specialist_answers_its_category(self):
        simulation = Simulation(default=(0.1, hits("x")), providers=["exa", "courtlistener"])
        assert simulation.search(category="legal").asked == ["courtlistener"]
        assert simulation.search().asked == ["exa"]

    def test_a_rate_limit_is_retried_only_with_nobody_left_behind(self):
        limited = (0.1, RateLimitedError("slow down"))
        assert Simulation({"exa": limited}, providers=["exa"]).search().times("exa") == [0]
        assert Simulation({"exa": limited}, providers=["exa"]).search(backends=["exa"]).times("exa") == [0, 0.5, 1.4]


class TestRetries:
    @pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
    @pytest.mark.parametrize(
        ("error", "times"),
        [
            (NetworkError("reset"), [0, 0.5]),
            (HttpError("HTTP 502", 502), [0, 0.5]),
            (HttpError("HTTP 404", 404), [0]),
            (BlockedError("CAPTCHA"), [0]),
            (RateLimitedError("slow down", 1), [0]),
            (CredentialError("bad key"), [0]),
            (QueryRejectedError("too long"), [0]),
        ],
    )
    def test_only_transient_failures_are_retried_and_once(self, strategy, error, times):
        assert (
            Simulation({"mwmbl": (0.1, error)}, **unpaced())
            .search(backends=["mwmbl"], strategy=strategy)
            .times("mwmbl")
            == times
        )

    def test_duckduckgo_as_the_last_one_left_has_three_retries(self):
        run = Simulation({"duckduckgo": OUTAGE}, **unpaced()).search(backends=["duckduckgo"])
        assert run.times("duckduckgo") == [0, 0.5, 1.4, 3.1]

    def test_an_empty_bucket_is_skipped_and_waited_for_only_when_nobody_is_left(self):
        simulation = Simulation(default=(0.1, hits("x")), DAEDRA_MWMBL_RATE="1/3s")
        simulation.search(backends=["mwmbl"])
        run = simulation.search(backends=["mwmbl", "wiby"], strategy="chain")
        assert (run.asked, run.reports["mwmbl"].status) == (["wiby"], "skipped")
        assert simulation.search(backends=["mwmbl"]).starts == [("mwmbl", 2.8)]
        assert "can be asked again in 2.9 s" in str(simulation.search(backends=["mwmbl"], timeout=1).error)


STEPS = st.tuples(
    st.sampled_from([0.01, 0.3, 2, 100]),
    st.sampled_from(
        [hits("a"), hits("b", 2), hits("c", about="soup"), EMPTY, BLOCKED[1], OUTAGE[1], RateLimitedError("x")]
    ),
)
PROVIDERS = ["searxng", "exa", "courtlistener", "firecrawl"]


@given(st.fixed_dictionaries(dict.fromkeys(KEYLESS + PROVIDERS, STEPS)), st.sets(st.sampled_from(PROVIDERS)), st.data())
def test_any_mix_of_outcomes_ends_in_time_and_is_never_falsely_empty(script, providers, data):
    simulation = Simulation(script, providers=providers)
    for _ in range(4):
        run = simulation.search(strategy=data.draw(st.sampled_from(["auto", "chain", "all"])))
        assert run.seconds <= 15
        if run.response and not run.response.results:
            assert all(script[name][1] is EMPTY for name in run.asked)


class TestWhatCountsAsAnAnswer:
    def test_a_provider_that_keeps_being_late_is_no_longer_waited_for(self):
        script = {"exa": HANGS, "mwmbl": (0.1, hits("m")), "brave": (0.1, hits("b"))}
        world = Simulation(script, providers=["exa"], **unpaced())
        runs = [world.search() for _ in range(4)]
        assert [(run.asked[0], run.times("mwmbl")) for run in runs] == [("exa", [2])] * 3 + [("exa", [0])]

    def test_a_hasty_caller_opens_no_breaker(self):
        world = Simulation({"mwmbl": (0.5, hits("m"))}, **unpaced())
        assert all(world.search(backends=["mwmbl"], timeout=0.3).error for _ in range(4))
        assert world.search(backends=["mwmbl"]).response.results

    def test_other_sites_results_do_not_confirm_that_a_site_has_none(self):
        world = Simulation({"mwmbl": (0.1, hits("m")), "brave": (0.1, EMPTY)}, **unpaced())
        assert "cannot search within one: mwmbl" in str(world.search("tidal site:a.org", backends=["mwmbl"]).error)
        assert world.search("tidal site:a.org", backends=["mwmbl", "brave"]).response.results == ()

    def test_unrelated_results_are_named_and_do_not_keep_the_last_resort_from_its_turn(self):
        script = {"mwmbl": (0.1, hits("m", about="cooking")), "marginalia": HANGS, "firecrawl": (0.1, hits("f"))}
        run = Simulation(script, providers=["firecrawl"]).search()
        assert run.response.results[0].source == "f.example"
        assert "none of the query's words" in run.reports["mwmbl"].detail

    def test_one_shared_word_does_not_let_a_court_answer_a_web_search(self):
        script = {"courtlistener": (0.1, hits("c", about="power of attorney")), "firecrawl": (0.1, hits("f"))}
        assert Simulation(script, providers=list(script)).search().asked[-1] == "firecrawl"

    def test_a_weak_answer_does_not_end_the_chain(self):
        script = {"ddg-instant": (0.1, replace(hits("i", 1), weak=True)), "duckduckgo": (0.1, hits("d"))}
        assert Simulation(script).search(strategy="chain").asked[-1] == "duckduckgo"

    def test_a_short_answer_from_two_indexes_is_cached_though_others_block(self):
        assert Simulation({"mwmbl": (0.1, hits("m", 4)), "marginalia": (0.1, hits("g", 4))}).search().ttl == 300

    def test_a_category_that_a_backend_lacks_is_named(self):
        run = Simulation({"serper": (0.1, hits("s"))}, providers=["serper"]).search(category="news")
        assert run.reports["serper"].detail == "cannot filter by category"

    def test_a_stop_word_in_capitals_is_sought(self):
        run = Simulation({"mwmbl": (0.1, hits("m", about="bus timetable"))}).search("CAN bus", strategy="chain")
        assert len(run.asked) > 1

    def test_a_path_in_other_letter_case_is_the_same_page_if_its_title_is(self):
        found = [("Tidal power: a guide", "/js/"), ("Tidal power: a guide - Site", "/Js/"), ("Tidal power II", "/JS/")]
        answer = Answer([Hit(title, f"https://a.org{path}") for title, path in found])
        assert len(Simulation({"mwmbl": (0.1, answer)}).search().response.results) == 2
