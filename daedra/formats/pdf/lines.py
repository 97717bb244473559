"""Drawn pieces of text as lines and rows. Positions are in points along the text's own direction, with y downwards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from ...markdown import Run
from .scripts import RIGHT_TO_LEFT, logical_order, overstrike, unspaced

#: Gaps in ems: wider than any kerning, and wider than nearly any space but narrower than a gutter.
WORD_GAP = 0.14
CELL_GAP = 0.85


@dataclass(slots=True)
class Piece:
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    mono: bool = False
    url: str | None = None


class Line:
    """Pieces that follow each other on a baseline. `order` is the line's place in the order of drawing."""

    __slots__ = ("bold", "left", "mono", "order", "pieces", "right", "runs", "size", "text", "y")

    def __init__(self, pieces: list[Piece], order: int) -> None:
        if len(pieces) > 1 and RIGHT_TO_LEFT.search("".join([piece.text for piece in pieces])):
            pieces = sorted(pieces, key=attrgetter("left"))
        inked = [piece for piece in pieces if piece.text.strip()] or pieces
        main = inked[0] if len(inked) == 1 else _main_piece(inked)
        self.pieces = pieces
        self.order = order
        self.left: float = inked[0].left
        self.right: float = max(piece.right for piece in inked)
        self.y: float = main.y
        self.size: float = main.size
        self.mono: bool = all(piece.mono for piece in inked)
        self.bold: bool = main.bold and all(piece.bold or piece.mono or piece.size < main.size for piece in inked)
        self.runs: list[Run] = _runs(pieces, main)
        self.text: str = "".join(run.text for run in self.runs)

    @property
    def width(self) -> float:
        return self.right - self.left


#: The lines on one baseline, from the left: table cells, or the lines of neighbouring columns.
Row = list[Line]


def _main_piece(pieces: list[Piece]) -> Piece:
    """The longest piece of the largest size that is more than a drop cap or a tall symbol."""
    largest = max(pieces, key=lambda piece: piece.size).size
    tall = [piece for piece in pieces if piece.size > 0.95 * largest]
    if sum(len(piece.text) for piece in tall) * 8 < sum(len(piece.text) for piece in pieces):
        tall = [piece for piece in pieces if piece.size <= 0.95 * largest]
    return max(tall, key=lambda piece: len(piece.text))


def _runs(pieces: list[Piece], main: Piece) -> list[Run]:
    texts = [piece.text for piece in pieces]
    for index, (before, piece) in enumerate(pairwise(pieces), 1):
        gap = (piece.left - before.right) / max(piece.size, before.size)
        if gap > (0.6 if unspaced(before.text, piece.text) else WORD_GAP):
            texts[index] = " " + texts[index]
    whole = "".join(texts)
    if not whole.isascii() and RIGHT_TO_LEFT.search(whole):
        return [Run(" ".join(logical_order(whole).split()))]
    groups: list[tuple[tuple[bool, str, str | None], list[str]]] = []
    for piece, text in zip(pieces, texts, strict=True):
        rise = (main.y - piece.y) / main.size if piece.size < 0.9 * main.size else 0
        style = piece.mono, "sup" if rise > 0.2 else "sub" if rise < -0.08 else "", piece.url
        if groups and (groups[-1][0] == style or not text.strip()):
            groups[-1][1].append(text)
        else:
            groups.append((style, [text]))
    runs: list[Run] = []
    for (code, script, url), parts in groups:
        text = "".join(parts)
        if words := " ".join(text.split()):
            spaced = bool(runs) and text[0].isspace() and not runs[-1].text.endswith(" ")
            runs.append(Run(" " * spaced + words + " " * text[-1].isspace(), code=code, script=script, url=url))
    if runs and runs[-1].text.endswith(" "):
        runs[-1] = runs[-1]._replace(text=runs[-1].text[:-1])
    return runs


def make_rows(pieces: Iterable[Piece]) -> list[Row]:
    """Pieces in the order of drawing as rows from the top."""
    strokes = _strokes(pieces)
    lines = [line for order, stroke in enumerate(strokes) if (line := Line(stroke, order)).text]
    return [_close_gaps(row) if len(row) > 1 else row for row in group_rows(lines)]


def _strokes(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Following the order of drawing keeps raised and lowered text with its line."""
    strokes: list[list[Piece]] = []
    last = base = None
    for piece in pieces:
        if last and _repeats(last, piece):
            last.bold = True
            continue
        if last and base and _follows(piece, last, base):
            if piece.left < last.right - 0.2 * piece.size:
                last.text, piece.text = overstrike(last.text, piece.text)
            if not piece.text:
                last.right = max(last.right, piece.right)
                continue
            if not last.text:
                strokes[-1].pop()
            strokes[-1].append(piece)
            base = piece if piece.size >= 0.9 * base.size else base
        else:
            strokes.append([piece])
            base = piece
        last = piece
    return strokes


def _follows(piece: Piece, last: Piece, base: Piece) -> bool:
    """`base` is the latest piece that is neither raised nor lowered."""
    size = max(piece.size, base.size)
    em = size if size < 2 * piece.size else piece.size
    return abs(piece.y - base.y) < 0.6 * size and -1.5 * em < piece.left - last.right < CELL_GAP * em


def _repeats(first: Piece | Line, second: Piece | Line) -> bool:
    """Bold and shadows are sometimes made by drawing the text again, slightly off."""
    return (
        first.text == second.text
        and abs(first.left - second.left) < min(0.15 * first.size, (first.right - first.left) / 2)
        and abs(first.y - second.y) < 0.15 * first.size
    )


def group_rows(lines: Iterable[Line]) -> list[Row]:
    rows: list[Row] = []
    for line in sorted(lines, key=attrgetter("y")):
        if rows and line.y - rows[-1][0].y < 0.4 * min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=attrgetter("left")) for row in rows]


def _close_gaps(row: Row) -> Row:
    """Join what was drawn out of order, as right-to-left text is."""
    groups = [[row[0]]]
    for line in row[1:]:
        last = groups[-1][-1]
        if _repeats(last, line):
            continue
        if line.left - last.right < CELL_GAP * min(line.size, last.size):
            groups[-1].append(line)
        else:
            groups.append([line])
    lines = list(map(joined, groups))
    for index, (group, line) in enumerate(zip(groups, lines, strict=True)):
        # A glyph from a fallback font may be drawn afterwards, into the gap that was left for it.
        if any(len(late.text) < 10 and late.right < first.right for first, late in pairwise(group)):
            lines[index] = Line(sorted(line.pieces, key=attrgetter("left")), line.order)
    return lines


def joined(row: Row) -> Line:
    if len(row) == 1:
        return row[0]
    return Line([piece for line in row for piece in line.pieces], min(line.order for line in row))


def usual_size(lines: Iterable[Line]) -> float:
    """The size that most of the text has."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)
