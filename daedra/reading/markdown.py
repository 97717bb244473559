"""The one Markdown writer: CommonMark with GitHub's tables and strikethrough.

Plain text goes through `escape`, or `inline` when it has styles; either gives inline Markdown. That goes into a block:
`paragraph`, `heading`, a cell of `table`. Blocks go into `nested_list`, `quote` and `document`.

Agents read the Markdown raw and pay for every token, so a character is escaped only where it could be taken for markup.
"""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple
from urllib.parse import quote as percent_encode

#: Lists and quotes are indented no deeper, so that output stays proportional to input.
MAX_DEPTH = 10
RULE = "---"

_LINE_BREAK = "<br>"
_MAX_REPEATED_LENGTH = 120
_MAX_SPANNED_PER_CELL = 30
_MAX_PADDING = 30

_SPECIAL = re.compile(r"[\\`*_~<&\[\]]")
_SYNTAX = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~]|[^\S\n]*$)
      | `+ | \*+ | _+ | ~+
      | <(?=[A-Za-z/!?]|[^\s<>@]*@)
      | &(?=\#?\w+;)
      | \((?<=\]\()
      | \[(?=\^)""",
    re.VERBOSE | re.MULTILINE,
)
# For each delimiter, a run that could open a span and a run that could close it.
_PAIRS = {
    "`": (re.compile(r"`+"), re.compile(r"`")),
    "*": (re.compile(r"(?<!\*)\*+(?=[^\s*])"), re.compile(r"(?<=[^\s*])\*")),
    "~": (re.compile(r"(?<!~)~+(?=[^\s~])"), re.compile(r"(?<=[^\s~])~")),
    "_": (re.compile(r"(?<!\w)_+(?=[^\s_])"), re.compile(r"(?<=[^\s_])_+(?!\w)")),
}
_BLOCK_START = re.compile(
    r"""\d{1,9}(?=[.)](?:\s|$))
      | (?=\#{1,6}(?:\s|$) | > | [-+*](?:\s|$) | ~~~ | `{3,}[^`]*$
          | =+$ | (?:\*\s*){3,}$ | (?:_\s*){3,}$ | [|:\s]*-[-|:\s]*$)""",
    re.VERBOSE,
)
_LINK_DEFINITION = re.compile(r"\[(?:[^\[\]\\]|\\.)*\]:", re.DOTALL)
_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+$)")
_BACKTICKS = re.compile(r"`+")
_LABEL_TOKEN = re.compile(r"\\.|`+|[\[\]]")
_UNSAFE_SCHEME = re.compile(r"(?:data|javascript|vbscript|blob|about):", re.IGNORECASE)
_IGNORED_IN_URL = re.compile(r"[\x00-\x1f\x7f]")
_PLAIN_TARGET = re.compile(r"[\w:/.,?#%&=+~@-]*")
_BREAKS_TARGET = re.compile(r"[\s<>\\`]")
_PLAIN_PARENTHESES = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")

