"""A query goes to as few services as need it."""

import pytest

from daedra.backends import REGISTRY
from daedra.errors import HttpError
from tests.support.simulation import EMPTY, HANGS, Simulation, hits

each_strategy = pytest.mark.parametrize("strategy", ["auto", "chain"])
OUTAGE = (0.1, HttpError("HTTP 503", 503))


def world(searxng, providers=(), **variables):
    providers = ["searxng", *providers]
    return Simulation({"searxng": searxng}, default=(0.1, hits("x")), providers=providers, **variables)


@each_strategy
@pytest.mark.parametrize("category", ["web", "news", "code"])
@pytest.mark.parametrize("step", [(4.9, hits("s")), (0.1, EMPTY), (0.1, hits("s", 2, about="cooking"))])
def test_no_public_engine_is_asked_while_the_own_instance_works(strategy, category, step):
    run = world(step).search(strategy=strategy, category=category)
    assert (run.asked, len(run.response.results)) == (["searxng"], len(step[1].hits))


@each_strategy
@pytest.mark.parametrize(("step", "seconds"), [(OUTAGE, 0.1), (HANGS, 5)])
def test_public_engines_take_over_when_it_fails_and_at_once_when_its_breaker_is_open(strategy, step, seconds):
    simulation = world(step, DAEDRA_MWMBL_RATE="100/s")
    starts = [simulation.search(strategy=strategy).times("mwmbl") for _ in range(4)]
    assert starts == [[seconds]] * 3 + [[0]]


def test_its_last_page_ends_the_list():
    run = world([(0.1, hits("s")), (0.1, EMPTY)]).search(page=2)
    assert (set(run.asked), run.response.results, run.response.has_more) == ({"searxng"}, (), False)


def test_public_engines_take_over_on_a_later_page():
    assert world([(0.1, hits("s")), OUTAGE]).search(page=2).response.results[0].source == "x.example"


def test_its_pace_is_waited_out():
    simulation = world((0.1, hits("s")), DAEDRA_SEARXNG_RATE="1/3s")
    assert [simulation.search().asked for _ in range(2)] == [["searxng"]] * 2


def test_a_configured_provider_may_still_be_asked():
    assert world((0.1, EMPTY), ["exa"]).search().asked == ["searxng", "exa"]


def test_it_is_also_waited_for_behind_a_provider():
    simulation = world((3, EMPTY), ["exa"], DAEDRA_BACKENDS="exa,searxng,mwmbl")
    simulation.script["exa"] = (0.1, EMPTY)
    assert simulation.search().asked == ["exa", "searxng"]


def test_a_later_page_of_news_asks_it_although_a_provider_gave_the_first():
    simulation = world((0.1, hits("s", 20)), ["exa"], DAEDRA_BACKENDS="exa,searxng,google-news")
    simulation.script["exa"] = (0.1, hits("e"))
    assert set(simulation.search(category="news", page=2).asked) == {"exa", "searxng"}


def test_engines_that_the_call_names_are_asked():
    assert world((0.1, EMPTY)).search(backends=["searxng", "mwmbl"]).asked == ["searxng", "mwmbl"]


@pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
def test_parallel_is_asked_only_when_named(strategy):
    def asked(backends=(), **variables):
        return Simulation(registry=REGISTRY, **variables).search(strategy=strategy, backends=backends).asked

    assert "parallel" not in asked()
    assert asked(["parallel"]) == asked(DAEDRA_BACKENDS="parallel") == ["parallel"]
