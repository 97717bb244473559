import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from daedra.errors import CancelledError, DeadlineError, NetworkError
from daedra.runtime.cache import Cache
from daedra.runtime.deadline import Deadline


def counted(cache, result=lambda key, deadline: key, ttl=10):
    calls = []

    @cache.cached(lambda value: ttl)
    def function(key, deadline):
        calls.append(key)
        return result(key, deadline)

    return lambda key, deadline=None: function(key, deadline or Deadline(20)), calls


def test_a_value_is_kept_for_its_ttl(clock):
    call, calls = counted(Cache(10_000, clock))
    for step in (0, 9, 1):
        clock.advance(step)
        assert call("a") == "a"
    assert calls == ["a", "a"]


@pytest.mark.parametrize(("max_bytes", "ttl"), [(0, 10), (10_000, 0), (50, 10)])
def test_nothing_is_kept_without_room_or_time(max_bytes, ttl):
    call, calls = counted(Cache(max_bytes), ttl=ttl)
    assert (call("a"), call("a"), calls) == ("a", "a", ["a", "a"])


def test_the_size_is_bounded_and_the_least_recently_used_goes_first():
    cache = Cache(25_000)
    call, calls = counted(cache, lambda key, deadline: (key * 10_000,))
    for key in "abacab":
        call(key)
        assert cache.size <= 25_000
    assert calls == ["a", "b", "c", "b"]


def test_errors_are_not_kept():
    def fail(key, deadline):
        raise NetworkError("down")

    call, calls = counted(Cache(10_000), fail)
    for _ in range(2):
        with pytest.raises(NetworkError):
            call("a")
    assert len(calls) == 2


def test_a_waiting_caller_keeps_its_own_deadline_and_outlives_a_cancelled_leader():
    entered, leader = threading.Event(), Deadline(20)

    def slow_for_the_leader(key, deadline):
        if deadline is leader:
            entered.set()
            deadline.sleep(20)
        return "value"

    call, _ = counted(Cache(10_000), slow_for_the_leader)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(call, "a", leader)
        entered.wait()
        second = pool.submit(call, "a")
        with pytest.raises(DeadlineError):
            call("a", Deadline(0.05))
        leader.cancel()
        assert isinstance(first.exception(), CancelledError)
        assert second.result() == "value"
