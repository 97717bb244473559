"""The elements whose content is not running text: formulas, code and tables."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .... import markdown
from ..tree.node import Node
from ..visible import form_fields
from . import class_names
from .blocks import BlockRenderer
from .code import code_language, code_text, is_code_block, is_code_with_line_numbers, split_header
from .formulas import Formula, formula_in, is_tex_script
from .icons import icon_label
from .inline import RenderStep, with_tag_style
from .links import LinkResolver
from .tables import HtmlTable, holds_data, read_table, table_blocks, table_lines
from .writer import PLAIN, InlineBuffer, Style


class StructureRenderer(BlockRenderer):
    def __init__(self, resolver: LinkResolver, include_images: bool) -> None:
        super().__init__(resolver, include_images)
        self._has_tex_scripts: dict[Node | None, bool] = {}
        #: While a table inside a cell is written: the text of that cell.
        self._outer_buffer: InlineBuffer | None = None
        self._handlers |= {
            **dict.fromkeys(("listing", "pre", "xmp"), self._code_block),
            **dict.fromkeys(("td", "th"), self._layout_cell),
            **dict.fromkeys(("math", "mjx-container"), self._formula_or_text),
            "code": self._code,
            "code-block": self._code_block,
            "script": self._script,
            "table": self._table,
            "textarea": lambda node: self._code_block(node) if form_fields.holds_listing(node) else self._skip(node),
        }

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
        elif len(node.children) == 1 and isinstance(text := node.children[0], str) and not self._keeps_lines:
            # A manual has thousands of these, so their text is added without scheduling any step.
            if self._buffer.add_text(text, with_tag_style(self._style, "code")) and self._pending_ids:
                self._attach_ids()
        else:
            self._descend_in_style(node, "code")

    def _code_block(self, node: Node) -> None:
        self._end_block()
        caption, listing = split_header(node)
        code = code_text(listing)
        language = code_language(node) or (code_language(listing) if caption else "")
        if caption and caption.lower() != language:
            self._add_markup(markdown.escape(caption))
            self._end_block()
        if self._inline_only:
            for line in code.splitlines():
                self._add_markup(markdown.code_span(line.rstrip()))
                self._break_line()
        elif code:
            self._attach_ids()
            self._writer.code(code, language)

    # Tables

    def _table(self, node: Node) -> None:
        if self._inline_only:
            self._table_in_cell(node)
            return
        self._end_previous_block()
        self._heading_level = 0
        table = read_table(node)
        if table.rows and is_code_with_line_numbers(table.rows[0]):
            self._code_block(node)
        elif len(table.rows) == 2 and len(table.rows[0]) == 1 and is_code_with_line_numbers(table.rows[1]):
            # The first row is the listing's title.
            self._steps += partial(self._code_block, table.rows[1][1]), table.rows[0][0]
        elif holds_data(node, table):
            self._schedule_cells(table, self._start_cells, self._end_cells)
        else:
            self._block(node)

    def _table_in_cell(self, node: Node) -> None:
        """Markdown cannot nest tables, so each row becomes a line. A table that is nested deeper is only text."""
        table = read_table(node)
        if self._outer_buffer is None and holds_data(node, table):
            self._schedule_cells(table, self._start_inner_cells, self._end_inner_cells)
        else:
            self._block(node)

    def _start_inner_cells(self) -> None:
        self._break_line()
        self._outer_buffer, self._buffer = self._buffer, InlineBuffer(self._links)

    def _end_inner_cells(self, table: HtmlTable, texts: list[str]) -> None:
        assert self._outer_buffer is not None
        self._buffer, self._outer_buffer = self._outer_buffer, None
        for line in table_lines(table, texts):
            self._buffer.add(line, Style("", markup=True))
            self._break_line()

    def _layout_cell(self, node: Node) -> None:
        """A cell of a table that only lays out the page, or of a table inside a cell."""
        if self._inline_only:
            self._spaced(node)
        else:
            self._block(node)

    def _schedule_cells(
        self, table: HtmlTable, start: Callable[[], None], end: Callable[[HtmlTable, list[str]], None]
    ) -> None:
        texts: list[str] = []
        steps: list[RenderStep] = [*table.outside, start]
        for row in table.rows:
            for cell in row:
                content: list[RenderStep] = [*cell.children]
                if class_names.is_struck(cell) or (cell.parent and class_names.is_struck(cell.parent)):
                    struck = partial(self._restore_style, self._style._replace(strike=True))
                    content = [struck, *content, partial(self._restore_style, self._style)]
                steps += *content, partial(self._end_cell, cell, texts)
        steps.append(partial(end, table, texts))
        self._steps += reversed(steps)

    def _start_cells(self) -> None:
        self._end_block()
        self._set_url(None)
        self._inline_only = True

    def _end_cell(self, cell: Node, texts: list[str]) -> None:
        self._buffer.marker = ""
        if not self._buffer and cell.children:
            self._buffer.add_text(icon_label(cell), PLAIN)
        texts.append(self._buffer.take())

    def _end_cells(self, table: HtmlTable, texts: list[str]) -> None:
        self._inline_only = False
        self._attach_ids()
        for block in table_blocks(table, texts):
            self._writer.block(block)
