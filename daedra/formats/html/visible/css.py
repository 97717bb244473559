"""The rules of a page's own style sheets that change what its text means, such as a line through it.

Google Docs and other editors state all formatting in this way. Only plain selectors outside `@media` are read.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..tree.document import Document
from ..tree.node import Node

# Sheets are often larger than the page, so they are searched for these texts and never parsed as a whole.
_SOUGHT = ("line-through", "lower-", "upper-", "align:su", "align: su", "space:pre", "space: pre")
_DECLARATION = re.compile(
    r"(?<![\w-])(?:(text-decoration)(?:-line)?\s*:[^;]*line-through|(vertical-align)\s*:\s*su(?:b|per)"
    r"|(white-space)\s*:\s*pre[\w-]*|(list-style)(?:-type)?\s*:[^;]*(?:lower|upper)-(?:alpha|latin|roman))"
)
_BLOCK_DECLARATION = re.compile(r"(?<![\w-])(display)\s*:\s*block")
_OTHER_DISPLAY = re.compile(r"display\s*:\s*inline")
_MAX_SMALL_SHEET_LENGTH = 20_000
_STEP = re.compile(r"(?:[a-z][a-z0-9]*)?(?:[.#][\w-]+)*")
_NAME = re.compile(r"[.#]?[\w-]+")
CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_MAX_RULES = 100
_MAX_BLOCK_RULES = 20
_MAX_RULE_LENGTH = 1000
_MAX_ANCESTORS = 12


class _Rule(NamedTuple):
    #: For the element and then for each ancestor that the selector asks for: its tag, `.classes` and `#id`.
    steps: list[list[str]]
    property: str
    declaration: str


def apply_meaningful_styles(document: Document, roots: list[Node]) -> None:
    """Copy such rules to the `style` of the elements in these subtrees. An element's own style wins."""
    css = "\n".join(document.style_sheets())
    rules: defaultdict[str, list[_Rule]] = defaultdict(list)
    # A rule whose selector has more names is more specific, so it is put first and wins.
    for rule in sorted(_rules(css), key=lambda rule: sum(map(len, rule.steps))):
        rules[rule.steps[0][-1]].insert(0, rule)
    is_contested: dict[tuple[str, str], bool] = {}
    for node in (node for root in roots for node in root.elements()) if rules else ():
        for name in _names(node) if node.attrs or node.tag in rules else ():
            for rule in rules.get(name, ()):
                document.deadline.check()
                style = node.attrs.get("style", "")
                if rule.property in style or not _matches(node, rule.steps):
                    continue
                if (name, rule.property) not in is_contested:
                    is_contested[name, rule.property] = _is_contested(css, name, rule.property)
                if not is_contested[name, rule.property]:
                    node.attrs["style"] = f"{rule.declaration};{style}"


def shown_as_blocks(document: Document, tag: str) -> list[Node]:
    """The elements with this tag that a small sheet lays out as blocks. A large one has too many such rules."""
    sheets = document.style_sheets()
    css = "\n".join(sheets) if sum(map(len, sheets)) <= _MAX_SMALL_SHEET_LENGTH else ""
    rules = _rules(css, (":block", ": block"), _BLOCK_DECLARATION)
    found = []
    for rule in islice(rules, _MAX_BLOCK_RULES):
        document.deadline.check()
        name = rule.steps[0][-1]
        named = document.all(tag) if name[0] != "." else document.with_class(name[1:].lower())
        matched = [node for node in named if node.tag == tag and _matches(node, rule.steps)]
        if matched and not _OTHER_DISPLAY.search(" ".join(_declarations_for(css, name))):
            found += matched
    return found


def _rules(css: str, sought: tuple[str, ...] = _SOUGHT, declaration: re.Pattern[str] = _DECLARATION) -> Iterator[_Rule]:
    depth = counted = 0
    for opening in sorted(set(_openings(css, sought)))[:_MAX_RULES]:
        depth += css.count("{", counted, opening) - css.count("}", counted, opening)
        counted = opening
        if depth:
            continue
        before = css[max(opening - _MAX_RULE_LENGTH, 0) : opening].rpartition("}")[2]
        selectors = CSS_COMMENT.sub("", before).rpartition(";")[2].split(",")
        for found in declaration.finditer(_declarations_at(css, opening)):
            name = found[found.lastindex or 0]
            for selector in selectors:
                steps = selector.replace(">", " ").split()[::-1]
                # A rule for all elements of a tag resets a browser's defaults, except in lists.
                is_wanted = (
                    name == "list-style" or (steps and not steps[0].isalnum()) or (name == "display" and steps[1:])
                )
                if is_wanted and steps and all(map(_STEP.fullmatch, steps)):
                    yield _Rule([_NAME.findall(step) for step in steps], name, found[0])


def _openings(css: str, sought: tuple[str, ...]) -> Iterator[int]:
    """Where the rules that may be of interest have their opening brace."""
    for text in sought:
        position = -1
        for _ in range(_MAX_RULES):
            position = css.find(text, position + 1)
            if position < 0:
                break
            opening = css.rfind("{", max(position - _MAX_RULE_LENGTH, 0), position)
            if opening >= 0:
                yield opening


def _declarations_at(css: str, position: int) -> str:
    return css[position : position + _MAX_RULE_LENGTH].partition("}")[0].partition("{")[2]


def _declarations_for(css: str, name: str) -> Iterator[str]:
    """Those of each rule whose selector ends in this class, id or tag."""
    return (_declarations_at(css, found.start()) for found in re.finditer(rf"{re.escape(name)}(?=\s*[,{{.\[])", css))


def _is_contested(css: str, name: str, css_property: str) -> bool:
    """Whether another rule for this class or id gives the property a value that is not read here, and so may win."""
    if name.isalnum():
        return False
    for declarations in _declarations_for(css, name):
        if css_property in declarations and not any(
            css_property in found.groups() for found in _DECLARATION.finditer(declarations)
        ):
            return True
    return False


def _names(node: Node) -> list[str]:
    """The most specific first."""
    return [f"#{node.attrs.get('id', '')}", *[f".{name}" for name in node.classes()], node.tag]


def _matches(node: Node, steps: list[list[str]]) -> bool:
    if not set(steps[0]).issubset(_names(node)):
        return False
    remaining = steps[1:]
    for ancestor in node.ancestors(_MAX_ANCESTORS):
        if remaining and set(remaining[0]).issubset(_names(ancestor)):
            remaining = remaining[1:]
    return not remaining
