"""Finding the headings, fenced code and tables of Markdown, in one pass over its lines.

The rules are those of CommonMark and of GitHub's tables, inside list items and quotes too. There are two departures,
because documentation in MDX or for MkDocs wraps its Markdown in tags and indents it:

- Markdown is still read after a line of HTML tags. Only comments and elements such as `<pre>` hide what they hold.
- A fence counts even if it is indented like a code block. It then ends with the indentation at the latest.

This runs on every page and needs only character offsets, which does not justify a dependency. A test compares it with
markdown-it-py.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..models.positions import Span
from ..runtime.deadline import Deadline

# Deeper list and quote markers are read as text, which limits the work for one line.
_MAX_NESTING = 40
# A line that is indented this far is code, unless it continues a paragraph.
_CODE_INDENT = 4
_LINES_PER_DEADLINE_CHECK = 1000

_FIRST_CHARACTERS_OF_MARKUP = frozenset("#>-+*_=`~<[|:0123456789")
_NOT_A_SPACE = re.compile(r"[^ ]")
_LIST_MARKER = re.compile(r"(?:[-+*]|(?P<number>[0-9]{1,9})[.)])(?P<spaces> +|$)")
_HEADING_MARKS = re.compile(r"(#{1,6})(?: |$)")
_UNDERLINE = re.compile(r"=+|-+")
_OPENING_FENCE = re.compile(r"`{3,}(?!`)(?=[^`]*$)|~{3,}")
_DELIMITER_CELL = re.compile(r" *:?-+:? *")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINK_DEFINITION = re.compile(r"""\[(?!\^)[^\[\]]+\]: *[^ ]+(?: +["'(].*["')])?""")
_OPENING_OF_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9.-]*[ />]")
# The HTML in which no Markdown is read: how each kind starts, and how it ends.
_RAW_HTML = (
    (
        re.compile(r"<(?:pre|script|style|textarea)(?:[ >]|$)", re.I),
        re.compile(r"</(?:pre|script|style|textarea)>", re.I),
    ),
    (re.compile(r"<!--"), re.compile(r"-->")),
    (re.compile(r"<\?"), re.compile(r"\?>")),
    (re.compile(r"<!\[CDATA\["), re.compile(r"\]\]>")),
    (re.compile(r"<![A-Z]"), re.compile(r">")),
)


@dataclass
class ContainerBlock:
    """A quote or a list item."""

    #: How far a list item's content is indented. None for a quote.
    indent: int | None
    #: Where the first line after it starts.
    end: int
    is_empty: bool = False


class HeadingBlock(NamedTuple):
    level: int
    #: Its text, as inline Markdown.
    markup: str
    #: Its whole lines, with the markers of any list or quote.
    span: Span
    #: The number of quotes and list items around it, and the innermost of them.
    depth: int
    container: ContainerBlock | None


@dataclass
class Blocks:
    """Each list is in the order of the text, and each span covers whole lines."""

    headings: list[HeadingBlock] = field(default_factory=list)
    fences: list[Span] = field(default_factory=list)
    tables: list[Span] = field(default_factory=list)
    #: Only runs of lines that follow an empty line, since lines right below an HTML tag are indented for looks.
    indented_code: list[Span] = field(default_factory=list)


class _OpenFence(NamedTuple):
    marks: str
    #: The indentation that each of its lines must have. It is 0 unless the fence is indented like a code block.
    required_indent: int
    #: A closing fence that is indented further than this is part of the code.
    max_closing_indent: int


def read_blocks(text: str, start: int = 0, deadline: Deadline | None = None) -> Blocks:
    """The blocks from `start` on. The text's lines must end in "\\n"."""
    reader = _BlockReader(len(text))
    for number, line in enumerate(text[start:].split("\n")):
        if deadline and number % _LINES_PER_DEADLINE_CHECK == 0:
            deadline.check()
        end = start + len(line)
        reader.read_line(line.expandtabs(4).rstrip(" "), start, end)
        start = end + 1
    return reader.blocks


class _BlockReader:
    """Each line first continues the open containers, then may open new ones, and the rest of it is content."""

    def __init__(self, text_length: int) -> None:
        self.blocks = Blocks()
        self._text_length = text_length
        self._containers: list[ContainerBlock] = []
        # Where the current line and the one before it are in the text.
        self._line_start = self._line_end = self._previous_line_start = 0
        # The innermost container has at most one open block: a paragraph, a table, a fence or raw HTML.
        self._paragraph: list[str] = []
        self._paragraph_start = 0
        self._in_table = False
        self._fence: _OpenFence | None = None
        self._raw_html_end: re.Pattern[str] | None = None

    def read_line(self, line: str, start: int, end: int) -> None:
        self._previous_line_start, self._line_start, self._line_end = self._line_start, start, end
        depth, column = self._continue_containers(line) if self._containers else (0, 0)
        if depth == len(self._containers):
            if self._fence and self._continue_fence(self._fence, line[column:]):
                return
            if self._raw_html_end:
                if self._raw_html_end.search(line, column):
                    self._raw_html_end = None
                return
        self._read_content(line[column:], depth)

    def _continue_containers(self, line: str) -> tuple[int, int]:
        """How many of the open containers the line stays in, and the column after their markers and indentation."""
        column = 0
        for depth, container in enumerate(self._containers):
            visible = _NOT_A_SPACE.search(line, column)
            if visible is None:
                # A blank line ends a quote, and a list item that has no content yet.
                if container.indent is None or container.is_empty:
                    return depth, column
            elif container.indent is None:
                if visible[0] != ">" or visible.start() - column >= _CODE_INDENT:
                    return depth, column
                column = visible.end() + 1 if line.startswith(" ", visible.end()) else visible.end()
            elif visible.start() - column >= container.indent:
                column += container.indent
                container.is_empty = False
            else:
                return depth, column
        return len(self._containers), column

    def _continue_fence(self, fence: _OpenFence, line: str) -> bool:
        """Whether the line belongs to the fenced code."""
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if content and indent < fence.required_indent:
            self._fence = None
            return False
        self._extend_last(self.blocks.fences)
        if content.startswith(fence.marks) and not content.strip(fence.marks[0]) and indent <= fence.max_closing_indent:
            self._fence = None
        return True

    def _read_content(self, line: str, depth: int) -> None:
        """Read what is left of a line that stays in `depth` of the open containers."""
        while content := line.lstrip(" "):
            indent = len(line) - len(content)
            if indent >= _CODE_INDENT:
                self._read_indented(content, indent, depth)
                return
            if content[0] not in _FIRST_CHARACTERS_OF_MARKUP:
                self._read_text(content, depth)
                return
            in_paragraph = bool(self._paragraph) and depth == len(self._containers)
            if (in_paragraph and self._convert_paragraph(content)) or self._open_block(content, depth):
                return
            rest = self._open_container(content, indent, depth, in_paragraph) if depth < _MAX_NESTING else None
            if rest is None:
                self._read_text(content, depth)
                return
            line = rest
            depth += 1
        self._close(depth)

    def _read_indented(self, content: str, indent: int, depth: int) -> None:
        if self._paragraph:
            self._paragraph.append(content)
            return
        self._close(depth)
        if fence := _OPENING_FENCE.match(content):
            self._open_fence(_OpenFence(fence[0], _CODE_INDENT, indent + _CODE_INDENT - 1))
        elif self.blocks.indented_code and self.blocks.indented_code[-1].end == self._line_start - 1:
            self._extend_last(self.blocks.indented_code)
        elif self._line_start - self._previous_line_start <= 1:
            self.blocks.indented_code.append(Span(self._line_start, self._line_end))

    def _read_text(self, content: str, depth: int) -> None:
        if self._paragraph:
            # A paragraph continues even on a line that leaves out the markers of its containers.
            self._paragraph.append(content)
        elif self._in_table and depth == len(self._containers):
            self._extend_last(self.blocks.tables)
        else:
            self._close(depth)
            if not _LINK_DEFINITION.fullmatch(content):
                self._paragraph = [content]
                self._paragraph_start = self._line_start

    def _convert_paragraph(self, content: str) -> bool:
        """Whether the line makes the open paragraph a heading, or its last line the head of a table."""
        if _UNDERLINE.fullmatch(content):
            self._add_heading(1 if content[0] == "=" else 2, " ".join(self._paragraph), self._paragraph_start)
        elif _is_table_head(self._paragraph[-1], content):
            self.blocks.tables.append(Span(self._previous_line_start, self._line_end))
            self._in_table = True
        else:
            return False
        self._paragraph = []
        return True

    def _open_block(self, content: str, depth: int) -> bool:
        """Whether the line starts a heading, a fence, a rule or HTML."""
        if marks := _HEADING_MARKS.match(content):
            self._close(depth)
            self._add_heading(len(marks[1]), _without_closing_marks(content[marks.end() :]), self._line_start)
        elif fence := _OPENING_FENCE.match(content):
            self._close(depth)
            self._open_fence(_OpenFence(fence[0], 0, _CODE_INDENT - 1))
        elif _is_rule(content):
            self._close(depth)
        else:
            return content[0] == "<" and self._open_html(content, depth)
        return True

    def _open_html(self, content: str, depth: int) -> bool:
        for opening, closing in _RAW_HTML:
            if opening.match(content):
                self._close(depth)
                self._raw_html_end = None if closing.search(content) else closing
                return True
        if _OPENING_OF_TAG.match(content) and content.endswith(">"):
            self._close(depth)
            return True
        return False

    def _open_container(self, content: str, indent: int, depth: int, in_paragraph: bool) -> str | None:
        """Open the quote or list item that `content` starts, and return what follows its marker. None if neither."""
        if content[0] == ">":
            container = ContainerBlock(None, self._text_length)
            rest = content[1:].removeprefix(" ")
        elif marker := _LIST_MARKER.match(content):
            is_empty = marker.end() == len(content)
            # Only an item that has text, and a bullet or the number 1, can interrupt a paragraph.
            if in_paragraph and (is_empty or int(marker["number"] or 1) != 1):
                return None
            # More spaces than this start indented code, and then only the first belongs to the marker.
            spaces_are_marker = not is_empty and len(marker["spaces"]) <= _CODE_INDENT
            width = marker.end() if spaces_are_marker else marker.start("spaces") + 1
            container = ContainerBlock(indent + width, self._text_length, is_empty)
            rest = content[width:]
        else:
            return None
        self._close(depth)
        self._containers.append(container)
        return rest

    def _open_fence(self, fence: _OpenFence) -> None:
        self._fence = fence
        self.blocks.fences.append(Span(self._line_start, self._line_end))

    def _add_heading(self, level: int, markup: str, start: int) -> None:
        container = self._containers[-1] if self._containers else None
        span = Span(start, self._line_end)
        self.blocks.headings.append(HeadingBlock(level, markup, span, len(self._containers), container))

    def _extend_last(self, spans: list[Span]) -> None:
        spans[-1] = Span(spans[-1].start, self._line_end)

    def _close(self, depth: int) -> None:
        """End the open block, and all but the outermost `depth` containers."""
        self._paragraph = []
        self._in_table = False
        self._fence = self._raw_html_end = None
        while len(self._containers) > depth:
            self._containers.pop().end = self._line_start


def _is_rule(content: str) -> bool:
    mark = content[0]
    return mark in "-*_" and not content.strip(mark + " ") and content.count(mark) >= 3


def _is_table_head(header: str, delimiters: str) -> bool:
    """Whether two lines are a table's header and the row of dashes under it."""
    # A dash and a space start a list item.
    if "|" not in delimiters or "|" not in header or delimiters.startswith("- "):
        return False
    cells = _cells(delimiters)
    return all(map(_DELIMITER_CELL.fullmatch, cells)) and len(cells) == len(_cells(header))


def _cells(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.removeprefix("|"))
    return cells if cells[-1] or len(cells) == 1 else cells[:-1]


def _without_closing_marks(text: str) -> str:
    bare = text.rstrip("#")
    return bare if not bare or bare.endswith(" ") else text
