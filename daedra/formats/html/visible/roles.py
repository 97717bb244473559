"""Gives an element the tag of what a visitor sees in it, where a role or a style has overridden its own."""

from __future__ import annotations

import re
from itertools import pairwise

from ..render.code import is_copy_button
from ..tree.document import Document
from ..tree.lookahead import first_elements, short_text, siblings_beside
from ..tree.node import HEADINGS, Node, word_set
from .css import shown_as_blocks
from .hidden_text import show

_TABLE_ROLES = word_set("grid table treegrid")
_CELL_TAGS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_MAX_WRAPPERS = 8
# These hold a name, which a button in them opens, sorts by or selects.
_NAMING_TAGS = word_set("caption dt summary td th")
_BLOCK_STYLE = re.compile(r"(?<![\w-])display\s*:\s*block", re.IGNORECASE)
# A block inside one of these is a line of a label, and starts no paragraph.
_ONE_LINE = HEADINGS | word_set("a button code dt label math pre summary")
_MIN_PARAGRAPH_LENGTH = 60
_SENTENCE_END = tuple(".!?:")


def restore_tables(document: Document) -> None:
    """Elements with the roles of a table become one, without the wrappers that scroll or group its rows."""
    roles = {node: node.attrs.get("role", "") for node in document.having("role")}
    rows: dict[Node, list[Node]] = {}
    cells: dict[Node, list[Node]] = {}
    for node, role in roles.items():
        if role == "row" or role in _CELL_TAGS:
            wanted = _TABLE_ROLES if role == "row" else {"row"}
            holder = next((each for each in node.ancestors(_MAX_WRAPPERS) if roles.get(each) in wanted), None)
            if holder and holder.tag not in ("table", "tr"):
                (rows if role == "row" else cells).setdefault(holder, []).append(node)
    for table, members in rows.items():
        document.deadline.check()
        if any(row in cells for row in members):
            for row in [row for row in members if row in cells]:
                for cell in cells[row]:
                    spans = {name: cell.attrs.get(f"aria-{name}", "") for name in ("colspan", "rowspan")}
                    cell.tag, cell.attrs = _CELL_TAGS[roles[cell]], spans | cell.attrs
                _unwrap(row, "tr", cells[row])
            _unwrap(table, "table", [row for row in members if row in cells])


def _unwrap(holder: Node, tag: str, parts: list[Node]) -> None:
    """Make the parts children of their holder. What else the wrappers between them hold stays in its order."""
    wrappers: set[Node] = set()
    for part in parts:
        around = part.ancestors(_MAX_WRAPPERS)
        wrappers.update(around[: around.index(holder)] if holder in around else ())
    children: list[Node | str] = []
    pending = holder.children[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, Node) and item in wrappers:
            pending += item.children[::-1]
        else:
            children.append(item)
    holder.replace_content(tag, holder.attrs, children)


def restore_names(document: Document) -> None:
    """The text of a button that names a column, a row or a section is content, and must not be taken for a control."""
    buttons = document.all("button") + [node for node in document.having("role") if node.attrs.get("role") == "button"]
    for button in buttons:
        around = button.ancestors(4)
        holder = next((each for each in around if each.tag in _NAMING_TAGS), None)
        if holder and short_text(holder, 40) and not is_copy_button(button):
            for node in [*around[: around.index(holder)], *first_elements(button, 40)]:
                if node.tag in ("button", "div", "p") or node is button:
                    node.tag = "a" if "href" in node.attrs else "span"
                    node.children = [" ", *node.children, " "]
            button.attrs.pop("role", None)
        elif "aria-expanded" in button.attrs and around:
            _open_section(button, document)


def _open_section(button: Node, document: Document) -> None:
    """An accordion's button is the title of the section that follows it, which a visitor can open."""
    parent = button.parent or button
    is_heading = parent.tag in HEADINGS or parent.attrs.get("role") == "heading"
    header = parent if is_heading or not siblings_beside(button) else button
    section = document.by_id.get(button.attrs.get("aria-controls", ""))
    following = siblings_beside(header, before=False)
    if section is None and following and (is_heading or following[0].attrs.get("role") == "region"):
        section = following[0]
    if section not in following or section is None or "aria-haspopup" in button.attrs:
        return
    inside = first_elements(section, 12)
    is_menu = any(each.tag in ("a", "form", "input", "label", "nav") for each in inside)
    if is_heading or section.attrs.get("role") == "region" or not is_menu:
        show(section)
        if not is_heading and short_text(button, 40) and short_text(section) != "":
            button.tag = "summary"


def restore_paragraphs(document: Document) -> None:
    """A `span` that is laid out as a block is a paragraph."""
    styled = [node for node in document.having("style") if node.tag == "span"]
    spans = [node for node in styled if _BLOCK_STYLE.search(node.attrs.get("style", "")[:1000])]
    spans += [node for node in document.with_class("block") if node.tag == "span" and _has_block_class(node)]
    spans += shown_as_blocks(document, "span") + _touching_paragraphs(document)
    for node in spans:
        if node.tag == "span" and node.children and _ONE_LINE.isdisjoint([each.tag for each in node.ancestors(5)]):
            text = short_text(node)
            if text is None or len(text) >= _MIN_PARAGRAPH_LENGTH:
                node.tag = "p"
            elif not _is_among_words(node):
                node.tag = "div"


def _has_block_class(node: Node) -> bool:
    classes = node.classes()
    return not {"block", "d-block"}.isdisjoint(classes) and not any("inline" in name for name in classes)


def _is_among_words(node: Node) -> bool:
    return node.parent is not None and any(isinstance(each, str) and each.strip() for each in node.parent.children[:8])


def _touching_paragraphs(document: Document) -> list[Node]:
    """Whole sentences with no space between their elements would run together, unless a linked sheet parts them."""
    ended = {
        node
        for node in document.all("span")
        if node.children
        and isinstance(last := node.children[-1], str)
        and len(last) >= _MIN_PARAGRAPH_LENGTH
        and last.endswith(_SENTENCE_END)
    }
    found: list[Node] = []
    for parent in {node.parent for node in ended if node.parent and node.parent.tag != "p"}:
        for first, second in pairwise(parent.children):
            if isinstance(first, Node) and first in ended and isinstance(second, Node) and second.tag == "span":
                opening = second.children[0] if second.children else None
                if first.attrs.get("class") == second.attrs.get("class") and str(opening)[:1].isupper():
                    found += first, second
    return found
