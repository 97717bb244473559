"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex
import sys

import pytest

from daedra.cli.parser import build_parser
from tests.support.engines import results_reply
from tests.support.sites import ARTICLE
from tests.support.web import ROOT, backend_of, environment, run_daedra, unpaced

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(language):
    found = (
        (path, code) for path, text in PAGES.items() for code in re.findall(f"```{language}\n(.*?)```", text, re.S)
    )
    return [pytest.param(code, id=f"{path.stem}-{number}") for number, (path, code) in enumerate(found)]


@pytest.fixture
def run(serve, tmp_path):
    """The examples' hosts become a loopback server."""

    def respond(exchange):
        hits = [("How a tide mill grinds barley: python programming", f"{url}/mill/", "About it")]
        if exchange.route == "/mill/":
            exchange.reply(ARTICLE)
        elif exchange.route == "/api":
            exchange.reply({"results": [{"title": title, "url": link} for title, link, _ in hits]})
        elif re.search("robots|sitemap|llms", exchange.route):
            exchange.reply(status=404)
        else:
            name = backend_of(exchange)
            exchange.reply(*results_reply(name, hits))

    url = serve(respond).url
    # Wikipedia's results have addresses of its own making, which `read` would ask for.
    env = environment(url, DAEDRA_ALLOW_PRIVATE="1", DAEDRA_ALLOW_HOSTS="127.0.0.1", **unpaced())

    def run(*args, **options):
        local = [re.sub(r"https://(?:search\.)?example\.org", url, arg) for arg in args]
        done = run_daedra(env, *local, cwd=tmp_path, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(run, code):
    assert run("-c", code, command=(sys.executable,))


@pytest.mark.parametrize("script", blocks("sh"))
def test_command_examples_run(run, tmp_path, script):
    for line in script.splitlines():
        command, _, target = line.partition(" > ")
        program, *args = shlex.split(command)
        assert program == "daedra"
        output = run(*args)
        if target:
            (tmp_path / target).write_text(output, encoding="utf-8")


@pytest.mark.parametrize("text", blocks("json"))
def test_json_examples_are_json(text):
    assert json.loads(text)


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", text)):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), f"{path.name}: {file}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.M)
            assert not anchor or anchor in [re.sub(r"[^\w-]", "", name.lower().replace(" ", "-")) for name in headings]


def test_every_flag_is_in_the_manual():
    flags = {
        flag for parser in build_parser()[1].values() for action in parser._actions for flag in action.option_strings
    }
    assert flags - set(re.findall(r"--?[\w-]+", PAGES[ROOT / "docs" / "cli.md"])) == {"-h"}
