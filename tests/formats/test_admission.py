"""Documents take turns. Conversions are held at a gate and the clock is injected, so nothing here is timed."""

import gzip
import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from daedra import CancelToken, Client, Settings
from daedra.errors import BusyError, CancelledError, DeadlineError, NoTextError
from daedra.formats import admission, text
from daedra.formats.admission import BODIES, QUEUES, admit
from daedra.runtime.budget import Budget
from daedra.runtime.deadline import Deadline

LARGE_CONVERSIONS = admission.LARGE.weight
LARGE = b"x" * 4_000_000
BODY_OF_ROUTE = {"large": LARGE, "medium": b"x" * 300_000, "small": b"tides", "blank": b" " * 4_000_000}


def wait_until(condition):
    give_up_at = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.002)


@pytest.fixture(autouse=True)
def queues(monkeypatch, clock):
    """As with the interpreter's lock on two cores, whatever runs the tests. No turn lapses until the clock is moved."""
    monkeypatch.setattr(admission, "threads_run_in_parallel", lambda: False)
    for queue in QUEUES:
        monkeypatch.setattr(queue.weight, "limit", 6_000_000)
        monkeypatch.setattr(queue, "cores", Budget(2, clock))
        monkeypatch.setattr(queue, "seconds_per_weight", 0.0)
    yield
    budgets = [BODIES, *(budget for queue in QUEUES for budget in (queue.weight, queue.cores))]
    assert {(budget.held, budget.waiting) for budget in budgets} == {(0, 0)}


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as threads:
        yield threads


@pytest.fixture
def fetch(serve):
    server = serve(lambda exchange: exchange.reply(BODY_OF_ROUTE[exchange.route.split("/")[1]], "text/plain"))
    with Client(Settings(allow_private=True)) as client:
        yield lambda path, timeout=120, **options: client.fetch(f"{server.url}/{path}", timeout=timeout, **options)


class Gate:
    """Holds each large conversion until `opened` is set."""

    def __init__(self):
        self.opened = threading.Event()
        self.started = []


@pytest.fixture
def gate(monkeypatch, pool):
    gate, convert = Gate(), text.convert

    def held_convert(source):
        if len(source.body) >= len(LARGE):
            gate.started.append(source.url.rpartition("/")[2])
            gate.opened.wait()
        return convert(source)

    monkeypatch.setattr(text, "convert", held_convert)
    yield gate
    gate.opened.set()


def test_large_pages_are_converted_one_by_one_in_order_while_others_pass(fetch, gate, pool):
    calls = [pool.submit(fetch, "large/0")]
    wait_until(lambda: gate.started)
    for number in (1, 2, 3):
        calls.append(pool.submit(fetch, f"large/{number}"))
        wait_until(lambda: LARGE_CONVERSIONS.waiting == len(calls) - 1)
    assert fetch("small").content == "tides"
    assert len(fetch("medium").content) == 300_000
    assert (gate.started, BODIES.held) == (["0"], 4 * len(LARGE))
    gate.opened.set()
    assert [len(call.result().content) for call in calls] == [len(LARGE)] * 4
    assert gate.started == ["0", "1", "2", "3"]


def take_turn(body, deadline):
    with admit(deadline) as place, place.turn(body):
        return "converted"


@pytest.mark.parametrize(("size", "queue"), [(5, QUEUES[0]), (200_000, QUEUES[1]), (1_800_000, QUEUES[2])])
@pytest.mark.parametrize("lock_is_off", [False, True])
def test_as_many_of_a_class_convert_at_once_as_can_run_at_once(pool, monkeypatch, size, queue, lock_is_off):
    monkeypatch.setattr(admission, "threads_run_in_parallel", lambda: lock_is_off)
    with ExitStack() as turns:
        for _ in range(2 if lock_is_off else 1):
            turns.enter_context(turns.enter_context(admit(Deadline(60))).turn(b"x" * size))
        call = pool.submit(take_turn, b"x" * size, Deadline(60))
        wait_until(lambda: queue.cores.waiting)
    assert call.result() == "converted"


@pytest.mark.parametrize("body", [b"tides", b"%PDF" + bytes(2_000_000)], ids=["small page", "PDF"])
def test_a_conversion_that_is_slow_for_its_size_stops_holding_up_its_queue(pool, clock, body):
    with admit(Deadline(60)) as place, place.turn(body):
        call = pool.submit(take_turn, body, Deadline(60))
        wait_until(lambda: any(queue.cores.waiting for queue in QUEUES))
        clock.advance(1)
        assert call.result() == "converted"


def test_a_call_with_too_little_time_left_passes_its_turn_to_one_that_can_finish(pool, clock):
    body, calls = b"x" * 1_800_000, []
    with admit(Deadline(60, clock=clock)) as place, place.turn(body):
        for seconds in (12, 60):
            calls.append(pool.submit(take_turn, body, Deadline(seconds, clock=clock)))
            wait_until(lambda: admission.LARGE.cores.waiting == len(calls))
        clock.advance(10)
    assert isinstance(calls[0].exception(), BusyError)
    assert calls[1].result() == "converted"


