"""What the fields of a form show, and whether the items of a checklist are ticked."""

from __future__ import annotations

import re

from ..currencies import CURRENCY_AFTER, CURRENCY_SIGNS
from ..tree.document import Document, squeeze
from ..tree.lookahead import short_text, siblings_beside
from ..tree.node import HEADINGS, Node, word_set
from .hidden_text import is_hidden

#: The attribute of a list that was a drop-down list of variants and their prices.
VARIANTS = "data-daedra-variants"
_TYPES_THAT_SHOW_TEXT = word_set("date datetime-local email month number tel text time url week")
_SWITCH_CLASS = re.compile("collaps|fold|menu|nav|toctree|toggle")
_CHECKLIST_CLASS = re.compile("task-?list|to-?do|check-?list", re.IGNORECASE)
# Two decimals that no unit follows, so that a list of lengths or of versions is not taken for one of prices.
_AMOUNT = re.compile(
    rf"(?<![\w.,])(?:\d[\d,.]*[.,]\d\d(?= ?(?:{CURRENCY_AFTER}|\)|$))|(?<=[{CURRENCY_SIGNS}])\d[\d,.]*)"
)
_NOT_A_VARIANT = re.compile(r"\b(?:under|over|up to|from|above|below|less|more|min|max|version|v)\b", re.IGNORECASE)
_MAX_VARIANTS = 50
_STATES = {"true": True, "checked": True, "false": False, "unchecked": False}


def value_of(field: Node) -> str:
    """The text that a `select`, `input`, `progress` or `meter` shows when the page has loaded."""
    attrs = field.attrs
    if is_hidden(field) or attrs.get("aria-hidden") == "true":
        return ""
    if field.tag == "select":
        return _chosen_options(field)
    value = squeeze(attrs.get("value", ""))
    if field.tag == "input":
        return value if attrs.get("type", "text").lower() in _TYPES_THAT_SHOW_TEXT else ""
    return value and f"{value} of {attrs.get('max', '1')}"


def _chosen_options(select: Node) -> str:
    options = [node for node in select.elements() if node.tag == "option"]
    chosen = [option for option in options if "selected" in option.attrs]
    if "multiple" not in select.attrs:
        chosen = chosen[-1:] or options[:1]
    # An option without a value is a prompt, such as "Choose one".
    chosen = [option for option in chosen if option.attrs.get("value") != "" and "disabled" not in option.attrs]
    return ", ".join([squeeze(option.attrs.get("label") or option.text()) for option in chosen])


def holds_listing(textarea: Node) -> bool:
    """Whether its text is there to be copied or run. Others hold a prompt, or a template that a class hides."""
    attrs = textarea.attrs
    if is_hidden(textarea):
        return False
    has_size = "rows" in attrs or "cols" in attrs
    return "readonly" in attrs or "disabled" in attrs or (has_size and "\n" in textarea.text().strip())


def tick_mark(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def shows_a_choice(box: Node) -> bool:
    """Whether a checkbox or a radio button says something, and is not the switch of a menu or of tabs."""
    if "disabled" in box.attrs:
        return True
    if _SWITCH_CLASS.search(box.attrs.get("class", "")[:200]) or box.parent is None:
        return False
    is_radio = box.attrs.get("type") == "radio"
    if box.parent.tag == "td":
        return True
    if box.parent.tag == "label" and short_text(box.parent):
        return not is_radio or "checked" in box.attrs
    return not is_radio and any(each.tag in ("li", "td") for each in box.ancestors(3))


def state_of_item(item: Node) -> bool | None:
    """Whether an item is ticked, in the checklists that editors draw without a checkbox. None in other lists."""
    attrs, outer = item.attrs, item.parent.attrs if item.parent else {}
    if "data-inline-task-id" in attrs:
        return "checked" in item.classes()
    stated = attrs.get("data-list") or attrs.get("data-checked") or attrs.get("aria-checked")
    return _STATES.get(stated or outer.get("data-checked", ""))


def restore_read_only_values(document: Document) -> None:
    """A command or an address that is offered for copying becomes text, so that it can be chosen as main text."""
    for field in document.all("input"):
        if "readonly" in field.attrs and (value := value_of(field)):
            field.replace_content("code", {}, [value])


def unlabel_checklists(document: Document) -> None:
    """As a `label`, an item of a checklist would be taken for a part of a form when the main text is chosen."""
    rows: dict[Node, Node] = {}
    for label in document.all("label"):
        item = label.parent
        if item and item.tag == "li" and item.parent and _CHECKLIST_CLASS.search(item.parent.attrs.get("class", "")):
            label.tag = "span"
        elif item and item.tag == "div" and _is_paragraph_with_box(label):
            rows[item] = label
    for holder in {row.parent for row in rows if row.parent}:
        members = [child for child in holder.child_elements() if child.tag not in HEADINGS]
        if len(members) > 1 and all(row in rows for row in members):
            holder.tag = "ul"
            for row in members:
                row.tag = "li"
                for node in (rows[row], *rows[row].child_elements()):
                    node.tag = "span" if node.tag in ("label", "p") else node.tag


def _is_paragraph_with_box(label: Node) -> bool:
    """A form's label is a few words. One with a paragraph is text that can be ticked off."""
    has_paragraph = any(child.tag == "p" for child in label.child_elements())
    return has_paragraph and any(each.attrs.get("type") == "checkbox" for each in siblings_beside(label))


def list_priced_options(document: Document) -> None:
    """Write out a drop-down list whose options have different prices, since the page gives them nowhere else."""
    for select in document.all("select"):
        if is_hidden(select):
            continue
        options = [squeeze(node.text()) for node in select.elements() if node.tag == "option"]
        priced = [option for option in options if len(_AMOUNT.findall(option)) == 1]
        amounts = {amount for option in priced for amount in _AMOUNT.findall(option)}
        has_names = all(any(map(str.isalpha, option)) and not _NOT_A_VARIANT.search(option) for option in priced)
        if len(amounts) > 1 and has_names and len(options) - 1 <= len(priced) <= _MAX_VARIANTS:
            items = [Node("li") for _ in priced]
            for item, option in zip(items, priced, strict=True):
                item.children.append(option)
            select.replace_content("ul", {VARIANTS: ""}, [*items])
            if select.parent and select.parent.tag == "label":
                select.parent.tag = "div"
