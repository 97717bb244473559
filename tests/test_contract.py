"""What programs rely on: public names, signatures, flags and tool schemas, one to a line in contract.txt.

The lines above the marker are released and never change. The code may go beyond such a line (another optional
parameter, flag or enum value, a wider range), but must still accept all that the line accepts. The lines below the
marker are what has been added since. After adding, rewrite them with: python -m tests.test_contract

To release, move the marker to the end of the file.
"""

import ast
import dataclasses
import inspect
import json
import math
import re
from pathlib import Path
from types import GenericAlias

import pytest

import daedra
from daedra import backends, errors
from daedra.cli.parser import build_parser
from daedra.crawling.crawler import Crawler
from daedra.crawling.results import CrawledPage, FailedPage
from daedra.errors import BackendReport
from daedra.mcp.tools import TOOLS
from daedra.reading import sites

PINNED = Path(__file__).with_name("contract.txt")
MARKER = "# Added since the last release:"
# Calls return these, though no module exports them.
RETURNED_CLASSES = (BackendReport, CrawledPage, FailedPage, Crawler)


def pinned_lines():
    """The released lines, and those added since."""
    released, _, added = PINNED.read_text(encoding="utf-8").partition(MARKER)
    return released.strip().splitlines(), added.strip().splitlines()


def exported():
    for module in (daedra, backends, sites):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def members(cls):
    if dataclasses.is_dataclass(cls):
        yield from (f"{cls.__name__}.{field.name}" for field in dataclasses.fields(cls))
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") or (name == "__init__" and cls is daedra.Client):
            signature = inspect.signature(method)
            plain = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
            yield f"{cls.__name__}.{name}{signature.replace(parameters=plain, return_annotation=signature.empty)}"


def current_lines():
    for name, value in exported():
        yield name
        # Python 3.10 takes an alias such as `Generator[...]` for a class.
        if inspect.isclass(value) and not isinstance(value, GenericAlias):
            yield from members(value)
    for cls in RETURNED_CLASSES:
        yield from members(cls)
    for name, cls in vars(errors).items():
        if inspect.isclass(cls) and issubclass(cls, errors.DaedraError):
            yield f"errors.{name}: {cls.kind}"
    for command, parser in build_parser()[1].items():
        arguments = ("/".join(action.option_strings) or action.dest for action in parser._actions)
        yield f"daedra {command} {' '.join(arguments)}"
    for tool in TOOLS:
        for name, schema in tool.properties.items():
            shape = {key: value for key, value in schema.items() if key != "description"}
            required = " (required)" if name in tool.required else ""
            yield f"tool {tool.name} {name}{required} {json.dumps(shape)}"


def added_lines():
    released, _ = pinned_lines()
    return [line for line in current_lines() if line not in released]


def subject(line):
    """What a line is about, such as `Client.fetch`, `daedra crawl` or `tool web_search limit`."""
    return re.match(r"tool \S+ \S+|daedra \S+|[\w.]+", line)[0]


def still_holds(old, new):
    """Whether all that was allowed by the line `old` is allowed by `new`, which has the same subject."""
    if old.startswith("tool "):
        return tool_argument_holds(old, new)
    if old.startswith("daedra "):
        return command_holds(old, new)
    if "(" in old and "(" in new:
        return signature_holds(old, new)
    return old == new


def tool_argument_holds(old, new):
    if "(required)" in new and "(required)" not in old:
        return False
    before, after = (json.loads(line[line.index("{") :]) for line in (old, new))
    for keyword, value in after.items():
        if keyword == "enum":
            holds = "enum" in before and set(before["enum"]) <= set(value)
        elif keyword == "minimum":
            holds = value <= before.get("minimum", -math.inf)
        elif keyword == "maximum":
            holds = value >= before.get("maximum", math.inf)
        else:
            holds = value == before.get(keyword)
        if not holds:
            return False
    return True


def command_holds(old, new):
    def flags(line):
        return [set(word.split("/")) for word in line.split() if word.startswith("-")]

    def count_positional(line):
        return len([word for word in line.split() if not word.startswith("-")])

    flags_kept = all(any(spellings <= others for others in flags(new)) for spellings in flags(old))
    return flags_kept and count_positional(old) == count_positional(new)


