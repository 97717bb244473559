"""What programs rely on. A release may add to contract.txt; it never removes or changes a line.

After adding, rewrite the file with: python -m tests.test_contract
"""

import dataclasses
import inspect
import json
from pathlib import Path

import daedra
from daedra import backends, errors
from daedra.cli.parser import build_parser
from daedra.crawling.crawler import Crawler
from daedra.crawling.results import CrawledPage, FailedPage
from daedra.mcp.tools import TOOLS
from daedra.models.results import BackendReport

PINNED = Path(__file__).with_name("contract.txt")


def members(cls):
    if dataclasses.is_dataclass(cls):
        yield from (f"{cls.__name__}.{field.name}" for field in dataclasses.fields(cls))
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and (name[0] != "_" or (name == "__init__" and cls is daedra.Client)):
            signature = inspect.signature(method)
            plain = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
            yield f"{cls.__name__}.{name}{signature.replace(parameters=plain, return_annotation=signature.empty)}"


def surface():
    for module in (daedra, backends):
        for name in module.__all__:
            yield f"{module.__name__}.{name}"
            if inspect.isclass(value := getattr(module, name)):
                yield from members(value)
    for cls in (BackendReport, CrawledPage, FailedPage, Crawler):
        yield from members(cls)
    for name, cls in vars(errors).items():
        if inspect.isclass(cls) and issubclass(cls, errors.DaedraError):
            yield f"errors.{name}: {cls.kind}"
    for command, parser in build_parser()[1].items():
        yield f"daedra {command} " + " ".join(
            "/".join(action.option_strings) or action.dest for action in parser._actions
        )
    for tool in TOOLS:
        for name, schema in tool.properties.items():
            shape = {key: value for key, value in schema.items() if key != "description"}
            yield f"tool {tool.name} {name}{' (required)' * (name in tool.required)} {json.dumps(shape)}"


def test_the_public_surface_is_the_pinned_one():
    assert list(surface()) == PINNED.read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    PINNED.write_text("\n".join(surface()) + "\n", encoding="utf-8")
