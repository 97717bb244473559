"""HTML elements to Markdown, in one pass and without recursion."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from ... import markdown
from ...models.deadline import Deadline
from .blocks import BlockRenderer
from .code import code_language, code_text, is_code_block, is_copy_button, is_numbered_listing
from .dom import Node, names
from .formulas import Formula, formula_in, is_tex_script, source_in
from .inline import Step
from .links import Resolver
from .tables import Table, holds_data, icon_label, read_table, table_blocks
from .writer import PLAIN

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


class _Renderer(BlockRenderer):
    """Adds formulas, code and tables, and takes the steps."""

    def __init__(self, resolver: Resolver, include_images: bool, deadline: Deadline) -> None:
        super().__init__(resolver, include_images)
        self._deadline = deadline
        self._has_tex_scripts: dict[Node | None, bool] = {}
        self._by_tag |= {
            **dict.fromkeys(("listing", "pre", "xmp"), self._listing),
            **dict.fromkeys(("td", "th"), self._loose_cell),
            **dict.fromkeys(("math", "mjx-container"), self._formula_or_text),
            "code": self._code,
            "script": self._script,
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
