"""Text that a visitor does not meet in the flow of a page: hover cards in code, and second copies of a value."""

from __future__ import annotations

import re
from functools import lru_cache

from ..currencies import CURRENCY_AFTER, CURRENCY_BEFORE
from ..tree.document import Document
from ..tree.lookahead import first_elements, short_text, siblings_beside
from ..tree.node import Node, word_set

_CARD_CLASS = re.compile(
    r"(?<![a-z])(?:pop-?up|popover|popper_+popper|tool-?tip|hover-?(?:box|card|content|info)|annottext|completion-list)",
    re.IGNORECASE,
)
_CARD_PART = re.compile("body|box|card|code|content|docs|info|list|popper$|popup-container|text", re.IGNORECASE)
# These name the word that has a card, and not the card.
_TRIGGER_CLASS = re.compile(r"has|with|trigger|target|anchor|wrap|parent|host", re.IGNORECASE)
# Doxygen and F# Formatting put their cards after the code, and Twoslash's wrappers are blocks that are shown inline.
_CARDS_AFTER_CODE = word_set("fsdocs-tip ttc")
_INLINE_WRAPPERS = word_set("twoslash-hover v-popper")
_MAX_DEPTH_IN_CODE = 10
_FOR_SCREEN_READERS = word_set(
    "a11y off-screen offscreen screen-reader screenreader show-for-sr sr-only visually-hidden visuallyhidden"
)
_AMOUNT = re.compile(rf"{CURRENCY_BEFORE}\s*\d|\d\s*{CURRENCY_AFTER}")
_MAX_NODES_IN_VALUE = 24


def remove_hover_cards(document: Document) -> None:
    """A card that explains a name in a listing would otherwise stand in the middle of the code."""
    for node in document.with_class(*_CARDS_AFTER_CODE):
        if not _CARDS_AFTER_CODE.isdisjoint(node.classes()):
            node.replace_content("wbr", {}, [])
    if not document.all("pre") and not document.all("code"):
        return
    marked = [node for node in document.having("role") if node.attrs.get("role") in ("dialog", "tooltip")]
    named = document.with_class("pop", "tip", "hover", "annottext", "completion")
    named = [node for node in named if _may_be_card(node.attrs.get("class", "")[:300]) and _is_card(node)]
    for node in list(filter(_is_in_code, marked + document.having("popover") + named)):
        node.replace_content("wbr", {}, [])
    for node in document.with_class(*_INLINE_WRAPPERS):
        if node.tag == "div" and _is_in_code(node):
            node.tag = "span"


@lru_cache(maxsize=4096)
def _may_be_card(classes: str) -> bool:
    return any(_CARD_CLASS.search(name) and not _TRIGGER_CLASS.search(name) for name in classes.split())


def _is_card(node: Node) -> bool:
    """A class such as `tooltip` is given to a card, to the word that has one, and to an element around both."""
    if any(_CARD_CLASS.search(name) and _CARD_PART.search(name) for name in node.classes()):
        return True
    if _holds_card(node):
        return False
    text = short_text(node)
    is_one_word = text is not None and len(text.split()) == 1
    says_more_in_attribute = any(name == "title" or name.startswith("data-") for name in node.attrs)
    is_alone = node.parent is None or len(node.parent.children) == 1
    return not (is_one_word and (says_more_in_attribute or is_alone or node.tag == "a"))


def _holds_card(node: Node) -> bool:
    inside = first_elements(node, 12)[1:]
    return any(each.attrs.get("role") == "tooltip" or _may_be_card(each.attrs.get("class", "")) for each in inside)


def _is_in_code(node: Node) -> bool:
    return node.tag != "pre" and any(each.tag in ("code", "pre") for each in node.ancestors(_MAX_DEPTH_IN_CODE))


def remove_second_copies(document: Document) -> None:
    """A value is often given twice: whole for screen readers, and in pieces for the eye. One copy stays."""
    for node in document.having("aria-hidden"):
        if node.attrs.get("aria-hidden") == "true" and node.tag != "svg" and (drawn := _value_of(node)):
            document.deadline.check()
            spoken = next((each for each in siblings_beside(node) if _says_as_much(each, drawn)), None)
            if spoken:
                # The spoken copy takes the place and the look of the other, such as a line through it.
                if any(each.tag in ("del", "s") for each in first_elements(node, 3)):
                    node.tag = "s"
                attrs = {name: value for name, value in node.attrs.items() if name != "aria-hidden"}
                if _is_for_screen_readers(spoken.attrs.get("class", "")) or node.tag == "s":
                    node.replace_content(node.tag, attrs, spoken.children)
                    spoken.replace_content("wbr", {}, [])
                else:
                    node.replace_content("wbr", {}, [])
    for node in document.with_class(*sorted(_FOR_SCREEN_READERS)):
        value = _letters_and_digits(_value_of(node))
        if value and any(_letters_and_digits(_value_of(each)) == value for each in siblings_beside(node)):
            node.replace_content("wbr", {}, [])


@lru_cache(maxsize=4096)
def _is_for_screen_readers(classes: str) -> bool:
    return any(part in classes.lower() for part in _FOR_SCREEN_READERS) and "not-sr-only" not in classes


def _value_of(node: Node) -> str:
    """Empty for a large element, and for a formula, whose copies the renderer knows."""
    if not node.children or node.tag in ("td", "th") or "katex" in node.attrs.get("class", ""):
        return ""
    return short_text(node, _MAX_NODES_IN_VALUE) or ""


def _says_as_much(other: Node, drawn: str) -> bool:
    key = _letters_and_digits(drawn)
    if not key or other.attrs.get("aria-hidden") == "true":
        return False
    spoken = _value_of(other)
    if _is_for_screen_readers(other.attrs.get("class", "")):
        # "12 dollars and 50 cents" says as much as "$12.50".
        is_number = key.isdigit() and key == re.sub(r"\D", "", spoken)
        return is_number or key in _letters_and_digits(spoken)
    if _AMOUNT.search(drawn) and _AMOUNT.search(spoken):
        return re.sub(r"\D", "", drawn) == re.sub(r"\D", "", spoken)
    return len(key) > 1 and key == _letters_and_digits(spoken)


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
