"""A search that is held up by the shared state starts no further backend once it should have ended."""

import pytest

from daedra import CancelToken, Client
from daedra.errors import CancelledError
from daedra.services.health import HealthTracker
from tests.support.simulation import Simulation
from tests.support.web import settings_for


def after_each_admission(monkeypatch, action):
    """Returns the list of the backends that are admitted."""
    admitted, admit = [], HealthTracker.admit

    def slow_admit(tracker, service, *args, **options):
        admitted.append(service.name)
        action()
        return admit(tracker, service, *args, **options)

    monkeypatch.setattr(HealthTracker, "admit", slow_admit)
    return admitted


def test_after_its_deadline(monkeypatch):
    simulation = Simulation()
    admitted = after_each_admission(monkeypatch, lambda: simulation.clock.advance(5))
    assert simulation.search(timeout=4).error
    assert len(admitted) == 1


@pytest.mark.parametrize("strategy", ["auto", "all"])
def test_after_it_is_cancelled(serve, monkeypatch, strategy):
    token = CancelToken()
    admitted = after_each_admission(monkeypatch, token.cancel)
    server = serve(lambda exchange: exchange.hang())
    with Client(settings_for(server.url)) as client, pytest.raises(CancelledError):
        client.search("tides", strategy=strategy, cancel=token)
    assert len(admitted) == 1