# Anything longer is small print.
_MAX_SCRIPT_LENGTH = 40
_NUMERALS = "0123456789+-−=()"
_RAISED = str.maketrans(_NUMERALS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_NUMERALS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
# These mean the same on the line as above it.
_READS_LEVEL = re.compile(r"st|nd|rd|th|er|re|e?me|ème|TM|SM|\[.*\]|\W+", re.IGNORECASE)


class Run(NamedTuple):
    """A stretch of plain text in one style. `script` is `sup`, `sub` or empty; `markup` text is Markdown already."""

    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    script: str = ""
    url: str | None = None
    markup: bool = False


class Item(NamedTuple):
    """A list item of Markdown blocks. `level` counts from 0, and an item without a `number` has a bullet."""

    text: str
    level: int = 0
    number: int | None = None


class Cell(NamedTuple):
    text: str
    colspan: int = 1
    rowspan: int = 1


class _Piece(NamedTuple):
    text: str
    markup: bool
    #: The delimiters that would open its emphasis.
    marks: str = ""


def escape(text: str, *, part: bool = False) -> str:
    """Plain text as inline Markdown. Say `part` if other text will share its paragraph or cell."""
    if not _SPECIAL.search(text):
        return text
    return _escape(text, "".join(_PAIRS) if part else _paired(text))


def _paired(text: str) -> str:
    """The delimiters that could enclose something in this text. A lone one is only itself."""
    if "\n" in text:
        text = _LINE_BREAK.join(_lines(text))
    return "".join(
        mark
        for mark, (opener, closer) in _PAIRS.items()
        if mark in text and (opened := opener.search(text)) and closer.search(text, opened.end())
    )


def _escape(text: str, paired: str) -> str:
    def protect(match: re.Match[str]) -> str:
        found = match.group()
        mark = found[0]
        if mark in _PAIRS:
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            around = text[max(match.start() - 2, 0) : match.end() + 2]
            spaced = mark != "`" and before == after == " " and around == around.strip()
            if mark not in paired or spaced or (mark == "_" and before.isalnum() and after.isalnum()):
                return found
        return f"\\{mark}" * len(found)

    return _SYNTAX.sub(protect, text)


def inline(runs: Iterable[Run], *, part: bool = False) -> str:
    """Styled text as inline Markdown. Neighbours of one style merge; emphasis that would not parse is left out."""
    pieces: list[_Piece] = []
    for url, group in groupby(runs, lambda run: run.url):
        members = list(group)
        pieces += _link_pieces(members, url) if url and is_safe_url(url) else _pieces(members)
    if any(piece.marks for piece in pieces):
        pieces = _emphasized(pieces)
    return _joined(pieces, part)


def _marks(run: Run) -> str:
    return "~~" * run.strike + "**" * run.bold + "*" * run.italic


def _pieces(runs: Iterable[Run]) -> Iterator[_Piece]:
    groups = [(key, list(group)) for key, group in groupby(runs, lambda run: (run.code and not run.markup, run.script))]
    for index, ((code, script), members) in enumerate(groups, 1):
        if not (code or script) or any(run.markup for run in members):
            yield from (_Piece(run.text, run.markup, _marks(run)) for run in members if run.text)
            continue
        before, text, after = _split_margins("".join(run.text for run in members))
        if script:
            following = groups[index][1][0] if index < len(groups) else Run("")
            touches = not (after or following.script) and following.text[:1].isalnum()
            text = (superscript if script == "sup" else subscript)(text, enclose=touches)
        middle = _Piece(code_span(text) if code else text, code, _shared_marks(members))
        yield from (piece for piece in (_Piece(before, False), middle, _Piece(after, False)) if piece.text)


def _shared_marks(runs: list[Run]) -> str:
    if len(runs) == 1:
        return _marks(runs[0])
    bold, italic, strike = map(all, zip(*((run.bold, run.italic, run.strike) for run in runs), strict=True))
    return _marks(Run("", bold, italic, strike))


def _link_pieces(runs: list[Run], url: str) -> list[_Piece]:
    # The brackets set a link off enough, so only emphasis of the whole is kept.
    marks = _shared_marks(runs)
    run = runs[0]
    is_plain = len(runs) == 1 and not (run.code or run.script or run.markup)
    before, label, after = _split_margins(escape(run.text) if is_plain else _joined(list(_pieces(runs)), part=False))
    texts = (before, label and link(label, url), after)
    return [_Piece(text, not text.isspace(), marks) for text in texts if text]


def _split_margins(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _is_punctuation(character: str) -> bool:
    return character in string.punctuation or unicodedata.category(character)[0] in "PS"


def _is_boundary(character: str) -> bool:
    return character.isspace() or character in string.punctuation or unicodedata.category(character)[0] == "P"


def _emphasized(pieces: list[_Piece]) -> list[_Piece]:
    groups = [(marks, _merged(group)) for marks, group in groupby(pieces, lambda piece: piece.marks)]
    done: list[_Piece] = []
    for index, (marks, group) in enumerate(groups):
        if marks:
            before = done[-1] if done else _Piece(" ", False)
            after = groups[index + 1][1][0].text[0] if index + 1 < len(groups) else " "
            group = _delimited(group, marks, before, after)
        done += group
    return done


def _delimited(group: list[_Piece], marks: str, before: _Piece, after: str) -> list[_Piece]:
    """A delimiter counts only if no space is on its inner side, nor punctuation there and a letter outside."""
    head, inner = _peel(group, before.text[-1], leading=True)
    tail, inner = _peel(inner, after, leading=False)
    if not inner:
        return group
    outside = (head or before.text)[-1], (tail or after)[0]
    inside = ("*", "*") if marks[0] != marks[-1] else (inner[0].text[0], inner[-1].text[-1])
    touches_delimiter = not head and before.markup and outside[0] in "*~"
    sides = zip(inside, outside, strict=True)
    if touches_delimiter or any(_is_punctuation(near) and not _is_boundary(far) for near, far in sides):
        return group
    wrapped = [_Piece(head, False), _Piece(marks, True), *inner, _Piece(marks[::-1], True), _Piece(tail, False)]
    return [piece for piece in wrapped if piece.text]


def _peel(group: list[_Piece], neighbour: str, *, leading: bool) -> tuple[str, list[_Piece]]:
    """Take from one end of a group what must stand outside its delimiters."""
    if not group or group[0 if leading else -1].markup:
        return "", group
    step = 1 if leading else -1
    end, *rest = group[::step]
    text = end.text[::step]
    cut = 0
    for character in text:
        if not character.isspace() and (_is_boundary(neighbour) or not _is_punctuation(character)):
            break
        neighbour = character
        cut += 1
    kept = [_Piece(text[cut:][::step], False)] if text[cut:] else []
    return text[:cut][::step], (kept + rest)[::step]


def _merged(pieces: Iterable[_Piece]) -> list[_Piece]:
    return [
        _Piece("".join(piece.text for piece in group), markup)
        for markup, group in groupby(pieces, lambda piece: piece.markup)
    ]


def _joined(pieces: list[_Piece], part: bool) -> str:
    if len(pieces) > 1:
        pieces = _merged(pieces)
    if len(pieces) == 1:
        return pieces[0].text if pieces[0].markup else escape(pieces[0].text, part=part)
    markup = "".join(piece.text for piece in pieces if piece.markup)
    paired = _paired("".join(piece.text for piece in pieces))
    paired += "".join(mark for mark in _PAIRS if part or (mark != "_" and mark in markup))
    written: list[str] = []
    for text, is_markup, _ in pieces:
        previous = written[-1] if written else ""
        if not is_markup:
            text = "\\" * (previous.endswith("]") and text[0] == "(") + _escape(text, paired)
        elif previous.endswith("!") and text[0] == "[":
            written[-1] = previous[:-1] + "\\!"
        written.append(text)
    return "".join(written)


def superscript(text: str, *, enclose: bool = False) -> str:
    """Plain text for raised text: `10⁶`, `2^n`, `e^(x+1)`, `1st`. Say `enclose` if a letter follows directly."""
    return text if _READS_LEVEL.fullmatch(text) and text.strip(_NUMERALS) else _shifted(text, _RAISED, "^", enclose)


def subscript(text: str, *, enclose: bool = False) -> str:
    """Plain text for lowered text: `H₂O`, `x_i`, `a_(n+1)`."""
    return _shifted(text, _LOWERED, "_", enclose)


def _shifted(text: str, numerals: dict[int, int], sign: str, enclose: bool) -> str:
    if len(text) > _MAX_SCRIPT_LENGTH:
        return text
    if not text.strip(_NUMERALS):
        return text.translate(numerals)
    return sign + text if text.isalnum() and not enclose else f"{sign}({text})"


def _fence_length(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0) + 1


def code_span(code: str) -> str:
    if not code:
        return ""
    ticks = "`" * _fence_length(code)
    pad = " " if "`" in (code[0], code[-1]) else ""
    return ticks + pad + " ".join(code.splitlines()) + pad + ticks


def is_safe_url(url: str) -> bool:
    """Whether an address names something, as opposed to carrying a script or a payload."""
    address = _IGNORED_IN_URL.sub("", url).strip()
    return bool(address) and not _UNSAFE_SCHEME.match(address)


def _target(url: str) -> str:
    if _PLAIN_TARGET.fullmatch(url):
        return url
    target = _BREAKS_TARGET.sub(lambda match: percent_encode(match.group()), _IGNORED_IN_URL.sub("", url).strip())
    if not _PLAIN_PARENTHESES.fullmatch(target):
        target = target.replace("(", "%28").replace(")", "%29")
    return _ENTITY_START.sub(r"\\&", target)


def _balanced(label: str) -> str:
    """A label with the brackets and backticks escaped that would end it early or leave it open."""
    if "[" not in label and "]" not in label and "`" not in label:
        return label
    opened: list[int] = []
    stray: list[int] = []
    last_ticks = {run.group(): run.start() for run in _BACKTICKS.finditer(label)}
    position = 0
    while token := _LABEL_TOKEN.search(label, position):
        found, position = token.group(), token.end()
        if found[0] == "`" and last_ticks.get(found, 0) >= position:
            position = next(run.end() for run in _BACKTICKS.finditer(label, position) if run.group() == found)
        elif found[0] == "`":
            stray += range(*token.span())
        elif found == "[":
            opened.append(token.start())
        elif found == "]" and opened:
            opened.pop()
        elif found == "]":
            stray.append(token.start())
    cuts = [0, *sorted(stray + opened), len(label)]
    return "\\".join(label[start:end] for start, end in pairwise(cuts))


def link(label: str, url: str) -> str:
    """A link with inline Markdown as its label; only the label if the address is not safe."""
    if not is_safe_url(url):
        return label
    target = _target(url)
    if label in ("", url, url.removesuffix("/")) and target.startswith(("http://", "https://")) and "\\" not in target:
        return f"<{target}>"
    return f"[{_balanced(_one_line(label) or escape(url))}]({target})"


def image(alt: str, url: str) -> str:
    """An image with plain text as its description; only that text if the address is not safe."""
    label = escape(_one_line(alt), part=True)
    return f"![{_balanced(label)}]({_target(url)})" if is_safe_url(url) else label


def _lines(text: str) -> list[str]:
    return [stripped for line in text.splitlines() if (stripped := line.strip())]


def _one_line(text: str) -> str:
    return " ".join(_lines(text))


def paragraph(text: str) -> str:
    """Inline Markdown as a block. Its lines stay lines, and none can start a heading, list, quote or table."""
    block = "  \n".join(
        f"{start.group()}\\{line[start.end() :]}" if (start := _BLOCK_START.match(line)) else line
        for line in _lines(text)
    )
    return "\\" + block if _LINK_DEFINITION.match(block) else block


def heading(level: int, text: str) -> str:
    """A heading of inline Markdown; nothing if that is blank."""
    title = _CLOSING_HASHES.sub(r"\\", _one_line(text))
    return f"{'#' * min(max(level, 1), 6)} {title}" if title else ""


def fence(code: str, language: str = "") -> str:
    """A block of code, exactly as given."""
    ticks = "`" * max(3, _fence_length(code))
    body = code.removesuffix("\n")
    return f"{ticks}{language if _LANGUAGE.fullmatch(language) else ''}\n{body}\n{ticks}"


def prefixed(blocks: str, first: str, rest: str) -> str:
    """Blocks with `first` before their first line and `rest` before the others."""
    if not rest or "\n" not in blocks:
        return first + blocks
    head, *lines = blocks.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in lines)])


