"""HTML elements to Markdown, in one pass and without recursion."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from ... import markdown
from ...models.deadline import Deadline
from .blocks import BlockRenderer
from .code import code_language, code_text, is_code_block, is_code_with_line_numbers, is_copy_button
from .dom import Node, word_set
from .formulas import Formula, formula_in, is_tex_script, source_in
from .inline import RenderStep
from .links import LinkResolver
from .tables import HtmlTable, holds_data, icon_label, read_table, table_blocks
from .tabs import TAB_LABEL
from .writer import PLAIN

# Classes of common site generators and libraries that decide how an element is rendered.
_KIND_OF_CLASS = {
    **dict.fromkeys(word_set("arithmatex latex math math-container tex"), "tex_source"),
    **dict.fromkeys(word_set("katex katex-display mwe-math-element"), "formula"),
    **dict.fromkeys(word_set("mwe-math-fallback-image-display mwe-math-fallback-image-inline"), "formula"),
    **dict.fromkeys(word_set("MathJax MathJax_CHTML MathJax_Display MathJax_Preview MathJax_SVG"), "mathjax_output"),
    **dict.fromkeys(word_set("MathJax_SVG_Display MJXc-display"), "mathjax_output"),
    **dict.fromkeys(word_set("CodeMirror-code cm-content"), "code_block"),
    **dict.fromkeys(
        word_set("clipboard copy copy-btn copy-button copy-code copy-code-button copybutton"), "copy_button"
    ),
    **dict.fromkeys(word_set("material-icons material-icons-outlined material-symbols-outlined"), "icon_or_control"),
    **dict.fromkeys(word_set("material-symbols-rounded mw-cite-backlink mw-editsection"), "icon_or_control"),
    **dict.fromkeys(word_set("block d-block sr-only screen-reader-text visually-hidden"), "spaced"),
    **dict.fromkeys(word_set("admonition-title markdown-alert-title rubric"), "title"),
}
_STEPS_PER_DEADLINE_CHECK = 512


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


@lru_cache(maxsize=4096)
def _kind_of(classes: str) -> str:
    return next((_KIND_OF_CLASS[name] for name in classes.split() if name in _KIND_OF_CLASS), "")


class _Renderer(BlockRenderer):
    """Adds formulas, code and tables, and runs the scheduled steps."""

    def __init__(self, resolver: LinkResolver, include_images: bool, deadline: Deadline) -> None:
        super().__init__(resolver, include_images)
        self._deadline = deadline
        self._has_tex_scripts: dict[Node | None, bool] = {}
        self._handlers |= {
            **dict.fromkeys(("listing", "pre", "xmp"), self._code_block),
            **dict.fromkeys(("td", "th"), self._layout_cell),
            **dict.fromkeys(("math", "mjx-container"), self._formula_or_text),
            "code": self._code,
            "script": self._script,
            "table": self._table,
        }

    def render(self, roots: list[Node]) -> Rendering:
        steps = self._steps
        for root in reversed(roots):
            steps += self._end_block, root
        countdown = 0
        while steps:
            step = steps.pop()
            if isinstance(step, str):
                if self._buffer.add_text(step, self._style) and self._pending_ids:
                    self._attach_ids()
            elif not isinstance(step, Node):
                step()
            elif not (step.attrs and self._enter_by_attributes(step)):
                self._handlers.get(step.tag, self._inline)(step)
            countdown -= 1
            if countdown < 0:
                self._deadline.check()
                countdown = _STEPS_PER_DEADLINE_CHECK
        links = tuple(url for url in self._links if url.lower().startswith(("http://", "https://")))
        return Rendering(self._writer.markdown(), links, self._writer.targets)

    def _enter_by_attributes(self, node: Node) -> bool:
        """Note the element's id, and render it if its class or role overrides its tag. True if that was done."""
        attrs = node.attrs
        if TAB_LABEL in attrs:
            self._write_label(attrs[TAB_LABEL])
        if attrs.get("id"):
            self._pending_ids.append(attrs["id"])
        if "role" in attrs and node.tag == "div":
            if attrs["role"] == "heading":
                self._heading(node)
                return True
            if attrs["role"] == "table":
                self._table(node)
                return True
        kind = _kind_of(attrs.get("class", "")[:300])
        return bool(kind) and self._enter_by_kind(node, kind)

    def _enter_by_kind(self, node: Node, kind: str) -> bool:
        if kind == "code_block":
            self._code_block(node)
            return True
        if kind == "title":
            self._summary(node)
            return True
        if kind == "spaced":
            self._space()
            self._steps.append(self._space)
            return False
        if kind == "copy_button":
            return is_copy_button(node)
        if kind == "icon_or_control":
            return node.tag in ("i", "span")
        if kind == "tex_source":
            return self._formula(source_in(node))
        return (kind == "mathjax_output" and self._is_beside_tex(node)) or self._formula(formula_in(node))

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
        stands_alone = formula.display and not self._heading_level
        if stands_alone:
            self._end_block()
            self._steps.append(self._end_block)
        self._add_markup(formula.markdown())
        return True

    def _code(self, node: Node) -> None:
        if not self._style.code and not self._heading_level and is_code_block(node):
            self._code_block(node)
        else:
            self._descend_in_style(node, "code")

    def _code_block(self, node: Node) -> None:
        self._end_block()
        code = code_text(node)
        if self._inline_only:
            for line in code.splitlines():
                self._add_markup(markdown.code_span(line.rstrip()))
                self._break_line()
        elif code:
            self._attach_ids()
            self._writer.code(code, code_language(node))

    # Tables

    def _table(self, node: Node) -> None:
        if self._inline_only:
            self._block(node)
            return
        self._end_previous_block()
        self._heading_level = 0
        table = read_table(node)
        if table.rows and is_code_with_line_numbers(table.rows[0]):
            self._code_block(node)
        elif holds_data(node, table):
            self._schedule_cells(table)
        else:
            self._block(node)

    def _layout_cell(self, node: Node) -> None:
        """A cell of a table that only lays out the page, or of a table inside a cell."""
        if self._inline_only:
            self._spaced(node)
        else:
            self._block(node)

    def _schedule_cells(self, table: HtmlTable) -> None:
        texts: list[str] = []
        steps: list[RenderStep] = [*table.outside, self._start_cells]
        for row in table.rows:
            for cell in row:
                steps += *cell.children, partial(self._end_cell, cell, texts)
        steps.append(partial(self._end_cells, table, texts))
        self._steps += reversed(steps)

    def _start_cells(self) -> None:
        self._end_block()
        self._set_url(None)
        self._inline_only = True

    def _end_cell(self, cell: Node, texts: list[str]) -> None:
        if not self._buffer and cell.children:
            self._buffer.add_text(icon_label(cell), PLAIN)
        texts.append(self._buffer.take())

    def _end_cells(self, table: HtmlTable, texts: list[str]) -> None:
        self._inline_only = False
        self._attach_ids()
        for block in table_blocks(table, texts):
            self._writer.block(block)
