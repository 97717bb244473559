"""Every name in contract.txt exists."""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

import daedra
from daedra import backends, errors
from daedra.cli.parser import build_parser
from daedra.mcp.tools import TOOLS
from daedra.reading import sites


def read_contract():
    promised = {}
    for line in Path(__file__).with_name("contract.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            subject, names = line.split(":")
            promised.setdefault(subject, set()).update(names.split())
    return promised


PROMISED = read_contract()


def names_of(subject):
    match subject.split():
        case ["command", name]:
            return {flag for action in build_parser()[1][name]._actions for flag in action.option_strings}
        case ["tool", name]:
            return {argument for tool in TOOLS if tool.name == name for argument in tool.properties}
        case ["kind", kind]:
            return {name for name, value in vars(errors).items() if getattr(value, "kind", None) == kind}
    value = resolve_name(subject.removesuffix("()"))
    if subject.endswith("()"):
        return set(inspect.signature(value).parameters)
    if inspect.ismodule(value):
        return {name for name in value.__all__ if hasattr(value, name)}
    # A field without a default is only an annotation.
    return {*dir(value), *(name for cls in value.__mro__ for name in inspect.get_annotations(cls))}


@pytest.mark.parametrize("subject", PROMISED)
def test_no_promised_name_is_lost(subject):
    assert PROMISED[subject] - names_of(subject) == set()


@pytest.mark.parametrize("module", [daedra, backends, sites])
def test_nothing_is_exported_by_accident(module):
    assert set(module.__all__) == PROMISED[module.__name__]
