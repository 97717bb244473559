import dataclasses
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from daedra import Client
from daedra.errors import BlockedError, CredentialError
from daedra.services.shared_state import SharedStore
from daedra.services.state_file import FILE_NAME, FORMAT_VERSION
from daedra.services.usage import QuotaUsage
from tests.support.simulation import Simulation, hits
from tests.support.web import environment, run_daedra, settings_for, site_of_engines


def simulation(folder, outcome=None, **options):
    return Simulation(default=(0.1, outcome or hits("x")), store=SharedStore(str(folder)), **options)


def test_eight_processes_stay_within_one_pace_together(serve, tmp_path):
    server = serve(site_of_engines)
    env = environment(server.url, DAEDRA_STATE_DIR=str(tmp_path), DAEDRA_WIBY_RATE="3/1h")
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda n: run_daedra(env, "search", f"tides {n}", "--backend", "wiby"), range(8)))
    assert len(server.requests) == 3
    assert sorted(run.returncode for run in runs) == [0] * 3 + [1] * 5


def test_a_breaker_opened_by_one_process_is_respected_by_the_next_until_reset(serve, tmp_path):
    server = serve(lambda exchange: exchange.reply(status=403))
    env = environment(server.url, DAEDRA_STATE_DIR=str(tmp_path), DAEDRA_WIBY_RATE="100/s")
    runs = [run_daedra(env, "search", "tides", "--backend", "wiby") for _ in range(4)]
    assert len(server.requests) == 3
    assert "circuit breaker open" in runs[-1].stderr

    def state(*flags):
        return next(
            b["state"] for b in run_daedra(env, "info", "-f", "json", *flags).json()["backends"] if b["name"] == "wiby"
        )

    assert (state(), state("--reset")) == ("open", "ready")


def test_a_process_killed_while_writing_leaves_a_store_that_opens(tmp_path):
    writer = f"""
from daedra.services.shared_state import SharedStore
store = SharedStore({str(tmp_path)!r})
def count(state):
    state.late_times += 1
    return state.late_times
while True:
    if store.edit("wiby", count) % 200 == 0:
        print(flush=True)
"""
    for round_number in (1, 2, 3):
        with subprocess.Popen(
            [sys.executable, "-c", writer], stdout=subprocess.PIPE, env=environment("http://x")
        ) as process:
            process.stdout.readline()
            process.kill()
        with closing(SharedStore(str(tmp_path))) as store:
            assert store.read(["wiby"])[0].late_times >= 200 * round_number - 1
            assert not store.trouble


def test_the_file_has_a_version_and_holds_no_query_key_or_address(tmp_path):
    running = simulation(
        tmp_path, CredentialError("bad"), providers=["exa"], DAEDRA_EXA_URL="http://me:pw@inside.example"
    )
    running.search("confidential words", backends=["exa"])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
        stored = "\n".join(database.iterdump())
    assert "exa@" in stored
    assert not any(text in stored for text in ("confidential", "secret-exa", "inside.example"))


def test_a_store_of_format_1_opens_whole(tmp_path):
    record = {
        "updated": 1000.0,
        "bucket": {"spent": 1.5},
        "breaker": {"failures": 4, "pause": 60, "wait": 45},
        "rest": 20,
        "rest_cause": "key",
        "rest_step": 30,
        "rest_key": "0123abcd",
        "answered": 100,
        "late_times": 2,
        "late_memory": 300,
    }
    with closing(sqlite3.connect(tmp_path / "state.sqlite3")) as database:
        database.executescript(
            "CREATE TABLE backends (key TEXT PRIMARY KEY, state TEXT NOT NULL); PRAGMA user_version = 1"
        )
        database.execute("INSERT INTO backends VALUES ('wiby@default', ?)", (json.dumps(record),))
        database.commit()
    state = dataclasses.asdict(SharedStore(str(tmp_path)).read(["wiby@default"])[0])
    renamed = {
        "rest": "cooldown",
        "rest_cause": "cooldown_cause",
        "rest_step": "last_backoff",
        "rest_key": "refused_key",
    }
    assert state.pop("usage") == dataclasses.asdict(QuotaUsage())
    assert state.pop("last_success") == 0
    assert state == {renamed.get(name, name): value for name, value in record.items()}


def damaged(folder, monkeypatch):
    (folder / FILE_NAME).write_bytes(b"not a database" * 100)


def locked(folder, monkeypatch):
    SharedStore(str(folder)).read([])
    holder = sqlite3.connect(folder / FILE_NAME, isolation_level=None)
    holder.execute("BEGIN EXCLUSIVE")
    return holder


def newer(folder, monkeypatch):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")


def unwritable(folder, monkeypatch):
    (folder / FILE_NAME).mkdir()


