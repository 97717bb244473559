"""Puts text where the browser or the page's scripts would put it, before the main text is chosen."""

from __future__ import annotations

import re
from collections import defaultdict

from ..render.formulas import formula_in, formula_in_tex_element
from ..tree.document import Document, squeeze
from ..tree.lookahead import short_text
from ..tree.node import HEADINGS, Node, word_set
from ..tree.parser import parse
from .form_fields import restore_read_only_values, unlabel_checklists

_STAND_IN_TAGS = HEADINGS | word_set("blockquote div li ol p ul")
# Chromium writes `shadowmode` when it saves a page as MHTML.
_SHADOW_ROOT_ATTRIBUTES = word_set("shadowmode shadowroot shadowrootmode")
_TEX_TAGS = ("d-math", "eq")
_PROTECTED_ADDRESS = re.compile(r"(?:[0-9a-fA-F]{2}){2,1000}")
# Plug-ins and libraries of tooltips each have an attribute of their own for the text.
_NOTE_ATTRIBUTE = re.compile(
    r"title|aria-(?:label|description)|data-.*(?:body|content|fn|html|message|note|popover|text|tip|title).*"
)
_NOTE_CLASS = re.compile(r"foot-?note|side-?note|end-?note|(?<![a-z])fn(?![a-z])", re.IGNORECASE)
_NOTE_MARK_TAGS = word_set("a abbr button cite i span sup")
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡]|)[\])]?")
_NOTE_CONTROL_LABEL = re.compile(
    r"(?:(?:jump|go|back|return|see|show|view|open)\b.{0,20})?(?:foot)?note\W*\d*\W*", re.I
)


def compose_shadow_trees(document: Document) -> None:
    """Replace each host's children by its declarative shadow tree, with the children in their slots."""
    # As in browsers, only a host's first such template counts.
    roots: dict[Node, Node] = {}
    for node in document.all("template"):
        if node.parent and not _SHADOW_ROOT_ATTRIBUTES.isdisjoint(node.attrs):
            roots.setdefault(node.parent, node)
    for host, template in roots.items():
        document.deadline.check()
        assigned: defaultdict[str, list[Node | str]] = defaultdict(list)
        for child in host.children:
            if child is not template:
                assigned[child.attrs.get("slot", "") if isinstance(child, Node) else ""].append(child)
        inside = template.walk(frozenset({"template"}))
        for slot in [item for item in inside if isinstance(item, Node) and item.tag == "slot"]:
            given = assigned.pop(slot.attrs.get("name", ""), [])
            is_filled = any(isinstance(child, Node) or child.strip() for child in given)
            slot.replace_content("span", {}, given if is_filled else slot.children)
        # Children without a slot are kept, since the component's script may add one.
        unassigned = [child for children in assigned.values() for child in children]
        host.replace_content(host.tag, host.attrs, [*template.children, *unassigned])


def restore_text(document: Document) -> None:
    unlabel_checklists(document)
    restore_read_only_values(document)
    for node in document.having("data-as"):
        # Mintlify writes a paragraph as `<span data-as="p">`.
        if node.attrs.get("data-as") in _STAND_IN_TAGS:
            node.tag = node.attrs["data-as"]
    for node in document.having("data-cfemail"):
        _restore_address(node)
    for node in document.having("data-mathml"):
        # MathJax 2 keeps the MathML of its drawing, whose text is scrambled, in this attribute.
        stated = parse(node.attrs.get("data-mathml", ""), document.deadline)
        if math := next((each for each in stated.elements() if each.tag == "math"), None):
            node.replace_content(node.tag, node.attrs, [math])
    for node in document.all("aside"):
        if "starlight-aside" in node.classes():
            _restore_note_box(node)
    for node in document.all("d-footnote"):
        node.replace_content("span", {"class": "sidenote"}, node.children)
    for node in [node for tag in ("mjx-container", "mml:math", "m:math", *_TEX_TAGS) for node in document.all(tag)]:
        # As one inline element with text, the formula stays with its sentence when the main text is chosen.
        document.deadline.check()
        formula = formula_in_tex_element(node) if node.tag in _TEX_TAGS else formula_in(node)
        if formula:
            display = "block" if formula.display else "inline"
            node.replace_content("math", {"alttext": formula.tex, "display": display}, [formula.tex])
    _restore_footnotes(document)


def _restore_footnotes(document: Document) -> None:
    notes: dict[Node, str] = {}
    for attribute in filter(_NOTE_ATTRIBUTE.fullmatch, document.attribute_names()):
        for node in document.having(attribute):
            if node.tag in _NOTE_MARK_TAGS and _holds_footnote(node, attribute, document):
                notes[node] = max(notes.get(node, ""), node.attrs[attribute], key=len)
    for node, markup in notes.items():
        if node.parent not in notes:
            node.replace_content("span", {"class": "sidenote"}, [parse(markup, document.deadline).text()])


def _restore_note_box(node: Node) -> None:
    """Starlight's notes are part of the text, though `aside` and `aria-hidden` on their titles say otherwise."""
    node.tag, node.attrs = "div", {"class": "admonition"}
    for title in node.child_elements()[:1]:
        if "starlight-aside__title" in title.classes():
            title.attrs = {"class": "admonition-title"}


def _restore_address(node: Node) -> None:
    """Cloudflare encodes whatever looks like an e-mail address, `package@1.2` too. The first byte is an XOR key."""
    encoded = node.attrs.get("data-cfemail", "")
    if _PROTECTED_ADDRESS.fullmatch(encoded):
        key, *data = bytes.fromhex(encoded)
        node.replace_content("bdi", {}, [bytes(byte ^ key for byte in data).decode(errors="replace")])
        if node.parent and "/cdn-cgi/l/email-protection" in node.parent.attrs.get("href", ""):
            del node.parent.attrs["href"]


def _holds_footnote(node: Node, attribute: str, document: Document) -> bool:
    """Whether this is a footnote's mark, and the note's text is nowhere but in this attribute."""
    parent = node.parent or node
    names = f"{attribute} {node.attrs.get('class', '')[:200]} {parent.attrs.get('class', '')[:200]}"
    is_raised = "sup" in (node.tag, parent.tag)
    if not is_raised and not ("note" in names or "fn" in names or "Note" in names):
        return False
    mark = short_text(node)
    is_marked = is_raised or attribute.startswith("data-note")
    if mark is None or not _NOTE_MARK.fullmatch(mark) or not (_NOTE_CLASS.search(names) or (is_marked and mark)):
        return False
    text = squeeze(node.attrs.get(attribute, ""))
    page, _, fragment = node.attrs.get("href", "").partition("#")
    leads_to_note = fragment in document.by_id or (page and not page.startswith("javascript:"))
    is_prose = " " in text and not text.startswith(("{", '["', "[{"))
    # A label for screen readers most often says what the mark is, as in "Reference 3".
    is_label = _NOTE_CONTROL_LABEL.fullmatch(text) or (attribute == "aria-label" and text.count(" ") < 4)
    return is_prose and not leads_to_note and not is_label
