"""A page's rows as paragraphs, list items, code and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise
from statistics import median

from ...markdown import Run
from ...models.deadline import Deadline
from .columns import flows
from .lines import Line, Row, joined
from .lists import Marker, find_marker
from .scripts import UNSPACED, is_right_to_left
from .sheets import Sheet
from .tables import LEADER, Table, split_tables

#: The lines of a paragraph or a cell, before their hyphens are mended.
Lines = list[list[Run]]

ENDS_SENTENCE = re.compile(r"""[.!?:。！？：؟]["'”’)\]」』]*$""")
_CODE_SIGN = re.compile(r"[{}\[\]=;<>_|$#\\/*+@]|\S   +\S|\w\(")
_MAX_CODE_GAP = 100


@dataclass(slots=True)
class Paragraph:
    lines: Lines
    text: str
    size: float
    bold: bool
    #: Distance from the side of the column where lines start.
    indent: float
    marker: Marker | None
    #: Its last line is full, so it may go on in the next column or page.
    unfinished: bool
    heading_level: int = 0


@dataclass(slots=True)
class Code:
    text: str


@dataclass(slots=True)
class Grid:
    rows: list[list[Lines]] = field(default_factory=list)


Block = Paragraph | Code | Grid


def page_blocks(sheet: Sheet, deadline: Deadline) -> list[Block]:
    """Text that was read is never lost to the deadline, but once that has passed it is no longer laid out."""
    blocks: list[Block] = []
    for rows in (sheet.rows, *sheet.turned_rows):
        parts = list(flows(rows, deadline))
        typewritten = all(line.mono for line in chain.from_iterable(rows))
        for part in parts:
            if deadline.expired:
                text = " ".join(line.text for line in chain.from_iterable(part))
                blocks.append(Paragraph([[Run(text)]], text, part[0][0].size, False, 0, None, False))
                continue
            column = _Column(part, sheet.width if len(parts) == 1 else 0, typewritten)
            found = list(column.blocks())
            if found and (before := continued(blocks, found[0])) and isinstance(found[0], Paragraph):
                before.lines += found[0].lines
                before.text += " " + found[0].text
                before.unfinished = found[0].unfinished
                del found[0]
            blocks += found
    return blocks


def continued(earlier: list[Block], block: Block) -> Paragraph | None:
    """The paragraph that a column's or page's first block goes on with. Footnotes may stand between them."""
    if not isinstance(block, Paragraph) or block.marker or block.heading_level:
        return None
    for before in reversed(earlier[-10:]):
        if not isinstance(before, Paragraph) or before.heading_level:
            break
        if before.size > 0.95 * block.size:
            alike = before.size < 1.05 * block.size and before.bold == block.bold
            runs_on = before.unfinished and not ENDS_SENTENCE.search(before.text[-8:])
            starts_anew = (
                block.text[0].isupper() and len(block.lines) == 1 and not ENDS_SENTENCE.search(block.text[-8:])
            )
            return before if alike and runs_on and not starts_anew else None
    return None