def with_pragma(pragma):
    def arrange(folder, monkeypatch):
        real = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda *args, **kw: real(*args, **kw).execute(pragma).connection)

    return arrange


def no_sqlite(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlite3", None)


READ_ONLY, FULL = with_pragma("PRAGMA query_only = ON"), with_pragma("PRAGMA max_page_count = 1")


@pytest.mark.parametrize("trouble", [damaged, locked, newer, unwritable, READ_ONLY, FULL, no_sqlite])
def test_with_a_troubled_store_searches_go_on_and_limits_hold_in_memory(tmp_path, monkeypatch, trouble):
    _kept_open = trouble(tmp_path, monkeypatch)
    running = simulation(tmp_path, DAEDRA_WIBY_RATE="1/1h")
    assert running.search(backends=["wiby"]).response.results
    assert running.search(backends=["wiby"]).asked == []
    assert running.health.store.trouble


def test_a_quota_holds_for_all_processes_after_the_file_was_locked(tmp_path, monkeypatch):
    processes = [simulation(tmp_path, DAEDRA_WIBY_RATE="1000/s", DAEDRA_WIBY_QUOTA="10/month") for _ in range(3)]

    def search_once_each():
        return sum(len(process.search(backends=["wiby"]).asked) for process in processes)

    with closing(locked(tmp_path, monkeypatch)):
        sent = search_once_each()
    assert sent + sum(search_once_each() for _ in range(6)) == 10


def test_requests_counted_in_memory_reach_the_file_on_closing(tmp_path, monkeypatch):
    running = simulation(tmp_path, DAEDRA_WIBY_QUOTA="10/month")
    with closing(locked(tmp_path, monkeypatch)):
        running.search(backends=["wiby"])
    running.health.store.close()
    assert SharedStore(str(tmp_path)).read([running.catalog.by_name["wiby"].state_key])[0].usage.requests == 1


def test_the_count_of_a_record_without_a_previous_period_is_kept(tmp_path):
    usage = {"period_start": 86400, "requests": 7, "checks": 1}
    SharedStore(str(tmp_path)).read([])
    with closing(sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)) as database:
        database.execute("INSERT INTO backends VALUES ('wiby@default', ?)", (json.dumps({"usage": usage}),))
    assert SharedStore(str(tmp_path)).read(["wiby@default"])[0].usage == QuotaUsage(**usage)


def test_the_file_is_tried_again_later(tmp_path, monkeypatch, clock):
    holder, store = locked(tmp_path, monkeypatch), SharedStore(str(tmp_path), clock)
    store.edit("wiby", lambda state: None)
    holder.close()
    assert "locked" in store.trouble
    clock.advance(30)
    store.read([])
    assert not store.trouble


@pytest.mark.parametrize(
    "record", ["{", "[]", '{"rest": "long"}', '{"rest": null}', '{"breaker": 3}', '{"rest": Infinity}']
)
def test_a_damaged_record_starts_afresh(tmp_path, record):
    simulation(tmp_path).search(backends=["wiby"])
    with closing(sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)) as database:
        database.execute("UPDATE backends SET state = ?", (record,))
    assert simulation(tmp_path).search(backends=["wiby"]).asked == ["wiby"]


def test_a_reset_reaches_a_store_that_is_open_elsewhere(tmp_path):
    running = simulation(tmp_path, BlockedError("no"), DAEDRA_WIBY_RATE="100/s")
    assert [len(running.search(backends=["wiby"]).asked) for _ in range(4)] == [1, 1, 1, 0]
    SharedStore(str(tmp_path)).reset()
    assert running.search(backends=["wiby"]).asked == ["wiby"]


def test_making_a_client_does_not_touch_the_store(tmp_path):
    Client(settings_for("http://unused", DAEDRA_STATE_DIR=str(tmp_path / "state"))).close()
    assert not list(tmp_path.iterdir())


def test_a_change_is_made_again_if_another_process_wrote_meanwhile(tmp_path):
    ours, theirs, interruptions = SharedStore(str(tmp_path)), SharedStore(str(tmp_path)), [1, 2]

    def take(state):
        if interruptions and interruptions.pop():
            theirs.edit("wiby", lambda other: other.bucket.take())
        state.bucket.take()

    ours.edit("wiby", take)
    assert theirs.read(["wiby"])[0].bucket.spent == 3


def test_no_change_is_lost_or_made_twice_among_threads_and_stores(tmp_path):
    stores, keys = [SharedStore(str(tmp_path)) for _ in range(2)], ["a", "b", "c"]

    def take(state):
        state.bucket.take()
        return state.bucket.spent

    with ThreadPoolExecutor(12) as pool:
        counts = list(pool.map(lambda n: stores[n % 2].edit(keys[n % 3], take), range(300)))
    assert not any(store.trouble for store in stores)
    assert sorted(counts) == sorted(3 * list(range(1, 101)))
