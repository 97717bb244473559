"""A filter is applied, or the search fails."""

from datetime import datetime, timezone

import pytest

from daedra.backends import REGISTRY, Answer, Hit
from daedra.searching.filters import within_range
from tests.support.simulation import EMPTY, QUERY, Simulation, hits
from tests.support.web import unpaced

TODAY = f"{datetime.now(timezone.utc):%Y-%m-%d}"


def world(script=None, **options):
    return Simulation(script, registry=REGISTRY, **unpaced(), **options)


def dated(*dates):
    return Answer([Hit(f"{QUERY} {n}", f"https://a.example/{n}", published=date) for n, date in enumerate(dates)])


@pytest.mark.parametrize("strategy", ["auto", "chain", "all"])
@pytest.mark.parametrize(
    ("options", "named"), [({"safe_search": "strict"}, "strict safe_search"), ({"time_range": "d"}, "time_range")]
)
def test_a_backend_that_cannot_apply_a_filter_is_not_asked_and_the_error_names_the_filter(strategy, options, named):
    run = world({"mwmbl": (0.1, hits("m"))}).search(strategy=strategy, **options)
    assert not {"mwmbl", "marginalia", "bing-rss", "wikipedia"} & set(run.asked)
    assert f"Not asked, because they cannot apply {named}: mwmbl" in str(run.error)


def test_naming_a_backend_does_not_lift_a_filter():
    simulation = world(default=(0.1, hits("x")))
    assert simulation.search(backends=["mwmbl"], time_range="w").error
    run = simulation.search(backends=["mwmbl", "brave"], time_range="w")
    assert (run.asked, run.reports["mwmbl"].detail) == (["brave"], "cannot apply time_range")


def test_backends_that_were_ruled_out_cast_no_doubt_on_an_empty_answer():
    assert world(default=(0.1, EMPTY)).search(safe_search="strict").response.results == ()


@pytest.mark.parametrize(("category", "name"), [("papers", "arxiv"), ("code", "github")])
def test_strict_safe_search_cannot_matter_to_papers_and_code(category, name):
    run = world({name: (0.1, hits("x"))}).search(category=category, safe_search="strict")
    assert (run.reports[name].status, run.reports[name].detail) == ("ok", "")


@pytest.mark.parametrize("name", ["bing", "bing-news", "exa", "exa-mcp", "parallel"])
def test_a_time_range_is_applied_from_the_dates(name):
    script = {name: [(0.1, dated("2001-01-01", TODAY, None)), (0.1, dated("2001-01-01", None))]}
    simulation = world(script, providers=["exa"])
    run = simulation.search(backends=[name], time_range="w")
    assert [result.published_date for result in run.response.results] == [TODAY]
    assert "time_range removed 2 of 3" in run.reports[name].detail
    error = simulation.search(backends=[name], time_range="w").error
    assert f"Found nothing that is dated within the time_range: {name}." in str(error)


def test_a_year_or_a_month_must_lie_wholly_in_the_range():
    found = dated("2025", "2026", "2025-03", "2025-04", "2025-03-10", "2025-03-09").hits
    kept = within_range(found, "y", datetime(2026, 3, 10, tzinfo=timezone.utc))
    assert [hit.published for hit in kept] == ["2026", "2025-04", "2025-03-10"]


@pytest.mark.parametrize(
    ("options", "is_asked"),
    [
        ({}, False),
        ({"safe_search": "off"}, True),
        ({"backends": ["commons"]}, True),
        ({"backends": ["commons"], "safe_search": "strict"}, False),
    ],
)
def test_commons_is_asked_only_with_safe_search_off_or_by_name(options, is_asked):
    assert ("commons" in world().search(category="images", **options).asked) == is_asked
