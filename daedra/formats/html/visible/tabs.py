"""Tabs: every panel is shown, and each gets the label of its tab."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ..tree.document import NEVER_TEXT, Document, squeeze
from ..tree.lookahead import first_elements, first_items, short_text, siblings_beside
from ..tree.node import HEADINGS, Node
from .hidden_text import show

# The parser gives attributes' names in lower case, so no page can set these two.
#: On a panel: its label. As an attribute, it is written exactly when the panel is part of the main text.
TAB_LABEL = "TAB_LABEL"
#: On the first panel of a set, or on an accordion's button: the labels whose panels are not in the HTML.
UNLOADED_TABS = "UNLOADED_TABS"
# How far above a row of tabs the element may be that also holds their panels.
_MAX_LEVELS = 5
_MAX_LABEL_LENGTH = 100
_MAX_LABEL_ITEMS = 60
_TAB_CLASS = re.compile(r"(?<![a-z])tab(?:s|bed)?(?![a-z])", re.IGNORECASE)
_PANEL_CLASS = re.compile(r"(?<![a-z])tabs?[-_]*(?:body|content|pane|panel)(?![a-z])", re.IGNORECASE)

_TabSet = list[tuple[Node, Node | None]]


def open_tabs(document: Document) -> None:
    panels = [node for node in document.having("role") if node.attrs.get("role") == "tabpanel"]
    for tab_set in [*_declared_sets(document, panels), *_radio_sets(document), *_linked_sets(document)]:
        document.deadline.check()
        _label(tab_set)
    # By now the sets that say more about themselves have their labels.
    for tab_set in list(_named_sets(document)):
        document.deadline.check()
        _label(tab_set)
    for panel in panels:
        show(panel)
    _label_by_attributes(document)
    _mark_unloaded_sections(document)


def _mark_unloaded_sections(document: Document) -> None:
    """Some accordions put a section's text into the page only when it is opened."""
    for control in document.having("aria-expanded"):
        heading = control.parent
        if control.attrs.get("aria-expanded") == "false" and heading and heading.tag in HEADINGS:
            # Radix names the section only while it is open, and Headless UI leaves out even the empty element.
            following = siblings_beside(heading, before=False)
            section = document.by_id.get(control.attrs.get("aria-controls", "")) or next(iter(following), None)
            is_empty = short_text(section) == "" if section else not siblings_beside(heading)
            if is_empty and "aria-haspopup" not in control.attrs and (label := _label_of(control)):
                control.attrs[UNLOADED_TABS] = label


def _label_by_attributes(document: Document) -> None:
    """Panels from which a script builds the row of tabs, and those that follow a radio button drawn as their tab."""
    for panel in document.having("data-title"):
        if panel.tag == "div" and _TAB_CLASS.search(panel.attrs.get("class", "")[:200]):
            label = squeeze(panel.attrs.get("data-title", ""))[:_MAX_LABEL_LENGTH]
            if label and panel.child_elements() and _label_of(panel) != label and not _starts_with(panel, label):
                panel.attrs.setdefault(TAB_LABEL, label)
    buttons = [node for node in document.all("input") if "aria-label" in node.attrs and "tab" in node.classes()]
    for holder in dict.fromkeys([button.parent for button in buttons]):
        for button, panel in pairwise(holder.child_elements() if holder else []):
            if button.tag == "input" and _is_named_panel(panel) and (label := _label_of(button)):
                panel.attrs.setdefault(TAB_LABEL, label)


