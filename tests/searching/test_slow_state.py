"""A search that is held up by the shared state still ends when it should."""

import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from daedra import CancelToken, Client
from daedra.errors import CancelledError, DeadlineError
from daedra.runtime.deadline import Deadline
from daedra.services.health import HealthTracker
from daedra.services.shared_state import SharedStore
from daedra.services.state_file import StateFile
from tests.support.simulation import Simulation, hits
from tests.support.web import settings_for, site_of_engines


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


def test_an_answer_that_came_while_it_waited_for_the_state_is_kept(monkeypatch):
    simulation = Simulation(default=(0.1, hits("x")))
    admitted = after_each_admission(monkeypatch, lambda: simulation.clock.advance(5 if len(admitted) == 2 else 0))
    assert simulation.search(timeout=4).response.results


@pytest.fixture
def stuck_file(monkeypatch):
    """The file does not answer until `released` is set. `reached` is set once something waits for it."""
    stuck = SimpleNamespace(reached=threading.Event(), released=threading.Event(), on_reached=lambda: None)
    connect = StateFile._connect

    def wait_and_connect(file):
        stuck.reached.set()
        stuck.on_reached()
        assert stuck.released.wait(60)
        return connect(file)

    monkeypatch.setattr(StateFile, "_connect", wait_and_connect)
    yield stuck
    stuck.released.set()


@pytest.mark.parametrize("error", [DeadlineError, CancelledError])
def test_a_search_does_not_wait_for_the_file_longer_than_it_may(serve, tmp_path, stuck_file, error):
    token = CancelToken()
    if error is CancelledError:
        stuck_file.on_reached = token.cancel
    with Client(settings_for(serve(site_of_engines).url, DAEDRA_STATE_DIR=str(tmp_path))) as client:
        with pytest.raises(error):
            client.search("tides", timeout=0.3 if error is DeadlineError else 50, cancel=token)
        stuck_file.released.set()
        assert client.search("tides").results


def test_waiting_changes_are_written_together_without_those_that_gave_up(tmp_path, stuck_file, monkeypatch):
    batches, edit = [], StateFile.edit
    monkeypatch.setattr(StateFile, "edit", lambda file, changes: batches.append(list(changes)) or edit(file, changes))
    with closing(SharedStore(str(tmp_path))) as store:
        store.edit_later("first", take)
        assert stuck_file.reached.wait(60)
        for key in "abab":
            store.edit_later(key, take)
        with pytest.raises(DeadlineError, match="waiting for the shared state"):
            store.edit("a", take, Deadline(0.01))
        store.flush(Deadline(0.01))
        stuck_file.released.set()
    assert batches == [["first"], ["a", "b"]]
    with closing(SharedStore(str(tmp_path))) as other:
        assert [state.bucket.spent for state in other.read(["first", "a", "b"])] == [1, 2, 2]


def take(state):
    state.bucket.take()


def test_a_backend_that_is_known_to_be_held_back_costs_no_wait_for_the_state(monkeypatch):
    simulation = Simulation(default=(0.1, hits("x")), DAEDRA_WIBY_RATE="1/1h")
    admitted = after_each_admission(monkeypatch, lambda: None)
    assert [simulation.search(backends=["wiby"]).asked for _ in range(2)] == [["wiby"], []]
    assert admitted == ["wiby"]
