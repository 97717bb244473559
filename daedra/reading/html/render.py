"""HTML elements to Markdown, in one pass and without recursion."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from ...deadline import Deadline
from .. import markdown
from .code import code_language, code_text, is_code_block, is_copy_button, is_numbered_listing, signature
from .dom import HEADINGS, Node, names
from .formulas import Formula, formula_in, is_tex_script, source_in
from .glance import first_elements
from .inline import InlineRenderer, Step
from .links import Resolver
from .tables import Table, holds_data, icon_label, read_table, table_blocks
from .writer import LINE, PLAIN, Style, Writer

_BLOCKS = names(
    """address article aside body caption center details dialog div fieldset figcaption figure footer form header hgroup
    html legend main nav noscript p search section tbody tfoot thead tr"""
)
_CLASS_KINDS = {
    **dict.fromkeys(names("arithmatex latex math math-container tex"), "source"),
    **dict.fromkeys(names("katex katex-display mwe-math-element"), "formula"),
    **dict.fromkeys(names("mwe-math-fallback-image-display mwe-math-fallback-image-inline"), "formula"),
    **dict.fromkeys(names("MathJax MathJax_CHTML MathJax_Display MathJax_Preview MathJax_SVG"), "typeset"),
    **dict.fromkeys(names("MathJax_SVG_Display MJXc-display"), "typeset"),
    **dict.fromkeys(names("CodeMirror-code cm-content"), "listing"),
    **dict.fromkeys(names("clipboard copy copy-btn copy-button copy-code copy-code-button copybutton"), "copy"),
    **dict.fromkeys(names("material-icons material-icons-outlined material-symbols-outlined"), "furniture"),
    **dict.fromkeys(names("material-symbols-rounded mw-cite-backlink mw-editsection"), "furniture"),
    **dict.fromkeys(names("block d-block sr-only screen-reader-text visually-hidden"), "apart"),
    **dict.fromkeys(names("admonition-title markdown-alert-title rubric"), "title"),
}
_INTEGER = re.compile(r"\s*-?\d{1,9}\s*")
_CHECK_EVERY = 512


class Rendering(NamedTuple):
    markdown: str
    #: The web addresses that the Markdown links to, each once.
    links: tuple[str, ...]
    #: For each id on or just before a heading or a defined term, where that block starts in the Markdown.
    targets: Mapping[str, int]


def render(
    nodes: Iterable[Node], *, base_url: str | None, include_images: bool = False, deadline: Deadline
) -> Rendering:
    """Everything in these subtrees that can be text, each subtree starting a block."""
    return _Renderer(Resolver(base_url), include_images, deadline).render(_with_tables(nodes))


def _table_of(node: Node) -> Node | None:
    section = node.parent if node.tag == "tr" else node
    return section.parent if section and section.tag in ("tbody", "tfoot", "thead") else None


def _with_tables(nodes: Iterable[Node]) -> list[Node]:
    """Rows that were picked out of a table still make one."""
    roots: list[Node] = []
    for table, group in groupby(nodes, _table_of):
        if table is None:
            roots += group
        else:
            roots.append(Node("table"))
            roots[-1].children += list(group)
    return roots


@lru_cache(maxsize=4096)
def _kind(classes: str) -> str:
    return next((_CLASS_KINDS[name] for name in classes.split() if name in _CLASS_KINDS), "")


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


@dataclass
class _List:
    number: int | None = None
    step: int = 1


class _Renderer(InlineRenderer):
    """Adds the elements that start and end blocks."""

    def __init__(self, resolver: Resolver, include_images: bool, deadline: Deadline) -> None:
        super().__init__(resolver, include_images)
        self._deadline = deadline
        self._writer = Writer()
        self._lists = [_List()]
        self._has_tex_scripts: dict[Node | None, bool] = {}
        self._by_tag |= {
            **dict.fromkeys(_BLOCKS, self._block),
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("dir", "menu", "ol", "ul"), self._list),
            **dict.fromkeys(("listing", "pre", "xmp"), self._listing),
            **dict.fromkeys(("dd", "dl"), self._definition),
            **dict.fromkeys(("td", "th"), self._loose_cell),
            **dict.fromkeys(("math", "mjx-container"), self._formula_or_text),
            "blockquote": self._quote,
            "br": self._line_break,
            "code": self._code,
            "dt": self._term,
            "hr": self._rule,
            "li": self._item,
            "script": self._script,
            "summary": self._summary,
            "table": self._table,
        }

    def render(self, roots: list[Node]) -> Rendering:
        steps = self._steps
        for root in reversed(roots):
            steps += self._boundary, root
        countdown = 0
        while steps:
            step = steps.pop()
            if isinstance(step, str):
                if self._line.add_text(step, self._style) and self._ids:
                    self._claim_ids()
            elif not isinstance(step, Node):
                step()
            elif not (step.attrs and self._enter_by_attributes(step)):
                self._by_tag.get(step.tag, self._inline)(step)
            countdown -= 1
            if countdown < 0:
                self._deadline.check()
                countdown = _CHECK_EVERY
        links = tuple(url for url in self._links if url.lower().startswith(("http://", "https://")))
        return Rendering(self._writer.markdown(), links, self._writer.targets)

    def _enter_by_attributes(self, node: Node) -> bool:
        """Note the element's id, and render it if its class or role says more than its tag."""
        attrs = node.attrs
        if name := attrs.get("id"):
            self._ids.append(name)
        if "role" in attrs and node.tag == "div":
            if attrs["role"] == "heading":
                self._heading(node)
                return True
            if attrs["role"] == "table":
                self._table(node)
                return True
        kind = _kind(attrs.get("class", "")[:300])
        return bool(kind) and self._enter_by_kind(node, kind)

    def _enter_by_kind(self, node: Node, kind: str) -> bool:
        if kind == "listing":
            self._listing(node)
            return True
        if kind == "title":
            self._summary(node)
            return True
        if kind == "apart":
            self._space()
            self._steps.append(self._space)
            return False
        if kind == "copy":
            return is_copy_button(node)
        if kind == "furniture":
            return node.tag in ("i", "span")
        if kind == "source":
            return self._formula(source_in(node))
        return (kind == "typeset" and self._is_beside_tex(node)) or self._formula(formula_in(node))

    def _claim_ids(self) -> None:
        self._writer.ids += self._ids
        self._ids.clear()

    # Formulas and code

    def _script(self, node: Node) -> None:
        if is_tex_script(node):
            self._formula(formula_in(node))

    def _is_beside_tex(self, node: Node) -> bool:
        """MathJax 2 keeps each formula's source in a script next to what it drew."""
        parent = node.parent
        if parent not in self._has_tex_scripts:
            self._has_tex_scripts[parent] = parent is not None and any(map(is_tex_script, parent.children))
        return self._has_tex_scripts[parent]

    def _formula_or_text(self, node: Node) -> None:
        if not self._formula(formula_in(node)):
            self._inline(node)

    def _formula(self, formula: Formula | None) -> bool:
        if formula is None:
            return False
        stands_alone = formula.display and not self._level
        if stands_alone:
            self._boundary()
            self._steps.append(self._boundary)
        self._add_markup(formula.markdown())
        return True

    def _code(self, node: Node) -> None:
        if not self._style.code and not self._level and is_code_block(node):
            self._listing(node)
        else:
            self._descend_in_style(node, "code")

    def _listing(self, node: Node) -> None:
        self._boundary()
        code = code_text(node)
        if self._flat:
            for line in code.splitlines():
                self._add_markup(markdown.code_span(line.rstrip()))
                self._break_line()
        elif code:
            self._claim_ids()
            self._writer.code(code, code_language(node))

    # Blocks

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

    # Tables

    def _table(self, node: Node) -> None:
        if self._flat:
            self._block(node)
            return
        self._end_text()
        self._level = 0
        table = read_table(node)
        if table.rows and is_numbered_listing(table.rows[0]):
            self._listing(node)
        elif holds_data(node, table):
            self._schedule_cells(table)
        else:
            self._block(node)

    def _loose_cell(self, node: Node) -> None:
        """A cell of a table that only lays out the page, or of a table inside a cell."""
        if self._flat:
            self._apart(node)
        else:
            self._block(node)

    def _schedule_cells(self, table: Table) -> None:
        texts: list[str] = []
        steps: list[Step] = [*table.outside, self._start_cells]
        for row in table.rows:
            for cell in row:
                steps += *cell.children, partial(self._end_cell, cell, texts)
        steps.append(partial(self._end_cells, table, texts))
        self._steps += reversed(steps)

    def _start_cells(self) -> None:
        self._boundary()
        self._set_url(None)
        self._flat = True

    def _end_cell(self, cell: Node, texts: list[str]) -> None:
        if not self._line and cell.children:
            self._line.add_text(icon_label(cell), PLAIN)
        texts.append(self._line.take())

    def _end_cells(self, table: Table, texts: list[str]) -> None:
        self._flat = False
        self._claim_ids()
        for block in table_blocks(table, texts):
            self._writer.block(block)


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
