"""The manual's examples run and print what it shows, and its links lead somewhere."""

import doctest
import functools
import json
import re
import shlex

import pytest

from daedra.cli.parser import build_parser
from tests.support import example_site
from tests.support.web import ROOT

FILES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "plugin/skills/daedra/SKILL.md"]
PAGES = {path: path.read_text(encoding="utf-8") for path in FILES}


def blocks(language):
    found = (
        (path, code) for path, text in PAGES.items() for code in re.findall(f"```{language}\n(.*?)```", text, re.S)
    )
    return [pytest.param(code, id=f"{path.stem}-{number}") for number, (path, code) in enumerate(found)]


def commands_with_output():
    """The `console` blocks that show output. The others hold commands that cannot run here, such as installing."""
    return [block for block in blocks("console") if re.search(r"^(?!\$ ).", block.values[0], re.M)]


def python_examples():
    """Each with the `text` block that follows it and shows its output, or with an empty string."""
    return [
        pytest.param(code, output, id=f"{path.stem}-{number}")
        for path, text in PAGES.items()
        for number, (code, output) in enumerate(
            re.findall(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", text, re.S)
        )
    ]


def assert_shown(shown, printed):
    """In `shown`, three dots stand for any text."""
    # Times change from run to run, and so do the backends that answer first.
    varying = re.compile(r"\| via .*|^Backends: .*|\d+ ms|\"elapsed_ms\": \d+|\d{4}-\d\d-\d\dT[\d:+]+", re.M)
    shown, printed = (" ".join(varying.sub("*", text).split()) for text in (shown, printed))
    if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
        assert printed == shown


@pytest.fixture
def run(serve, tmp_path):
    """The examples' hosts become a loopback server."""
    url = serve(lambda exchange: example_site.respond(exchange, url)).url
    return functools.partial(example_site.run_example, url, tmp_path)


@pytest.mark.parametrize(("code", "output"), python_examples())
def test_python_examples_print_what_is_shown(run, code, output):
    done = run("python", "-c", code)
    assert done.returncode == 0 and done.stdout, done.stdout
    if output:
        assert_shown(output, done.stdout)


@pytest.mark.parametrize("block", commands_with_output())
def test_commands_print_what_is_shown(run, block):
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, _, output = example.partition("\n")
        assert_shown(output, run(*shlex.split(command)).stdout)


@pytest.mark.parametrize("script", blocks("sh"))
def test_command_examples_run(run, tmp_path, script):
    for line in script.splitlines():
        command, _, target = line.partition(" > ")
        done = run(*shlex.split(command, comments=True))
        assert done.returncode == 0, done.stdout
        if target:
            (tmp_path / target).write_text(done.stdout, encoding="utf-8")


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
