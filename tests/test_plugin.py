"""The plugin's manifests agree with the package, and its skill's tool calls answer. test_docs.py runs its commands."""

import json
import re

import pytest

from daedra.cli.parser import build_parser
from daedra.mcp.tools import TOOLS
from daedra.version import VERSION
from tests.mcp.servers import Stdio, call
from tests.support import example_site
from tests.support.web import ROOT, environment, unpaced

PLUGIN = ROOT / "plugin"
SKILL = (PLUGIN / "skills/daedra/SKILL.md").read_text(encoding="utf-8")
#: For each of the skill's tool calls, in order: what its reply must hold.
ANSWERS = [
    "two granite stones",
    "weigh a tonne each",
    "| Neap | 2.1 m | 3 hours |",
    "Tar the sluice gate every spring",
    "closes for two weeks in January",
    '"type": "image"',
]


def manifest(name):
    return json.loads((PLUGIN / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["plugin.json", ".claude-plugin/plugin.json", "gemini-extension.json"])
def test_each_manifest_has_the_version_of_the_package(name):
    assert (manifest(name)["name"], manifest(name)["version"]) == ("daedra", VERSION)


@pytest.mark.parametrize("name", ["mcp.json", ".claude-plugin/plugin.json", "gemini-extension.json"])
def test_each_host_starts_the_server(name):
    server = manifest(name)["mcpServers"]["daedra"]
    assert (server["command"], server["args"]) == ("daedra", ["serve"])


def test_the_skill_is_within_the_limits_of_its_format():
    front_matter = re.match(r"---\nname: daedra\ndescription: (.+)\n---\n", SKILL)
    assert len(front_matter[1]) <= 1024 and len(SKILL.splitlines()) < 500


def test_the_skill_names_only_what_exists():
    commands = build_parser()[1]
    names = {"daedra", *commands, *(tool.name for tool in TOOLS), *(name for tool in TOOLS for name in tool.properties)}
    names |= {flag for parser in commands.values() for action in parser._actions for flag in action.option_strings}
    values = {"news", "code", "papers", "search_failed", "blocked", "--dry-run", "2-5"}
    assert set(re.findall(r"(?<!`)`([a-z0-9_-]+)`", SKILL)) - names == values


def test_the_skills_tool_calls_answer(serve, tmp_path):
    url = serve(lambda exchange: example_site.respond(exchange, url)).url
    hosts = {"DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_ALLOW_HOSTS": "127.0.0.1"}
    server = Stdio(environment(url, **hosts, **unpaced(), DAEDRA_STORE_DIR=str(tmp_path)))
    examples = re.findall(r"```tool\n(\w+) (.*)\n```", SKILL.replace("https://example.org", url))
    try:
        for (name, arguments), answer in zip(examples, ANSWERS, strict=True):
            result = server.ask(call(name, **json.loads(arguments)))["result"]
            assert not result["isError"] and answer in json.dumps(result), result
    finally:
        server.finish()
