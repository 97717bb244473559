"""The elements that start and end blocks of text: paragraphs, headings, quotes, lists and definitions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from ... import markdown
from .code import signature
from .dom import HEADINGS, Node, names
from .inline import InlineRenderer
from .links import Resolver
from .lookahead import first_elements
from .writer import LINE, Style, Writer

_BLOCKS = names(
    """address article aside body caption center details dialog div fieldset figcaption figure footer form header hgroup
    html legend main nav noscript p search section tbody tfoot thead tr"""
)
_INTEGER = re.compile(r"\s*-?\d{1,9}\s*")


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


@dataclass
class _List:
    number: int | None = None
    step: int = 1


class BlockRenderer(InlineRenderer):
    def __init__(self, resolver: Resolver, include_images: bool) -> None:
        super().__init__(resolver, include_images)
        self._writer = Writer()
        self._lists = [_List()]
        self._by_tag |= {
            **dict.fromkeys(_BLOCKS, self._block),
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("dir", "menu", "ol", "ul"), self._list),
            **dict.fromkeys(("dd", "dl"), self._definition),
            "blockquote": self._quote,
            "br": self._line_break,
            "dt": self._term,
            "hr": self._rule,
            "li": self._item,
            "summary": self._summary,
        }

    def _claim_ids(self) -> None:
        self._writer.ids += self._ids
        self._ids.clear()

    def _line_break(self, node: Node) -> None:
        if self._level:
            self._space()
        elif self._line.gap == LINE:
            self._boundary()
        else:
            self._break_line()

    def _break_line(self) -> None:
        self._line.separate(LINE, Style("", url=self._style.url))

    def _boundary(self) -> None:
        """End the block that text has been going into."""
        if self._flat:
            self._break_line()
        elif self._line:
            if self._level:
                self._claim_ids()
                self._writer.block(markdown.heading(self._level, self._line.take()), is_target=True)
                self._level = 0
            else:
                self._writer.paragraph(self._line.take())
            if self._style.url:
                # A link around several blocks is written once.
                self._set_url(None)

    def _block(self, node: Node) -> None:
        if self._level and node.tag == "div":
            self._apart(node)
        else:
            self._end_text()
            self._descend(node, self._boundary)

    def _end_text(self) -> None:
        """A boundary at the start of an element, whose own id belongs to what follows."""
        if self._line:
            ids, self._ids = self._ids, []
            self._boundary()
            self._ids = ids

    def _heading(self, node: Node) -> None:
        self._end_text()
        self._descend(node, self._end_heading)
        if self._card and self._card[0] is node:
            self._set_url(self._card[1])
        if not self._flat:
            self._level = (
                int(node.tag[1]) if node.tag in HEADINGS else max(_integer(node.attrs.get("aria-level"), 2), 1)
            )

    def _end_heading(self) -> None:
        self._boundary()
        self._level = 0

    def _summary(self, node: Node) -> None:
        self._end_text()
        self._steps.append(self._boundary)
        if any(each.tag in HEADINGS for each in first_elements(node, 16)):
            self._descend(node)
        else:
            self._descend_in_style(node, "b")

    def _rule(self, node: Node) -> None:
        self._boundary()
        self._writer.wants_rule = not self._flat

    def _quote(self, node: Node) -> None:
        if self._flat:
            self._block(node)
            return
        self._end_text()
        self._writer.open_quote()
        self._descend(node, self._boundary, self._writer.close)

    def _list(self, node: Node) -> None:
        self._end_text()
        numbering = _List()
        if node.tag == "ol" and "reversed" in node.attrs:
            count = sum(isinstance(child, Node) and child.tag == "li" for child in node.children)
            numbering = _List(_integer(node.attrs.get("start"), count), -1)
        elif node.tag == "ol":
            numbering = _List(_integer(node.attrs.get("start"), 1))
        self._lists.append(numbering)
        self._steps += self._writer.end_list, self._lists.pop, self._boundary
        self._steps += reversed(_with_sublists_adopted(node.children))

    def _item(self, node: Node) -> None:
        self._end_text()
        numbering = self._lists[-1]
        number = numbering.number
        if number is not None:
            number = _integer(node.attrs.get("value"), number)
            numbering.number = number + numbering.step
        if self._flat:
            self._line.marker = markdown.list_marker(number)
            self._descend(node, self._boundary, partial(setattr, self._line, "marker", ""))
        else:
            self._writer.open_item(number)
            self._descend(node, self._boundary, self._writer.close)

    def _definition(self, node: Node) -> None:
        self._end_text()
        self._descend(node, self._boundary, self._writer.end_definition)

    def _term(self, node: Node) -> None:
        if self._flat or self._level or any(each.tag in HEADINGS for each in first_elements(node, 16)):
            self._block(node)
            return
        self._end_text()
        self._flat = True
        self._steps.append(self._end_term)
        if "sig" in node.attrs.get("class", "").split():
            self._line.add_text(signature(node), Style("", code=True))
            self._ids += [each.attrs["id"] for each in first_elements(node, 16) if "id" in each.attrs]
        else:
            self._descend_in_style(node, "b")

    def _end_term(self) -> None:
        self._flat = False
        if self._line:
            self._claim_ids()
            self._writer.term(self._line.take(part=True))


def _with_sublists_adopted(children: list[Node | str]) -> list[Node | str]:
    """Editors often put a sublist after its item rather than inside it. The page's own tree is left as it is."""
    adopted: list[Node | str] = []
    copy = None
    for child in children:
        last = adopted[-1] if adopted else ""
        if isinstance(child, Node) and child.tag in ("ol", "ul") and isinstance(last, Node) and last.tag == "li":
            if last is not copy:
                copy = adopted[-1] = Node("li", last.attrs, last.parent)
                copy.children += last.children
            copy.children.append(child)
        elif isinstance(child, Node) or not (child.isspace() and isinstance(last, Node) and last.tag == "li"):
            adopted.append(child)
    return adopted