class _Column:
    def __init__(self, rows: list[Row], page_width: float, typewritten: bool) -> None:
        self._rows = rows
        self._typewritten = typewritten
        self._mirrored = is_right_to_left("".join(row[0].text for row in rows))
        self._start = min(self._begin(line) for row in rows for line in row)
        self._end = max(self._finish(line) for row in rows for line in row)
        # The longest of a few short lines does not show where the margin is.
        self._margin_known = self._end - self._start > 0.55 * page_width
        pitches = sorted(
            pitch for above, below in pairwise(rows) if (pitch := (below[0].y - above[0].y) / below[0].size) > 0.9
        )
        #: The distance between the lines of a paragraph, in ems.
        self._pitch = min(pitches[len(pitches) // 5], 2.5) if len(pitches) > 2 else 1.4

    def _begin(self, line: Line) -> float:
        return -line.right if self._mirrored else line.left

    def _finish(self, line: Line) -> float:
        return -line.left if self._mirrored else line.right

    def blocks(self) -> Iterator[Block]:
        for part in split_tables(self._rows):
            if isinstance(part, Table):
                yield Grid([[[line.runs for line in cell] for cell in row] for row in part.cells])
                continue
            lines = list(map(joined, part))
            for is_code, group in groupby(zip(self._code_lines(lines), lines, strict=True), lambda pair: pair[0]):
                members = [line for _, line in group]
                if is_code and not (self._typewritten and _is_prose(members)):
                    yield Code(_code_text(members))
                else:
                    yield from self._paragraphs(members)

    def _code_lines(self, lines: list[Line]) -> list[bool]:
        """Monospaced lines, and those that start so next to one. Not a name that fills a line of a sentence."""
        code = [line.mono for line in lines]
        for index, (above, line) in enumerate(pairwise(lines), 1):
            if not self._is_close(above, line):
                continue
            if line.mono and not code[index - 1]:
                wrapped = self._is_full(above, line, self._end) and not ENDS_SENTENCE.search(above.text[-8:])
                code[index] = not (wrapped and self._begin(line) < self._begin(above) + line.size)
            elif code[index - 1] and line.pieces[0].mono and index + 1 < len(lines):
                code[index] = line.mono or lines[index + 1].mono
        return code

    def _is_close(self, above: Line, line: Line) -> bool:
        pitch = max(self._pitch, 1.35) if line.size > 13 else self._pitch
        return line.y - above.y < (pitch + 0.2) * max(line.size, above.size)

    def _is_full(self, above: Line, line: Line, margin: float) -> bool:
        """Whether the first word of `line` would not have fitted on the line above."""
        word = 2 if UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
        return self._finish(above) + word * line.width / len(line.text) + line.size > margin

    def _paragraphs(self, lines: list[Line]) -> Iterator[Paragraph]:
        stretches = [[lines[0]]]
        for above, line in pairwise(lines):
            if not self._is_close(above, line) or abs(line.size - above.size) > 0.08 * line.size:
                stretches.append([])
            stretches[-1].append(line)
        for stretch in stretches:
            # An indented quotation has a margin of its own.
            margin = max(map(self._finish, stretch))
            if len(stretch) < 3 or margin - self._start < 0.75 * (self._end - self._start):
                margin = self._end
            members, marker = [stretch[0]], find_marker(stretch[0])
            for line in stretch[1:]:
                next_marker = find_marker(line)
                if self._breaks(members, marker, line, next_marker, margin):
                    yield self._paragraph(members, marker)
                    members, marker = [], next_marker
                members.append(line)
            yield self._paragraph(members, marker)

    def _breaks(
        self, members: list[Line], marker: Marker | None, line: Line, next_marker: Marker | None, margin: float
    ) -> bool:
        above = members[-1]
        ended = bool(ENDS_SENTENCE.search(above.text[-8:]))
        full = self._is_full(above, line, margin)
        shift = (self._begin(line) - self._begin(above)) / line.size
        if next_marker and (next_marker.certain or marker or ended or not full):
            return True
        if LEADER.search(above.text) or (line.runs[0].script == "sup" and ended):
            return True
        if above.bold != line.bold and not (full and line.text[0].islower()):
            return True
        if line.text[0].islower() and not ended and (full or (above.width > (margin - self._start) / 2 and shift < 2)):
            return False
        centred = abs(above.left + above.right - line.left - line.right) < line.size and abs(shift) > 0.1
        if (line.bold or line.size > 13) and not line.text[0].isdigit() and (centred or (line.bold and not ended)):
            return not (centred or above.width > 0.6 * (margin - self._start))
        if not full or not (self._margin_known or above.text.endswith("-") or (len(members) > 1 and not ended)):
            return True
        if marker and len(members) == 1:
            return ended and shift < 0.3
        # A first line may be indented or hang, so only a later change of indent starts a paragraph.
        return abs(shift) > 0.7 and not centred and (len(members) > 1 or (ended and shift > 0))

    def _paragraph(self, lines: list[Line], marker: Marker | None) -> Paragraph:
        first, last = lines[0], lines[-1]
        reaches = self._finish(last) > self._end - 0.2 * (self._end - self._start) and not LEADER.search(last.text)
        unfinished = (reaches and (len(lines) > 1 or len(self._rows) > 5)) or last.text.endswith(("-", "\xad"))
        runs = [line.runs for line in lines]
        if self._typewritten:
            runs = [[run._replace(code=False) for run in line] for line in runs]
        text = " ".join(line.text for line in lines)
        bold = all(line.bold for line in lines)
        return Paragraph(runs, text, round(first.size, 1), bold, self._begin(first) - self._start, marker, unfinished)


def _is_prose(lines: list[Line]) -> bool:
    text = "\n".join(piece.text for line in lines for piece in line.pieces)
    words = sum(line.text.count(" ") + 1 for line in lines)
    return len(_CODE_SIGN.findall(text)) * 25 < words


def _code_text(lines: list[Line]) -> str:
    """Each piece at the column where it was drawn."""
    pieces = [piece for line in lines for piece in line.pieces if piece.text]
    cell = max(median((piece.right - piece.left) / len(piece.text) for piece in pieces), 0.3 * lines[0].size)
    origin = min(piece.left for piece in pieces)
    pitch = min((below.y - above.y for above, below in pairwise(lines)), default=0)
    written: list[str] = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        if line.y - above.y > min(1.6 * pitch, 1.9 * line.size):
            written.append("")
        parts, end = [], origin
        for piece in line.pieces:
            parts += [" " * min(int((piece.left - end) / cell + 0.6), _MAX_CODE_GAP), piece.text]
            end = piece.right
        written.append("".join(parts).rstrip())
    return "\n".join(written)