def test_a_download_waits_while_the_waiting_bodies_fill_their_budget(fetch, gate, pool, monkeypatch):
    monkeypatch.setattr(BODIES, "limit", 2 * len(LARGE))
    calls = [pool.submit(fetch, f"large/{number}") for number in range(5)]
    wait_until(lambda: (BODIES.waiting, LARGE_CONVERSIONS.waiting) == (3, 1))
    assert BODIES.held == 2 * len(LARGE)
    assert fetch("small").content == "tides"
    gate.opened.set()
    assert [len(call.result().content) for call in calls] == [len(LARGE)] * 5


@pytest.mark.parametrize("budget", [LARGE_CONVERSIONS, BODIES])
def test_a_call_that_gets_no_turn_is_told_that_daedra_is_busy(fetch, pool, clock, budget):
    budget.charge("another call", budget.limit)
    call = pool.submit(fetch, "large", cancel=Deadline(60, clock=clock))
    wait_until(lambda: budget.waiting)
    clock.advance(60)
    budget.release("another call")
    with pytest.raises(BusyError, match=r"busy with other documents: this one waited 60\.0 s") as caught:
        call.result()
    assert caught.value.kind == "timeout"
    assert len(fetch("large").content) == len(LARGE)


def test_a_timeout_without_waiting_is_not_blamed_on_other_calls(clock):
    with pytest.raises(DeadlineError) as caught, admit(Deadline(5, clock=clock)) as place, place.turn(LARGE) as limit:
        clock.advance(5)
        limit.check()
    assert not isinstance(caught.value, BusyError)


def test_the_limit_for_a_conversion_starts_with_its_turn(pool, clock):
    def seconds_for_converting():
        with admit(Deadline(3600, clock=clock)) as place, place.turn(LARGE, 30) as deadline:
            return deadline.remaining()

    LARGE_CONVERSIONS.charge("another call", len(LARGE))
    call = pool.submit(seconds_for_converting)
    wait_until(lambda: LARGE_CONVERSIONS.waiting)
    clock.advance(100)
    LARGE_CONVERSIONS.release("another call")
    assert call.result() == 30


def test_a_cancelled_call_leaves_the_queue(fetch, gate, pool):
    first = pool.submit(fetch, "large/first")
    wait_until(lambda: gate.started)
    token = CancelToken()
    second = pool.submit(fetch, "large/second", cancel=token)
    wait_until(lambda: LARGE_CONVERSIONS.waiting)
    token.cancel()
    with pytest.raises(CancelledError):
        second.result()
    assert (LARGE_CONVERSIONS.waiting, BODIES.held) == (0, len(LARGE))
    gate.opened.set()
    assert first.result()


def test_a_failed_conversion_gives_up_its_turn(fetch):
    with pytest.raises(NoTextError):
        fetch("blank")
    assert LARGE_CONVERSIONS.held == 0


def test_extract_takes_its_turn_too_and_compressed_content_weighs_more(pool):
    packed = gzip.compress(os.urandom(300_000).hex().encode())
    LARGE_CONVERSIONS.charge("another call", LARGE_CONVERSIONS.limit)
    with Client(Settings()) as client:
        call = pool.submit(client.extract, packed)
        wait_until(lambda: LARGE_CONVERSIONS.waiting)
        LARGE_CONVERSIONS.release("another call")
        assert len(call.result().content) == 600_000


def test_only_a_long_conversion_pauses_for_other_threads(pool, monkeypatch):
    def pauses_in(body):
        pauses = []
        monkeypatch.setattr(admission.time, "sleep", pauses.append)
        with admit(Deadline(60)) as place, place.turn(body) as deadline:
            Deadline(30, deadline).check()
        return len(pauses)

    assert [pool.submit(pauses_in, body).result() for body in (b"tides", LARGE)] == [0, 1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_does_not_wait_for_its_parents_conversions():
    with admit(Deadline(60)) as place, place.turn(LARGE):
        child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(min(1, LARGE_CONVERSIONS.held)))
        child.start()
        child.join()
    assert child.exitcode == 0


def test_the_first_holder_is_served_even_above_the_limit():
    budget = Budget(10)
    assert budget.try_acquire("first", 6) and budget.try_acquire("second", 4)
    assert not budget.try_acquire("second", 8)
    assert budget.try_acquire("first", 50)


def test_small_amounts_do_not_overtake_a_waiting_large_one():
    budget = Budget(10)
    assert budget.try_acquire("first", 3)
    assert not budget.try_acquire("large", 9)
    assert not budget.try_acquire("small", 2)
    budget.release("first")
    assert budget.try_acquire("large", 9)
