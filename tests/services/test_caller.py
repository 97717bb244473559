import pytest

from daedra import Settings
from daedra.errors import ConfigError, CredentialError, HttpError, NetworkError, RateLimitedError
from daedra.net.messages import Request
from daedra.net.transport import Transport
from daedra.runtime.deadline import Deadline
from daedra.services.caller import ServiceCaller
from daedra.services.health import HealthTracker
from daedra.services.service import Service
from daedra.services.state import StateStore


class Tides(Service):
    """A service that has no search backend."""

    name = "tides"
    key_variable = "TIDES_API_KEY"
    provider = True


@pytest.fixture
def caller_for():
    transports = []

    def make(server, key="s3cret", rate="100/s"):
        settings = Settings(urls={"tides": server.url}, rates={"tides": rate}, variables={"TIDES_API_KEY": key})
        transports.append(Transport(settings))
        return ServiceCaller(settings, [Tides()], transports[-1], HealthTracker(StateStore()))

    yield make
    for transport in transports:
        transport.close()


def call(caller, parse=lambda reply: reply.status):
    return caller.call("tides", lambda key: Request("https://tides.example/v1", {"key": key}), parse, Deadline(5))


def raising(error):
    def parse(reply):
        raise error

    return parse


def test_a_call_goes_to_the_configured_address_with_the_key(serve, caller_for):
    server = serve(lambda exchange: exchange.reply(status=202))
    caller = caller_for(server)
    assert call(caller, lambda reply: (reply.status, reply.request.full_url)) == (
        202,
        "https://tides.example/v1?key=s3cret",
    )
    assert len(server.requests) == 1
    assert caller.warnings == []


def test_calls_and_searches_draw_on_one_pace(serve, caller_for):
    server = serve(lambda exchange: exchange.reply(status=200))
    caller = caller_for(server, rate="2/h")
    caller.health.admit(caller.configured("tides"), 5)
    call(caller)
    with pytest.raises(RateLimitedError, match="held to its pace"):
        call(caller)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("key", "error"), [("", ConfigError), ("s3crét", CredentialError)])
def test_nothing_is_sent_without_a_usable_key(serve, caller_for, key, error):
    server = serve(lambda exchange: exchange.reply(status=200))
    with pytest.raises(error, match="TIDES_API_KEY"):
        call(caller_for(server, key=key))
    assert not server.requests


def test_a_refused_key_is_masked_and_starts_a_cooldown(serve, caller_for):
    caller = caller_for(serve(lambda exchange: exchange.reply(status=401)))
    with pytest.raises(CredentialError, match=r"^no such key: \*\*\*$"):
        call(caller, raising(CredentialError("no such key: s3cret")))
    with pytest.raises(RateLimitedError, match="TIDES_API_KEY was refused"):
        call(caller)


def test_network_failures_open_the_breaker_and_missing_pages_do_not(serve, caller_for):
    caller = caller_for(serve(lambda exchange: exchange.reply(status=404)))
    for error in [HttpError("gone", 404)] * 4 + [NetworkError("reset")] * 3:
        with pytest.raises(type(error)):
            call(caller, raising(error))
    with pytest.raises(RateLimitedError, match="circuit breaker open"):
        call(caller)
