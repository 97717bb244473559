import shutil
import subprocess

import pytest

from daedra import Client
from daedra.checking import local
from daedra.errors import SearchFailedError
from tests.support.engines import empty_reply, results_reply
from tests.support.web import (
    KEYLESS,
    backend_of,
    environment,
    run_daedra,
    sample_hits,
    settings_for,
    site_of_engines,
    unpaced,
)


def only(alive):
    """The named backends answer and the others block."""
    return lambda exchange: site_of_engines(exchange) if backend_of(exchange) in alive else exchange.reply(status=403)


def by_name(report):
    return {backend.name: backend for backend in report.backends}


@pytest.mark.parametrize(
    ("alive", "flags", "status"),
    [
        (["mwmbl", "bing-rss"], [], 0),
        (["mwmbl"], ["--min-healthy", "1"], 0),
        (["bing-rss", "bing", "duckduckgo"], [], 1),
        (["wikipedia"], [], 1),
        ([], [], 2),
        (["mwmbl", "bing-rss"], ["--require", "github"], 2),
        (KEYLESS, ["--require", "altavista"], 3),
        (KEYLESS, ["--no-such-flag"], 3),
        (KEYLESS, ["--prometheus", "/no/such/folder/daedra.prom"], 3),
    ],
)
def test_exit_status_in_an_environment_as_bare_as_crons(serve, alive, flags, status):
    env = {
        name: value
        for name, value in environment(serve(only(alive)).url).items()
        if name.endswith(("_URL", "PYTHONPATH"))
    }
    done = run_daedra(env | {"DAEDRA_STATE_DIR": "off"}, "check", "--quiet", *flags)
    assert done.returncode == status
    assert bool(done.stdout + done.stderr) == (status != 0)
    assert "Traceback" not in done.stderr


def test_a_malformed_variable_means_that_the_check_could_not_run():
    assert run_daedra(environment("http://unused", DAEDRA_TIMEOUT="soon"), "check").returncode == 3


def test_on_change_prints_only_when_the_verdict_changes(serve, tmp_path):
    alive = []
    env = environment(serve(only(alive)).url, DAEDRA_STATE_DIR=str(tmp_path), **unpaced())
    printed = []
    for alive[:] in (KEYLESS, [], [], KEYLESS, KEYLESS):
        printed.append(run_daedra(env, "check", "--on-change", "--quiet").stdout.partition(":")[0])
    assert printed == ["", "FAILING", "", "HEALTHY", ""]


@pytest.mark.parametrize("flag", ["--prometheus", "--save"])
def test_a_path_that_cannot_be_written_does_not_cost_the_report(serve, tmp_path, flag):
    (tmp_path / "file").touch()
    done = run_daedra(environment(serve(only(["mwmbl", "brave"])).url), "check", flag, str(tmp_path / "file" / "below"))
    assert (done.returncode, done.stdout.partition(":")[0], "daedra: cannot" in done.stderr) == (3, "HEALTHY", True)


def test_json_and_prometheus_output(serve, tmp_path):
    file = tmp_path / "daedra.prom"
    done = run_daedra(
        environment(serve(only(["mwmbl", "brave"])).url), "check", "-f", "json", "--prometheus", str(file)
    )
    report = done.json()
    assert (report["verdict"], report["healthy_indexes"]) == ("healthy", ["mwmbl", "brave"])
    assert {check["name"]: check["status"] for check in report["checks"]}["extraction"] == "ok"
    lines = file.read_text().splitlines()
    assert {
        "daedra_check_status 0",
        'daedra_backend_up{backend="mwmbl"} 1',
        'daedra_backend_up{backend="wiby"} 0',
    } <= set(lines)
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_accepts_the_metrics(serve):
    client = Client(settings_for(serve(only(["mwmbl"])).url))
    client.search("tides")
    for text in (client.metrics(), client.check().to_prometheus()):
        assert subprocess.run(["promtool", "check", "metrics"], input=text, text=True).returncode == 0


def test_searches_are_counted_by_backend_and_outcome(serve):
    client = Client(settings_for(serve(only(["wiby"])).url))
    client.search("tides", backends=["mwmbl", "wiby"], strategy="chain")
    assert {
        'daedra_backend_searches_total{backend="mwmbl",status="blocked"} 1',
        'daedra_backend_searches_total{backend="wiby",status="ok"} 1',
        'daedra_backend_results_total{backend="wiby"} 10',
    } <= set(client.metrics().splitlines())


def test_reachable_is_not_working_and_each_failure_has_advice(serve):
    replies = {"mwmbl": empty_reply("mwmbl"), "wiby": results_reply("wiby", sample_hits("wiby", "soup"))}
    server = serve(lambda ex: ex.reply(*replies[backend_of(ex)]) if backend_of(ex) in replies else ex.reply(status=403))
    backends = by_name(Client(settings_for(server.url)).check())
    assert (backends["mwmbl"].status, backends["wiby"].status) == ("empty", "error")
    assert all(backend.advice for backend in backends.values())
    assert backends["google"].advice.startswith("nothing")


def test_hanging_backends_end_with_the_deadline(serve):
    report = Client(settings_for(serve(lambda exchange: exchange.hang()).url)).check(timeout=0.5)
    assert {backend.status for backend in report.backends if backend.detail != "small allowance"} == {"timeout"}


