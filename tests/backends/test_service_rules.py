"""Rules that the services state in their own sources: fields, limits and the ends of lists."""

import pytest

from daedra import Client
from daedra.backends import REGISTRY
from daedra.errors import CredentialError, HttpError, QueryRejectedError, RateLimitedError
from tests.backends.offline import parsed, request_of
from tests.support.engines import results_reply
from tests.support.simulation import Simulation, hits
from tests.support.web import sample_hits, settings_for, unpaced


def configured(name, **options):
    return Simulation(registry=REGISTRY, **options).catalog.by_name[name]


@pytest.mark.parametrize(("level", "sent"), [("off", None), ("moderate", "moderate"), ("strict", "strict")])
def test_keenable_is_asked_to_moderate_and_to_write_no_results_itself(level, sent):
    body = request_of("keenable", safe_search=level).json
    assert (body.get("moderation"), body["disable_cards"]) == (sent, True)


def test_keenable_is_asked_again_without_moderation_except_under_strict():
    refusal = {"message": "moderation needs a key"}
    again = parsed("keenable", refusal, 403)
    assert "moderation" not in again.json
    assert "went without it" in parsed("keenable", {"results": []}, request=again).note
    with pytest.raises(QueryRejectedError):
        parsed("keenable", refusal, 400, safe_search="strict")


def test_keenable_gets_no_host_without_a_dot():
    assert request_of("keenable", exclude_domains=["ru", "a.org"]).json["exclude_domains"] == ["a.org"]
    assert "site" not in request_of("keenable", include_domains=["ru"]).json


def test_keenable_gets_include_domains_once_it_refuses_site():
    body = parsed("keenable", {"message": "unknown field"}, 400, include_domains=["a.org"]).json
    assert (body.get("site"), body["include_domains"], body["moderation"]) == (None, ["a.org"], "moderate")


def test_keenable_may_refuse_both_fields_in_one_search(serve):
    def respond(exchange):
        if len(server.requests) < 3:
            return exchange.reply("{}", "application/json", status=400)
        return exchange.reply(*results_reply("keenable", sample_hits("a", "tides")))

    server = serve(respond)
    with Client(settings_for(server.url)) as client:
        assert client.search("tides site:a.example", backends=["keenable"]).results


def test_openalex_under_load_is_a_rate_limit_that_names_the_key():
    with pytest.raises(RateLimitedError, match="OPENALEX_API_KEY") as caught:
        parsed("openalex", "", 503, headers={"retry-after": "40"})
    assert caught.value.retry_after == 40


def test_wikipedia_and_commons_share_one_pace():
    simulation = Simulation(default=(0.1, hits("x")), registry=REGISTRY)
    runs = [simulation.search(backends=[name], timeout=1) for name in ("wikipedia", "commons") * 3]
    assert [bool(run.asked) for run in runs] == [True] * 3 + [False] * 3


def test_failures_of_commons_do_not_pause_wikipedia():
    simulation = Simulation({"wikipedia": (0.1, hits("w"))}, registry=REGISTRY, DAEDRA_CONTACT="me@example.org")
    for _ in range(3):
        simulation.search(backends=["commons"])
    assert simulation.search(backends=["wikipedia"]).response.results


def test_semantic_scholar_gets_a_space_for_a_hyphen():
    assert request_of("semantic-scholar", "self-supervised learning").params["query"] == "self supervised learning"


def test_a_github_search_that_timed_out_is_not_empty():
    with pytest.raises(HttpError, match="timed out"):
        parsed("github", {"incomplete_results": True, "items": []})
    assert "may be missing" in parsed("github", {"incomplete_results": True, "items": [{"full_name": "a/b"}]}).note


def test_a_key_for_stack_exchange_is_sent_and_raises_the_quota():
    assert request_of("stackexchange", key="secret").params["key"] == "secret"
    assert configured("stackexchange", STACKEXCHANGE_API_KEY="secret").quota == (10_000, "day")
    refusal = {"error_name": "bad_parameter", "error_message": "`key` doesn't match a known application"}
    with pytest.raises(CredentialError, match="STACKEXCHANGE_API_KEY"):
        parsed("stackexchange", refusal, 400, key="secret")


@pytest.mark.parametrize(("name", "size", "total"), [("mdn", 10, 100), ("openverse", 20, 240)])
def test_the_list_ends_where_the_service_would_refuse(name, size, total):
    script = {name: [(0.01, hits(f"page{number}", size)) for number in range(30)]}
    simulation = Simulation(script, registry=REGISTRY, **unpaced())
    run = simulation.search(backends=[name], limit=20, page=total // 20 + 2)
    assert (len(run.asked), run.response.results, run.response.has_more) == (total // size, (), False)


@pytest.mark.parametrize(("contact", "pace"), [("me@example.org", "3/1s"), ("https://example.org/@me", "1/1s")])
def test_only_an_email_address_raises_the_pace_of_crossref(contact, pace):
    assert str(configured("crossref", DAEDRA_CONTACT=contact).pace) == pace
