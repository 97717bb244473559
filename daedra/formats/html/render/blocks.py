"""The elements that start and end blocks of text: paragraphs, headings, quotes, lists and definitions."""

from __future__ import annotations

from .... import markdown
from ..tree.lookahead import first_elements
from ..tree.node import HEADINGS, Node, word_set
from ..visible.form_fields import state_of_item
from .code import signature
from .icons import starts_with_cross
from .inline import InlineRenderer
from .links import LinkResolver
from .lists import Numbering, has_own_marker, integer, item_label, numbering_of, type_of
from .writer import LINE_BREAK, BlockWriter, Style

_BLOCKS = word_set(
    """address article aside body caption center details dialog div fieldset figcaption figure footer form header hgroup
    html legend main nav noscript p search section tbody tfoot thead tr"""
)


class BlockRenderer(InlineRenderer):
    def __init__(self, resolver: LinkResolver, include_images: bool) -> None:
        super().__init__(resolver, include_images)
        self._writer = BlockWriter()
        self._lists = [Numbering()]
        self._handlers |= {
            **dict.fromkeys(_BLOCKS, self._block),
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("dir", "menu", "ol", "ul"), self._list),
            "blockquote": self._quote,
            "br": self._line_break,
            "dd": self._definition,
            "dl": self._definition_list,
            "dt": self._term,
            "hr": self._rule,
            "li": self._item,
            "summary": self._summary,
        }

    def _attach_ids(self) -> None:
        """Give the pending ids to the next block that is written."""
        self._writer.ids += self._pending_ids
        self._pending_ids.clear()

    def _line_break(self, node: Node | None = None) -> None:
        if self._heading_level:
            self._space()
        elif self._buffer.gap == LINE_BREAK:
            self._end_block()
        else:
            self._break_line()

    def _add_lines(self, text: str) -> None:
        """Text whose newlines a style makes visible."""
        first, *others = text.split("\n")
        self._buffer.add_text(first, self._style)
        for line in others:
            self._line_break()
            self._buffer.add_text(line, self._style)

    def _break_line(self) -> None:
        self._buffer.separate(LINE_BREAK, Style("", url=self._style.url))

    def _end_block(self) -> None:
        """End the block that text has been going into."""
        if self._inline_only:
            self._break_line()
        elif self._buffer:
            if self._heading_level:
                self._attach_ids()
                self._writer.block(markdown.heading(self._heading_level, self._buffer.take()), is_target=True)
                self._heading_level = 0
            else:
                self._writer.paragraph(self._buffer.take())
            if self._style.url:
                # A link around several blocks is written once.
                self._set_url(None)

    def _block(self, node: Node) -> None:
        if self._heading_level and node.tag == "div":
            self._spaced(node)
        else:
            self._end_previous_block()
            self._descend(node, self._end_block)

    def _end_previous_block(self) -> None:
        """End the block before an element. The element's own id stays pending, since it belongs to what follows."""
        if self._buffer:
            ids, self._pending_ids = self._pending_ids, []
            self._end_block()
            self._pending_ids = ids

    def _heading(self, node: Node) -> None:
        self._end_previous_block()
        self._descend(node, self._end_heading)
        if self._card and self._card.heading is node:
            self._set_url(self._card.url)
        if not self._inline_only:
            self._heading_level = (
                int(node.tag[1]) if node.tag in HEADINGS else max(integer(node.attrs.get("aria-level"), 2), 1)
            )

    def _end_heading(self) -> None:
        self._end_block()
        self._heading_level = 0

    def _summary(self, node: Node) -> None:
        self._end_previous_block()
        self._steps.append(self._end_block)
        if any(each.tag in HEADINGS for each in first_elements(node, 16)):
            self._descend(node)
        else:
            self._descend_in_style(node, "b")

    def _write_label(self, label: str) -> None:
        """A line in bold that names the block after it."""
        self._end_previous_block()
        self._buffer.add_text(label, Style("", bold=True))
        self._end_block()

    def _rule(self, node: Node) -> None:
        self._end_block()
        self._writer.wants_rule = not self._inline_only

    def _quote(self, node: Node) -> None:
        if self._inline_only:
            self._block(node)
            return
        self._end_previous_block()
        self._writer.open_quote()
        self._descend(node, self._end_block, self._writer.close)

    def _list(self, node: Node) -> None:
        self._end_previous_block()
        self._lists.append(numbering_of(node))
        self._steps += self._writer.end_list, self._lists.pop, self._end_block
        self._steps += reversed(_with_sublists_nested(node.children))

    def _item(self, node: Node) -> None:
        self._end_previous_block()
        numbering = self._lists[-1]
        number = numbering.number
        if number is not None:
            number = integer(node.attrs.get("value"), number)
            numbering.number = number + numbering.step
        if number is not None and has_own_marker(node):
            number = None
        label = ""
        if number is not None and (kind := (node.attrs and type_of(node)) or numbering.type):
            label, number = f"{item_label(number, kind)}. ", None
        self._open_items += 1
        if self._inline_only:
            self._buffer.marker = label or markdown.list_marker(number)
            self._descend(node, self._end_block, self._end_item)
        else:
            self._writer.open_item(number)
            self._buffer.marker += label
            self._descend(node, self._end_block, self._writer.close, self._end_item)
        is_ticked = state_of_item(node)
        if is_ticked is not None:
            self._tick(is_ticked)
        elif starts_with_cross(node):
            self._buffer.marker += "✗ "

    def _end_item(self) -> None:
        self._open_items -= 1
        self._buffer.marker = ""

    def _definition_list(self, node: Node) -> None:
        self._end_previous_block()
        self._descend(node, self._end_block, self._writer.end_definition_list)

    def _definition(self, node: Node) -> None:
        self._end_previous_block()
        self._writer.start_definition()
        self._descend(node, self._end_block, self._writer.end_definition)

    def _term(self, node: Node) -> None:
        if self._inline_only or self._heading_level or any(each.tag in HEADINGS for each in first_elements(node, 16)):
            self._block(node)
            return
        self._end_previous_block()
        self._inline_only = True
        self._steps.append(self._end_term)
        if "sig" in node.attrs.get("class", "").split():
            self._buffer.add_text(signature(node), Style("", code=True))
            self._pending_ids += [each.attrs["id"] for each in first_elements(node, 16) if "id" in each.attrs]
        else:
            self._descend_in_style(node, "b")

    def _end_term(self) -> None:
        self._inline_only = False
        if self._buffer:
            self._attach_ids()
            self._writer.term(self._buffer.take(part=True))


def _with_sublists_nested(children: list[Node | str]) -> list[Node | str]:
    """Editors often put a sublist after its item rather than inside it. The page's own tree is left as it is."""
    nested: list[Node | str] = []
    copy = None
    for child in children:
        last = nested[-1] if nested else ""
        if isinstance(child, Node) and child.tag in ("ol", "ul") and isinstance(last, Node) and last.tag == "li":
            if last is not copy:
                copy = nested[-1] = Node("li", last.attrs, last.parent)
                copy.children += last.children
            copy.children.append(child)
        elif isinstance(child, Node) or not (child.isspace() and isinstance(last, Node) and last.tag == "li"):
            nested.append(child)
    return nested