def test_it_passes_the_breaker_and_closes_it_but_keeps_the_pace(serve):
    alive = []
    server = serve(only(alive))
    client = Client(settings_for(server.url, DAEDRA_BACKENDS="wiby", DAEDRA_WIBY_RATE="4/1h"))
    for _ in range(3):
        with pytest.raises(SearchFailedError):
            client.search("tides")
    alive.append("wiby")
    asked, paced = (client.check(require=["wiby"]).backends[0] for _ in range(2))
    assert (asked.results, paced.status, "held to its pace" in paced.detail) == (10, "ok", True)
    assert (len(server.requests), client.info()["backends"][0]["failures"]) == (4, 0)


@pytest.mark.parametrize(
    ("options", "status"), [({}, "skipped"), ({"metered": True}, "ok"), ({"require": ["exa"]}, "ok")]
)
def test_metered_backends_are_asked_only_on_request(serve, options, status):
    server = serve(site_of_engines)
    assert by_name(Client(settings_for(server.url, providers=["exa"])).check(**options))["exa"].status == status
    assert ("exa" in map(backend_of, server.requests)) == (status == "ok")


def test_saved_replies_have_no_keys_or_cookies(serve, tmp_path):
    def respond(exchange):
        if backend_of(exchange) == "wiby":
            return site_of_engines(exchange)
        return exchange.reply(
            "secret-exa, cookie-value, evidence", status=500, headers={"Set-Cookie": "id=cookie-value; Path=/"}
        )

    client = Client(settings_for(serve(respond).url, providers=["exa"], DAEDRA_BACKENDS="exa,wiby"))
    client.check(metered=True, save=tmp_path / "report")
    saved = {path.name: path.read_text() for path in (tmp_path / "report").iterdir()}
    assert saved.keys() == {"exa-1.body", "exa-1.json"}
    assert saved["exa-1.body"] == "***, ***, evidence"
    assert "cookie" not in saved["exa-1.json"].lower()


@pytest.mark.parametrize(("module", "package"), [("lxml", "lxml"), ("docx", "python-docx"), ("openpyxl", "openpyxl")])
def test_a_missing_package_for_office_files_is_warned_of(serve, monkeypatch, module, package):
    monkeypatch.setattr(local, "find_spec", lambda name: name != module)
    with Client(settings_for(serve(site_of_engines).url)) as client:
        (packages,) = (check for check in client.check().checks if check.name == "packages")
    assert packages.status == "warning" and packages.detail.endswith(f"pip install {package}")


def test_settings_that_do_nothing_are_warned_of(serve):
    report = Client(settings_for(serve(site_of_engines).url, DAEDRA_BACKENDS="exa,mwmbl,brave")).check()
    assert (report.verdict, report.checks[0].status) == ("healthy", "warning")
    assert "EXA_API_KEY" in report.checks[0].detail


@pytest.mark.parametrize(("options", "verdict"), [({}, "healthy"), ({"min_healthy": 3}, "degraded")])
def test_one_chosen_engine_that_answers_is_healthy_unless_more_are_demanded(serve, options, verdict):
    client = Client(settings_for(serve(site_of_engines).url, providers=["searxng"], DAEDRA_BACKENDS="searxng"))
    report = client.check(**options)
    assert report.verdict == verdict
    assert ("3 wanted, but only 1 checked" in report.summary) == (verdict == "degraded")


def test_a_recent_success_stands_in_for_a_request_where_the_quota_is_small(serve):
    server = serve(site_of_engines)
    client = Client(settings_for(server.url, DAEDRA_BACKENDS="mwmbl,brave"))
    client.search("tides", backends=["mwmbl"])
    report = client.check(require=["mwmbl"])
    assert (report.verdict, list(map(backend_of, server.requests))) == ("healthy", ["mwmbl", "brave"])
    assert "to save its quota of 1000/month" in by_name(report)["mwmbl"].detail


@pytest.mark.parametrize("fail", [lambda exchange: exchange.reset(), only([])], ids=["network down", "blocked"])
def test_a_recent_success_does_not_hide_that_everything_fails(serve, fail):
    down = []
    server = serve(lambda exchange: fail(exchange) if down else site_of_engines(exchange))
    client = Client(settings_for(server.url, DAEDRA_BACKENDS="mwmbl,brave", DAEDRA_MWMBL_RATE="9/s"))
    assert client.check().verdict == "healthy"
    down.append(True)
    assert client.check().verdict == "failing"


def test_unrelated_results_are_no_recent_success(serve):
    server = serve(lambda exchange: exchange.reply(*results_reply("mwmbl", sample_hits("mwmbl", "soup"))))
    client = Client(settings_for(server.url, DAEDRA_BACKENDS="mwmbl", DAEDRA_MWMBL_RATE="9/s"))
    assert [client.check().verdict for _ in range(2)] == ["failing", "failing"]


def test_small_allowances_and_keys_that_can_be_billed_are_not_spent_on_a_check(serve):
    server = serve(site_of_engines)
    backends = by_name(Client(settings_for(server.url, providers=["mwmbl", "marginalia"])).check())
    spared = {"mwmbl", "marginalia", "exa-mcp"}
    assert {name for name, backend in backends.items() if backend.status == "skipped"} == spared
    assert not {*spared, "parallel"} & set(map(backend_of, server.requests))