def parameters(line):
    """The names that may be given by position, and each parameter's default as text (None if it is required)."""
    arguments = ast.parse(f"def method{line[line.index('(') :]}: pass").body[0].args
    positional = [argument.arg for argument in arguments.args]
    defaults = dict.fromkeys(positional)
    defaults.update(zip(reversed(positional), reversed(arguments.defaults), strict=False))
    defaults.update(zip((argument.arg for argument in arguments.kwonlyargs), arguments.kw_defaults, strict=True))
    texts = {name: default and ast.unparse(default) for name, default in defaults.items()}
    if arguments.kwarg:
        texts["**"] = "{}"
    return positional, texts


def signature_holds(old, new):
    old_positional, old_defaults = parameters(old)
    new_positional, new_defaults = parameters(new)
    if new_positional[: len(old_positional)] != old_positional:
        return False
    for name, default in old_defaults.items():
        if name not in new_defaults or default not in (None, new_defaults[name]):
            return False
    return all(default is not None for name, default in new_defaults.items() if name not in old_defaults)


def broken_lines(released, current):
    current_by_subject = {subject(line): line for line in current}
    broken = [
        line
        for line in released
        if subject(line) not in current_by_subject or not still_holds(line, current_by_subject[subject(line)])
    ]
    # A new argument of a released tool must be optional.
    released_subjects = {subject(line) for line in released}
    released_tools = {line.split()[1] for line in released if line.startswith("tool ")}
    for line in current:
        if "(required)" in line and line.split()[1] in released_tools and subject(line) not in released_subjects:
            broken.append(line)
    return broken


def test_nothing_released_is_lost():
    released, _ = pinned_lines()
    assert broken_lines(released, list(current_lines())) == []


def test_released_fields_keep_their_positions():
    released, _ = pinned_lines()
    classes = [value for _, value in exported() if inspect.isclass(value)]
    for cls in filter(dataclasses.is_dataclass, [*classes, *RETURNED_CLASSES]):
        positional = [f"{cls.__name__}.{field.name}" for field in dataclasses.fields(cls) if not field.kw_only]
        pinned = [line for line in released if line in positional]
        assert positional[: len(pinned)] == pinned


def test_every_addition_is_pinned():
    _, added = pinned_lines()
    assert added_lines() == added, "if the change is meant, run: python -m tests.test_contract"


METHOD = "Client.f(self, url, *, limit=10)"
COMMAND = "daedra fetch url -s/--selector"
NUMBER = 'tool t n {"type": "integer", "minimum": 1, "maximum": 5}'
ENUM = 'tool t e {"type": "string", "enum": ["a", "b"]}'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (METHOD, "Client.f(self, url=None, *, page=1, limit=10)"),
        (COMMAND, "daedra fetch urls --render -s/--selector/--css"),
        (NUMBER, 'tool t n {"type": "integer", "minimum": 0, "maximum": 50}'),
        (ENUM, 'tool t e {"type": "string", "enum": ["a", "c", "b"]}'),
        ('tool t url (required) {"type": "string"}', 'tool t url {"type": "string"}'),
    ],
)
def test_an_addition_breaks_nothing(old, new):
    assert broken_lines([old], [new, "Page.site_name", 'tool other q (required) {"type": "string"}']) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Page.title", ["Page.name"]),
        ("errors.HttpError: http_error", ["errors.HttpError: network"]),
        (METHOD, ["Client.f(self, url)"]),
        (METHOD, ["Client.f(self, url, *, limit=20)"]),
        (METHOD, ["Client.f(self, url, *, limit)"]),
        (METHOD, ["Client.f(self, *, url, limit=10)"]),
        (METHOD, ["Client.f(self, url, *, page, limit=10)"]),
        (COMMAND, ["daedra fetch url --selector"]),
        (COMMAND, ["daedra fetch url file -s/--selector"]),
        (NUMBER, ['tool t n {"type": "integer", "minimum": 1, "maximum": 4}']),
        (NUMBER, ['tool t n {"type": "integer", "minimum": 2, "maximum": 5}']),
        (NUMBER, ['tool t n {"type": "string"}']),
        (NUMBER, [NUMBER.replace("n {", "n (required) {")]),
        (NUMBER, [NUMBER, 'tool t new (required) {"type": "string"}']),
        (ENUM, ['tool t e {"type": "string", "enum": ["a"]}']),
        ('tool t n {"type": "integer"}', [NUMBER]),
    ],
)
def test_a_loss_is_noticed(old, new):
    assert broken_lines([old], new)


if __name__ == "__main__":
    PINNED.write_text("\n".join([*pinned_lines()[0], MARKER, *added_lines()]) + "\n", encoding="utf-8")
