"""HTML elements to Markdown, in one pass and without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ....models.positions import Positions
from ....runtime.deadline import Deadline
from ..tree.lookahead import short_text
from ..tree.node import Node
from ..visible.drawn_text import FILE_LISTING
from ..visible.tabs import TAB_LABEL, UNLOADED_TABS
from . import class_names
from .code import is_copy_button, is_listing_of_lines, is_plain_listing
from .formulas import TEX_ATTRIBUTES, formula_in, formula_in_attribute, formula_in_tex_element, source_in
from .links import LinkResolver
from .note_boxes import NOTE_BOX
from .structures import StructureRenderer
from .writer import NO_GAP, visible_text

# The parser gives attributes' names in lower case, so no page can set this.
_BADGE = "BADGE"
_OWN_MARKS = frozenset({_BADGE, FILE_LISTING, NOTE_BOX, TAB_LABEL, UNLOADED_TABS})
_RARE_ATTRIBUTES = _OWN_MARKS | {"aria-checked", "aria-hidden", "data-lang", "data-slot", "style", *TEX_ATTRIBUTES}
_STEPS_PER_DEADLINE_CHECK = 64


class Rendering(NamedTuple):
    markdown: str
    #: The web addresses that the Markdown links to, each once.
    links: tuple[str, ...]
    positions: Positions
    #: For each set of tabs in the text, the labels of those whose panels the HTML does not hold.
    unloaded_tabs: tuple[str, ...]


def render(
    nodes: Iterable[Node], *, base_url: str | None, include_images: bool = False, deadline: Deadline
) -> Rendering:
    """Everything in these subtrees that can be text, each subtree starting a block."""
    return _Renderer(LinkResolver(base_url), include_images, deadline).render(_with_tables(nodes))


def _table_of(node: Node) -> Node | None:
    section = node.parent if node.tag == "tr" else node
    return section.parent if section and section.tag in ("tbody", "tfoot", "thead") else None


def _with_tables(nodes: Iterable[Node]) -> list[Node]:
    """Put selected rows of one table into a table of their own."""
    roots: list[Node] = []
    for table, group in groupby(nodes, _table_of):
        if table is None:
            roots += group
        else:
            roots.append(Node("table"))
            roots[-1].children += list(group)
    return roots


class _Renderer(StructureRenderer):
    """Runs the scheduled steps, and lets an element's attributes override its tag."""

    def __init__(self, resolver: LinkResolver, include_images: bool, deadline: Deadline) -> None:
        super().__init__(resolver, include_images)
        self._deadline = deadline
        self._unloaded_tabs: list[str] = []
        self._kind_handlers: dict[str, Callable[[Node], bool]] = {
            "badge": self._badge,
            "box": self._box,
            "code_block": partial(self._always, self._code_block),
            "code_in_lines": lambda node: is_listing_of_lines(node) and self._always(self._code_block, node),
            "code_without_pre": self._code_without_pre,
            "copy_button": is_copy_button,
            "formula": lambda node: self._formula(formula_in(node)),
            "sort_key": lambda node: node.tag == "span",
            "icon_or_control": self._icon_or_control,
            "inline_note": self._inline_note,
            "item_label": self._item_label,
            "lines": self._keep_lines,
            "listing": lambda node: node.tag == "div" and self._always(self._code_block, node),
            "lowered": partial(self._shift, "sub"),
            "narrow_screens": class_names.is_copy_for_narrow_screens,
            "raised": partial(self._shift, "sup"),
            "tex_element": lambda node: self._formula(formula_in_tex_element(node)),
            "tick_box": self._tick_box,
            "mathjax_output": self._mathjax_output,
            "note_box": self._note_box,
            "spaced": self._set_apart,
            "spaced_row": self._spaced_row,
            "struck": self._strike,
            "tex_source": lambda node: self._formula(source_in(node)),
            "title": partial(self._always, self._summary),
        }

    def render(self, roots: list[Node]) -> Rendering:
        steps, handlers, inline = self._steps, self._handlers, self._inline
        for root in reversed(roots):
            steps += self._end_block, root
        countdown = 0
        while steps:
            step = steps.pop()
            if isinstance(step, str):
                if self._keeps_lines and "\n" in step:
                    self._add_lines(step)
                elif self._buffer.add_text(step, self._style) and self._pending_ids:
                    self._attach_ids()
            elif not isinstance(step, Node):
                step()
            elif not (step.attrs and self._enter_by_attributes(step)):
                handlers.get(step.tag, inline)(step)
            countdown -= 1
            if countdown < 0:
                self._deadline.check()
                countdown = _STEPS_PER_DEADLINE_CHECK
        # The handlers refer to this renderer, and would keep it and its text until the next garbage collection.
        handlers.clear()
        self._kind_handlers.clear()
        links = tuple(url for url in self._links if url.lower().startswith(("http://", "https://")))
        return Rendering(self._writer.markdown(), links, self._writer.positions(), tuple(self._unloaded_tabs))

    def _enter_by_attributes(self, node: Node) -> bool:
        """Note the element's id, and render it if its class or role overrides its tag. True if that was done."""
        attrs = node.attrs
        if len(attrs) == 1 and "class" in attrs and not class_names.kinds_of_classes(attrs["class"][:300]):
            return False
        if attrs.get("id"):
            self._pending_ids.append(attrs["id"])
        if node.tag == "div" and attrs.get("role") == "heading":
            self._heading(node)
            return True
        if "role" in attrs and self._enter_by_inline_role(node):
            return True
        if not _RARE_ATTRIBUTES.isdisjoint(attrs) and self._enter_by_rare_attributes(node):
            return True
        found = class_names.kinds_of_classes(attrs.get("class", "")[:300])
        return bool(found) and any(self._kind_handlers[kind](node) for kind in found)

    def _enter_by_inline_role(self, node: Node) -> bool:
        role, label = node.attrs["role"], node.attrs.get("aria-label", "")
        if role == "img" and node.tag != "img" and any(map(str.isdigit, label)) and short_text(node, 32) == "":
            # A figure that is only drawn, such as a rating in stars.
            return self._picture_as_word(visible_text(label))
        return role == "tooltip" and self._inline_note(node)

    def _enter_by_rare_attributes(self, node: Node) -> bool:
        attrs = node.attrs
        if _BADGE in attrs or attrs.get("data-slot") == "badge":
            self._badge(node)
        if FILE_LISTING in attrs:
            # As a block of code, it would lose its links.
            self._keep_lines(node)
            self._block(node)
            return True
        if TAB_LABEL in attrs:
            self._write_label(attrs[TAB_LABEL])
        if NOTE_BOX in attrs:
            return self._note_box(node)
        if UNLOADED_TABS in attrs:
            self._unloaded_tabs.append(attrs[UNLOADED_TABS])
        if "aria-checked" in attrs and attrs.get("role") == "checkbox" and (self._open_items or self._inline_only):
            self._tick(attrs["aria-checked"] == "true")
        if attrs.get("aria-hidden") == "true" and class_names.is_icon_name(node):
            return self._icon_or_control(node)
        if "data-lang" in attrs and self._code_without_pre(node):
            return True
        if node.tag != "math" and not attrs.keys().isdisjoint(TEX_ATTRIBUTES):
            return self._formula(formula_in_attribute(node))
        found = class_names.kinds_of_style(attrs.get("style", "")[:1000])
        return bool(found) and any(self._kind_handlers[kind](node) for kind in found)

    # Each of these takes an element of one kind, and returns False if it is still to be rendered by its tag.

    def _always(self, handler: Callable[[Node], None], node: Node) -> bool:
        handler(node)
        return True

    def _icon_or_control(self, node: Node) -> bool:
        self._mark_element_edge()
        return node.tag in ("i", "label", "span") or "-" in node.tag

    def _tick_box(self, node: Node) -> bool:
        if self._open_items or self._inline_only:
            self._tick(not {"checkbox-on", "fa-check-square-o"}.isdisjoint(node.classes()))
        return False

    def _item_label(self, node: Node) -> bool:
        """LaTeXML writes an item's label as text, before the item's first block."""
        label = short_text(node)
        if label and label != "•":
            self._buffer.marker = f"{label} "
        return label is not None

    def _shift(self, script: str, node: Node) -> bool:
        if node.tag == "span" and short_text(node):
            self._steps.append(partial(self._restore_style, self._style))
            self._style = self._style._replace(script=script)
        return False

    def _set_apart(self, node: Node) -> bool:
        self._space()
        self._steps.append(self._space)
        # A box that is spelled out for screen readers repeats the mark of its check box.
        return self._buffer.marker.endswith("] ") and short_text(node, 4) == "▢"

    def _badge(self, node: Node) -> bool:
        self._mark_badge_edge()
        self._steps.append(self._mark_badge_edge)
        return False

    def _spaced_row(self, node: Node) -> bool:
        """A flex box with a gap sets each of its children apart."""
        for child in node.children:
            if isinstance(child, Node):
                child.attrs[_BADGE] = ""
        return False

    def _strike(self, node: Node) -> bool:
        self._steps.append(partial(self._restore_style, self._style))
        self._style = self._style._replace(strike=True)
        return False

    def _keep_lines(self, node: Node) -> bool:
        self._steps.append(partial(setattr, self, "_keeps_lines", self._keeps_lines))
        self._keeps_lines = True
        return False

    def _box(self, node: Node) -> bool:
        return (node.tag == "details" or class_names.opens_with_note_heading(node)) and self._note_box(node)

    def _note_box(self, node: Node) -> bool:
        """As a quote, a note has a visible end, and its heading does not end the section that it is in."""
        if node.tag not in ("aside", "details", "div", "section"):
            return False
        self._steps.append(partial(setattr, self._buffer, "marker", ""))
        self._quote(node)
        self._buffer.marker = class_names.unstated_severity(node)
        return True

    def _inline_note(self, node: Node) -> bool:
        """A note that stands in the middle of a sentence is set off by brackets."""
        content = class_names.note_content(node) if node.tag in ("small", "span") and self._buffer else []
        if content:
            self._steps += "]", self._close_gap, *reversed(content), " [Note: "
        return bool(content)

    def _close_gap(self) -> None:
        self._buffer.gap = NO_GAP

    def _code_without_pre(self, node: Node) -> bool:
        is_code = is_plain_listing(node)
        if is_code:
            self._code_block(node)
        return is_code

    def _mathjax_output(self, node: Node) -> bool:
        return self._is_beside_tex(node) or self._formula(formula_in(node))