def _label(tab_set: _TabSet) -> None:
    """Move each tab's text to its panel."""
    filled, unloaded = [], []
    for tab, panel in tab_set:
        label = _label_of(tab)
        # Some accordions have the roles of tabs. Their headings already stand above their panels.
        is_beside_panel = panel is not None and panel.parent is tab.parent
        is_heading = is_beside_panel and any(each.tag in HEADINGS for each in first_elements(tab, 4))
        if not label or is_heading or tab is panel:
            continue
        if panel and _has_content(panel):
            show(panel)
            filled.append(panel)
            # Some sets repeat the label as the panel's heading.
            if _label_of(panel) != label and not _starts_with(panel, label):
                panel.attrs[TAB_LABEL] = label
            tab.children = []
        elif tab.attrs.get("href", "#").startswith("#"):
            unloaded.append(label)
    if filled and unloaded:
        filled[0].attrs[UNLOADED_TABS] = ", ".join(unloaded)


def _label_of(tab: Node) -> str:
    """Empty for an element that holds more than a label."""
    items = first_items(tab, _MAX_LABEL_ITEMS)
    if len(items) == _MAX_LABEL_ITEMS:
        return ""
    label = squeeze(" ".join([item for item in items if isinstance(item, str)])) or squeeze(
        tab.attrs.get("aria-label", "")
    )
    return label if len(label) <= _MAX_LABEL_LENGTH else ""


def _starts_with(panel: Node, label: str) -> bool:
    opening = next((item for item in first_items(panel, 24) if isinstance(item, Node) and item.tag in HEADINGS), None)
    if opening and _label_of(opening) == label:
        return True
    first = next((child for child in panel.children if isinstance(child, Node) or child.strip()), None)
    return isinstance(first, Node) and first.tag not in ("div", "pre") and _label_of(first) == label


def _has_content(panel: Node) -> bool:
    return any(item.strip() if isinstance(item, str) else item.tag == "img" for item in panel.walk(NEVER_TEXT))


def _ancestors(node: Node) -> Iterator[Node]:
    """The nearest few. They end at a panel, so that tabs inside it stay apart from those around it."""
    for ancestor in node.ancestors(_MAX_LEVELS):
        yield ancestor
        if ancestor.attrs.get("role") == "tabpanel":
            return


def _declared_sets(document: Document, panels: list[Node]) -> Iterator[_TabSet]:
    """Tabs that are marked by ARIA roles, or by the attributes of Bootstrap."""
    tabs = [node for node in document.having("role") if node.attrs.get("role") == "tab"]
    for name in ("data-toggle", "data-bs-toggle"):
        tabs += [node for node in document.having(name) if node.attrs.get(name) in ("tab", "pill")]
    rows: defaultdict[Node | None, list[Node]] = defaultdict(list)
    for tab in dict.fromkeys(tabs):
        row = next((each for each in _ancestors(tab) if each.attrs.get("role") == "tablist" or each.tag == "ul"), None)
        rows[row or tab.parent].append(tab)
    by_label = {panel.attrs.get("aria-labelledby"): panel for panel in panels if panel.attrs.get("aria-labelledby")}
    # Each panel belongs to the nearest element that also holds a row of tabs.
    holders = {holder for row in rows if row for holder in _ancestors(row)}
    held: defaultdict[Node | None, list[Node]] = defaultdict(list)
    for panel in panels:
        held[next((each for each in _ancestors(panel) if each in holders), None)].append(panel)
    for row, members in rows.items():
        nearby = next((held[each] for each in _ancestors(row) if held.get(each)), []) if row else []
        stated = [by_label.get(tab.attrs.get("id")) or _controlled_by(tab, document) for tab in members]
        # Ids are often repeated from one set to the next, so position is trusted unless the ids stay within the set.
        if len(nearby) >= len(members) and not set(stated) <= set(nearby[: len(members)]):
            stated = list(nearby[: len(members)])
        elif len(nearby) == 1 and not any(stated):
            stated = [nearby[0] if tab.attrs.get("aria-selected") == "true" else None for tab in members]
        if set(stated) <= set(nearby[: len(members)]):
            # Another row may follow in the same element, with the panels after these.
            del nearby[: len(members)]
        yield list(zip(members, stated, strict=True))


def _controlled_by(tab: Node, document: Document) -> Node | None:
    references = (tab.attrs.get(name, "") for name in ("aria-controls", "data-bs-target", "data-target", "href"))
    return next(filter(None, (document.by_id.get(each.removeprefix("#")) for each in references)), None)


