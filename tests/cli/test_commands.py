import json
import subprocess
import sys
import time

import pytest

from daedra.cli import main
from tests.support.sites import ARTICLE, PARAGRAPHS
from tests.support.web import ROOT, backend_of, environment, run_daedra, site_of_engines


@pytest.fixture
def daedra(serve, monkeypatch, capsys):
    """Runs the command in this process, against working engines; returns its status, stdout and stderr."""
    for name, value in environment(serve(site_of_engines).url).items():
        monkeypatch.setenv(name, value)
    return lambda *args: (main(args), *capsys.readouterr())


def test_pretty_results_go_to_stdout_and_remarks_to_stderr(daedra):
    status, out, err = daedra("search", "high", "-n", "2", "tides", "--backend", "WIBY", "-r", "de")
    assert (status, out.count("https://wiby.example/"), "\x1b" in out) == (0, 2, False)
    assert "wiby ok" in err
    assert "cannot filter by region" in err
    assert daedra("-q", "search", "tides")[2] == ""


@pytest.mark.parametrize(
    "args", [("-f", "json-compact", "search", "tides"), ("search", "tides", "--format=JSON-COMPACT")]
)
def test_global_options_go_before_or_after_the_command(daedra, args):
    status, out, _ = daedra(*args)
    assert (status, out.count("\n"), json.loads(out)["metadata"]["result_count"]) == (0, 1, 10)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "required"),
        (["search", " "], "the query is empty"),
        (["search", "x", "--backend", "altavista"], "valid names: searxng"),
        (["search", "x", "-r", "mars"], "valid values: wt-wt"),
        (["search", "x", "-n", "many"], "invalid int"),
        (["search", "x", "--limit", "3"], "--num-results|-n N"),
        (["fetch", "ftp://a.example"], "only http"),
        (["extract", "no-such-file"], "No such file"),
        (["extract", "https://a.example/"], "use daedra fetch"),
    ],
)
def test_wrong_usage_has_status_2_and_names_the_cause_in_either_format(daedra, args, words):
    status, out, err = daedra(*args)
    assert (status, out) == (2, "")
    assert any(word in err for word in words.split("|"))
    status, out, _ = daedra("-f", "json", *args)
    assert (status, json.loads(out)["kind"]) == (2, "invalid_input")


def test_a_failure_is_json_on_stdout_with_status_1(serve):
    done = run_daedra(environment(serve(lambda ex: ex.reply(status=403)).url), "search", "tides", "-f", "json")
    assert (done.returncode, done.json()["kind"]) == (1, "search_failed")
    assert {report["name"] for report in done.json()["metadata"]["backends"]} >= {"keenable", "mwmbl", "duckduckgo"}


def test_fetch_needs_the_opt_in_for_loopback(daedra, serve):
    url = serve(lambda exchange: exchange.reply(ARTICLE)).url
    assert daedra("fetch", url)[0] == 1
    status, out, _ = daedra("fetch", url, "--allow-private", "--max-length", "150")
    assert (status, PARAGRAPHS[0] in out, "--start-index" in out) == (0, True, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no control character in a file's name")
@pytest.mark.parametrize("output", ["pretty", "json"])
def test_control_characters_never_reach_the_terminal(daedra, tmp_path, output):
    text = "A long enough line of plain text to read. " * 9 + "\x1b]0;title\x07 \x9b2J \u202e end"
    (tmp_path / "note\x1b[2J.txt").write_text(text, encoding="utf-8")
    status, out, err = daedra("extract", str(tmp_path / "note\x1b[2J.txt"), "-f", output)
    assert status == 0
    assert not set(out + err) & set("\x1b\x07\x9b\u202e")
    assert output == "pretty" or json.loads(out)["content"] == text


def test_extract_reads_stdin_and_writes_utf_8_whatever_the_locale():
    env = environment("http://unused", LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    done = run_daedra(
        env, "extract", "-", "--url", "a.example/x/", "--full", input="<html><p>潮 <a href='y'>tide</a></p>"
    )
    assert done.stdout == "潮 [tide](https://a.example/x/y)\n"


def test_info_says_why_a_backend_is_off_and_masks_keys(daedra, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "hunter2")
    monkeypatch.setenv("DAEDRA_EXCLUDE", "wiby")
    out = daedra("info")[1]
    assert all(text in out for text in ("set EXA_API_KEY", "SERPER_API_KEY is set", "excluded by DAEDRA_EXCLUDE"))
    assert "hunter2" not in out


def test_the_process_does_not_wait_for_hanging_backends(serve):
    server = serve(lambda ex: site_of_engines(ex) if backend_of(ex) == "ddg-instant" else ex.hang())
    started = time.monotonic()
    # With this timeout each backend may take 100 s, and the server hangs for 60.
    done = run_daedra(
        environment(server.url), "search", "tides", "--timeout", "300", command=(sys.executable, ROOT / "daedra.py")
    )
    assert (done.returncode, "ddg-instant.example" in done.stdout) == (0, True)
    assert time.monotonic() - started < 30


def test_a_closed_pipe_is_no_traceback(tmp_path):
    (tmp_path / "long.txt").write_text("word\n" * 200_000)
    command = [sys.executable, "-m", "daedra", "-q", "extract", str(tmp_path / "long.txt")]
    with subprocess.Popen(
        command, env=environment("http://unused"), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_extract_leaves_out_where_links_lead(daedra, tmp_path):
    file = tmp_path / "mill.md"
    file.write_text("See [the wheel](https://example.org/wheel).")
    assert daedra("extract", str(file), "--no-links")[:2] == (0, "See the wheel.\n")
