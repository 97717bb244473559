from datetime import datetime, timezone

import pytest

from daedra import Client, Settings
from daedra.errors import ConfigError, RateLimitedError
from daedra.models.quota import Quota
from daedra.net.messages import Request
from daedra.runtime.deadline import Deadline
from daedra.services.health import Permit
from tests.support.simulation import Simulation, hits
from tests.support.web import environment, run_daedra, settings_for, site_of_engines


def utc(*parts):
    return datetime(*parts, tzinfo=timezone.utc).timestamp()


def mwmbl_at(now, **variables):
    simulation = Simulation(default=(0.1, hits("x")), DAEDRA_MWMBL_RATE="100000/s", **variables)
    simulation.clock.now = now
    return simulation


def spend_all(simulation, **options):
    """How many requests pass, and the refusal of the next."""
    service, count = simulation.catalog.by_name["mwmbl"], 0
    while isinstance(admission := simulation.health.admit(service, 5, **options), Permit):
        count += 1
    return count, admission.describe(service)


@pytest.mark.parametrize(
    ("text", "quota"),
    [("300/d", (300, "day")), (" 1,000 / Month", (1000, "month")), ("60/h", (60, "hour")), ("9/30d", (9, "month"))],
)
def test_spellings(text, quota):
    assert Settings.from_env({"DAEDRA_EXA_MCP_QUOTA": text}).quotas == {"exa-mcp": quota}


@pytest.mark.parametrize("text", ["300", "0/d", "-1/d", "1000/m", "5/week", "1.5/d"])
def test_a_wrong_quota_is_refused_with_examples(text):
    with pytest.raises(ConfigError, match=r"DAEDRA_MWMBL_QUOTA: .* such as 60/h, 300/d or 1000/month"):
        Settings.from_env({"DAEDRA_MWMBL_QUOTA": text})


@pytest.mark.parametrize(("year", "month", "end"), [(2028, 2, (2028, 3, 1)), (2026, 12, (2027, 1, 1))])
def test_a_month_is_the_calendars(year, month, end):
    assert Quota(1, "month").period_at(utc(year, month, 29, 23, 59)) == (utc(year, month, 1), utc(*end))


def test_half_is_there_at_once_and_the_rest_comes_over_the_period():
    simulation = mwmbl_at(utc(2027, 4, 1))
    assert spend_all(simulation) == (
        500,
        "keeping the rest of its quota of 1000/month for later; can be asked again at 2027-04-01 01:27 UTC",
    )
    simulation.clock.now = utc(2027, 4, 16)
    assert spend_all(simulation)[0] == 250
    simulation.clock.now = utc(2027, 4, 30, 23)
    assert spend_all(simulation) == (250, "out of its quota of 1000/month; can be asked again at 2027-05-01 00:00 UTC")
    simulation.clock.now = utc(2027, 5, 1)
    assert spend_all(simulation)[0] == 500


def test_checks_get_a_tenth():
    simulation = mwmbl_at(utc(2027, 4, 30, 23))
    assert (spend_all(simulation, is_check=True)[0], spend_all(simulation)[0]) == (100, 900)


def test_a_clock_that_jumps_back_neither_renews_the_quota_nor_holds_it_for_ever():
    simulation = mwmbl_at(utc(2030, 1, 1), DAEDRA_MWMBL_QUOTA="5/d")
    spend_all(simulation)
    simulation.clock.now = utc(2027, 4, 1)
    assert spend_all(simulation)[0] == 0
    simulation.clock.now = utc(2027, 4, 2)
    assert spend_all(simulation)[0] == 5


def test_a_key_has_its_own_allowance_and_off_lifts_any():
    def quota(**options):
        return mwmbl_at(0, **options).catalog.by_name["mwmbl"].quota

    assert [quota(providers=["mwmbl"]), quota(DAEDRA_MWMBL_QUOTA="OFF")] == [(2000, "month"), None]


def test_processes_keep_to_one_quota_and_info_shows_what_is_left(serve, tmp_path):
    server = serve(site_of_engines)
    variables = {"DAEDRA_BACKENDS": "wiby", "DAEDRA_WIBY_QUOTA": "2/month", "DAEDRA_WIBY_RATE": "9/s"}
    env = environment(server.url, DAEDRA_STATE_DIR=str(tmp_path), **variables)
    run_daedra(env, "search", "tides")
    assert "1 of 2 left this month" in run_daedra(env, "info", "-f", "pretty").stdout
    assert [run_daedra(env, "search", "tides").returncode == 0 for _ in range(2)] == [True, False]
    status = Client(Settings.from_env(env)).info()["backends"][0]
    assert (len(server.requests), status["state"], status["quota"]["left"]) == (2, "over quota", 0)


def test_a_site_reader_and_the_search_share_a_quota(serve):
    client = Client(settings_for(serve(site_of_engines).url, DAEDRA_WIBY_QUOTA="2/month", DAEDRA_WIBY_RATE="9/s"))

    def read():
        client._services.call("wiby", lambda key: Request("https://wiby.me/json/"), lambda reply: None, Deadline(5))

    read()
    client.search("tides", backends=["wiby"])
    with pytest.raises(RateLimitedError, match="out of its quota of 2/month"):
        read()
    skipped = client.search("tides", backends=["wiby", "mwmbl"]).backends[0]
    assert (skipped.status, skipped.detail.endswith("-01 00:00 UTC")) == ("skipped", True)


@pytest.mark.parametrize("wrong_months", [[10], [10, 9], [12]])
def test_a_spent_quota_stays_spent_when_a_wrong_clock_is_corrected(wrong_months):
    simulation = mwmbl_at(utc(2026, 11, 15), DAEDRA_MWMBL_QUOTA="10/month")
    assert spend_all(simulation)[0] == 10
    for month in wrong_months:
        simulation.clock.now = utc(2026, month, 20)
        simulation.health.admit(simulation.catalog.by_name["mwmbl"], 5)
    simulation.clock.now = utc(2026, 11, 16)
    assert spend_all(simulation)[0] == 0
    simulation.clock.now = utc(2026, 12, 1)
    assert spend_all(simulation)[0] == (9 if wrong_months == [12] else 10)


def test_requests_made_while_the_clock_is_behind_count_when_it_is_corrected():
    simulation = mwmbl_at(utc(2026, 11, 15), DAEDRA_MWMBL_QUOTA="10/month")
    simulation.search(backends=["mwmbl"])
    simulation.clock.now = utc(2026, 10, 15)
    assert spend_all(simulation)[0] == 9
    simulation.clock.now = utc(2026, 11, 15)
    assert spend_all(simulation)[0] == 0