def _radio_sets(document: Document) -> Iterator[_TabSet]:
    """Tabs that work without scripts, as labels of radio buttons: MkDocs, sphinx-design and VitePress."""
    rows: defaultdict[Node, list[Node]] = defaultdict(list)
    for label in document.all("label"):
        if label.parent and _TAB_CLASS.search(label.parent.attrs.get("class", "")[:200]):
            button = document.by_id.get(label.attrs.get("for", ""))
            if button and button.attrs.get("type") == "radio":
                rows[label.parent].append(label)
    # An element holds one set, so only its first row is matched with what follows.
    holders: set[Node] = set()
    for row, labels in rows.items():
        panels = [child for child in row.child_elements() if child.tag in ("div", "section")]
        if not panels and row.parent and row.parent not in holders:
            # The labels have an element to themselves, and the panels are in the next one.
            holders.add(row.parent)
            siblings = row.parent.child_elements()
            following = siblings[siblings.index(row) + 1 :] if row in siblings else []
            panels = following[0].child_elements() if len(following) == 1 else following
        if len(panels) == len(labels):
            yield list(zip(labels, panels, strict=True))


def _linked_sets(document: Document) -> Iterator[_TabSet]:
    """A list of links to panels that stand side by side, as jQuery UI takes it."""
    for row in document.all("ul"):
        outer = row.parent.attrs if row.parent else {}
        names = f"{row.attrs.get('class', '')} {outer.get('class', '')} {outer.get('id', '')}"
        if "tab" not in names or not _TAB_CLASS.search(names[:400]):
            continue
        links = [node for node in first_elements(row, _MAX_LABEL_ITEMS) if node.tag == "a"]
        panels = [_controlled_by(link, document) for link in links]
        holders = {panel.parent if panel and panel.tag in ("div", "section") else None for panel in panels}
        if len(set(panels)) == len(links) > 1 and len(holders) == 1 and None not in holders:
            yield list(zip(links, panels, strict=True))


def _named_sets(document: Document) -> Iterator[_TabSet]:
    """Panels that only a class such as `tab-pane` marks, after an element that holds as many labels."""
    candidates = [node for name in ("data-tab", "hidden", "id", "style", "x-show") for node in document.having(name)]
    candidates += document.all("sl-tab-panel")
    for holder in dict.fromkeys([node.parent for node in candidates if _is_named_panel(node)]):
        children = holder.child_elements() if holder else []
        panels = list(filter(_is_named_panel, children))
        if holder is None or len(panels) < 2 or any(TAB_LABEL in each.attrs or "role" in each.attrs for each in panels):
            continue
        before = children[: children.index(panels[0])]
        if not before and holder.parent:
            before = [each for each in holder.parent.children[:_MAX_LABEL_ITEMS] if isinstance(each, Node)]
            before = before[: before.index(holder)] if holder in before else []
        tabs = [each for each in before if each.tag == "sl-tab"] or before[-1:]
        for _ in range(_MAX_LEVELS):
            if len(tabs) == 1:
                tabs = tabs[0].child_elements()
        # Alpine shows all kinds of things by `x-show`. They are tabs only if controls choose among them.
        are_tabs = "x-show" not in panels[0].attrs or all(_is_control(tab) for tab in tabs)
        if len(tabs) == len(panels) and are_tabs:
            yield list(zip(tabs, panels, strict=True))


def _is_control(node: Node) -> bool:
    return any("click" in name for each in first_elements(node, 4) for name in each.attrs)


def _is_named_panel(node: Node) -> bool:
    if node.tag == "sl-tab-panel" or (node.tag == "div" and "x-show" in node.attrs):
        return True
    classes = node.attrs.get("class", "")
    return ("tab" in classes or "Tab" in classes) and bool(_PANEL_CLASS.search(classes[:300]))