def quote(blocks: str) -> str:
    return prefixed(blocks, "> ", "> ") if blocks else ""


def list_marker(number: int | None) -> str:
    # Markdown knows no other numbers.
    return f"{number}. " if number is not None and 0 <= number < 10**9 else "- "


def nested_list(items: Iterable[Item]) -> str:
    """One list from items in reading order. Levels may skip; empty items are left out."""
    lines: list[str] = []
    parents: list[tuple[int, str]] = []
    for text, level, number in items:
        if not text:
            continue
        depth = len(parents)
        while parents and (parents[-1][0] >= level or len(parents) >= MAX_DEPTH):
            parents.pop()
        # Only a list that starts at 1 may follow its parent's text without a blank line.
        if parents and len(parents) == depth and number not in (None, 1):
            lines.append("")
        indent = parents[-1][1] if parents else ""
        marker = list_marker(number)
        parents.append((level, indent + " " * len(marker)))
        lines.append(prefixed(text, indent + marker, parents[-1][1]))
    return "\n".join(lines)


def spread(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """Lay out cells with spans, given as in HTML: a row lists only the cells that start in it.

    Short text is repeated in each place that it covers, so that a row can be read alone. Spans that would
    multiply the table's size are ignored.
    """
    budget = _MAX_SPANNED_PER_CELL * sum(map(len, rows))
    covered: list[dict[int, str]] = [{} for _ in rows]
    starts: set[int] = set()
    for index, (row, places) in enumerate(zip(rows, covered, strict=True)):
        is_banner = len(row) == 1 and not places and row[0].rowspan == 1
        column = 0
        for text, colspan, rowspan in row:
            while column in places:
                column += 1
            width = 1 if is_banner else max(colspan, 1)
            height = min(max(rowspan, 1), len(rows) - index)
            if width * height - 1 > budget:
                width = height = 1
            budget -= width * height - 1
            if width * height > 1:
                copies = dict.fromkeys(range(column, column + width), text if len(text) <= _MAX_REPEATED_LENGTH else "")
                for below in covered[index : index + height]:
                    below.update(copies)
            places[column] = text
            starts.add(column)
            column += width
    return _grid(covered, starts)


def _grid(rows: list[dict[int, str]], columns: set[int]) -> list[list[str]]:
    rank = {column: index for index, column in enumerate(sorted(columns))}
    grid = []
    for places in rows:
        cells: list[str] = []
        for column in sorted(places.keys() & columns):
            cells += [""] * min(rank[column] - len(cells), _MAX_PADDING)
            cells.append(places[column])
        grid.append(cells)
    return grid


def table(rows: Iterable[Sequence[str]], *, header: bool = True) -> str:
    """A table of inline Markdown, which may hold pipes and line breaks. The first row is the header if `header`."""
    lines = [(_row(row), len(row)) for row in rows if row]
    if not lines:
        return ""
    width = max(count for _, count in lines)
    title, count = lines.pop(0) if header else ("|", 0)
    # Short rows are valid, and padding them all to one very wide row would be quadratic.
    body = (line + " |" * min(width - count, _MAX_PADDING) for line, count in lines)
    return "\n".join([title + " |" * (width - count), "|" + " --- |" * width, *body])


def _row(cells: Sequence[str]) -> str:
    line = " | ".join(cells)
    if line.count("|") >= len(cells) or not line.isprintable():
        line = " | ".join(_LINE_BREAK.join(_lines(cell)).replace("|", "\\|") for cell in cells)
    return f"| {line} |"


def document(blocks: Iterable[str]) -> str:
    """Blocks one after another, without the empty ones."""
    return "\n\n".join(filter(None, blocks))
