"""Seeded random documents. Their words and numbers seldom repeat, so that each cell can be found by its text."""

import random
from dataclasses import dataclass
from typing import NamedTuple

SYLLABLES = {
    "latin": [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeioué"],
    "cyrillic": [consonant + vowel for consonant in "бвгдклмнпрст" for vowel in "аеиоуя"],
    "greek": [consonant + vowel for consonant in "βγδκλμνπρτ" for vowel in "αεηιοω"],
    "hebrew": [first + second for first in "בגדלמסקרשת" for second in "אוהילר"],
    "chinese": list("山川田水火木金土日月年市村町港湖海河林森石米茶盐铁路桥船车门东西南北中大小高新古"),
}
RULES = ("grid", "rows", "booktabs", "stripes", "none")
NUMERIC_KINDS = ("count", "decimal", "percent", "money", "unit", "range")
# In ems: about what a column of each kind needs, with its padding.
WIDTHS = {"label": 10, "group": 7, "phrase": 14, "word": 7, "date": 7, "range": 8}
NUMBER_WIDTH = 6


class Cell(NamedTuple):
    text: str
    row: int
    column: int
    rowspan: int = 1
    colspan: int = 1


@dataclass
class Table:
    caption: str
    #: The kind of each column's values.
    kinds: list[str]
    cells: list[Cell]
    head_rows: int
    rules: str
    #: In ems, at each side of a cell and above and below it.
    padding: tuple[float, float]
    number_alignment: str
    vertical_alignment: str
    bold_head: bool
    turned_head: bool
    full_width: bool

    @property
    def rows(self):
        """The cells that start in each row."""
        return [[cell for cell in self.cells if cell.row == row] for row in range(self.cells[-1].row + 1)]

    @property
    def widths(self):
        return [WIDTHS.get(kind, NUMBER_WIDTH) for kind in self.kinds]

    def is_subheading(self, cell):
        return cell.colspan == len(self.kinds)

    def is_bold(self, cell):
        return self.bold_head if cell.row < self.head_rows else self.is_subheading(cell)

    def is_turned(self, cell):
        return self.turned_head and cell.row == 0 and cell.column > 0

    def alignment(self, cell):
        if cell.colspan > 1:
            return "left" if self.is_subheading(cell) else "center"
        return self.number_alignment if self.kinds[cell.column] in NUMERIC_KINDS else "left"


@dataclass
class Document:
    script: str
    columns: int
    size: int
    serif: bool
    justified: bool
    tagged: bool
    title: str
    #: Paragraphs and tables.
    blocks: list[str | Table]


def make_document(seed, scripts):
    chance = random.Random(seed)
    script = chance.choice(scripts)
    writer = _Writer(chance, script)
    columns, size = chance.choice([1, 1, 2]), chance.choice([9, 10, 11])
    blocks = [writer.paragraph()]
    for number in (1, 2, 3):
        blocks.append(writer.table(number, ems=490 / columns / size - 1, may_be_long=columns == 1))
        blocks += [writer.paragraph() for _ in range(chance.randint(1, 2))]
    serif, justified, tagged = (chance.random() < share for share in (0.5, 0.5, 0.25))
    return Document(script, columns, size, serif, justified, tagged, writer.words(3, 5), blocks)


class _Writer:
    def __init__(self, chance, script):
        self.chance = chance
        self.syllables = SYLLABLES[script]
        self.space, self.full_stop = ("", "。") if script == "chinese" else (" ", ".")

    def words(self, least, most, shortest=2):
        chance = self.chance
        lengths = [chance.randint(shortest, 4) for _ in range(chance.randint(least, most))]
        return self.space.join("".join(chance.choices(self.syllables, k=length)) for length in lengths).capitalize()

    def paragraph(self):
        return self.space.join(self.words(6, 16, 1) + self.full_stop for _ in range(self.chance.randint(2, 6)))

    def value(self, kind):
        chance = self.chance
        number = 10 ** chance.uniform(1.5, 3.5)
        return {
            "count": f"{number * 40:,.0f}",
            "decimal": f"{number * chance.choice([1, 1, -1]):.2f}",
            "percent": f"{chance.uniform(0, 100):.2f}%",
            "money": f"${number * 9:,.0f}",
            "unit": f"{number:.1f} {chance.choice(['kg', 'ms', 'm'])}",
            "range": f"({number / 40:.1f}–{number / 30:.1f})",
            "date": f"{chance.randint(1990, 2030)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            "word": self.words(1, 1, 3),
            "label": self.words(1, chance.choice([1, 2, 4]), 3),
            "phrase": self.words(2, 10),
        }[kind]

    def table(self, number, ems, may_be_long):
        chance = self.chance
        kinds = ["group", "label"] if ems > 35 and chance.random() < 0.2 else ["label"]
        stub = len(kinds)
        choices = chance.choice([NUMERIC_KINDS, NUMERIC_KINDS, (*NUMERIC_KINDS, "word", "date", "phrase", "phrase")])
        for kind in chance.choices(choices, k=chance.randint(2, 8)):
            if sum(WIDTHS.get(each, NUMBER_WIDTH) for each in [*kinds, kind]) <= ems:
                kinds.append(kind)
        kinds += ["count"] * (len(kinds) == stub)
        head_rows = 2 if len(kinds) - stub > 2 and chance.random() < 0.5 else 1
        length = chance.randint(40, 60) if may_be_long and chance.random() < 0.08 else chance.randint(3, 10)
        return Table(
            caption=f"Table {number}: {self.words(2, 5)}",
            kinds=kinds,
            cells=self.head(len(kinds), stub, head_rows) + self.body(kinds, head_rows, length),
            head_rows=head_rows,
            rules=chance.choice(RULES),
            padding=(chance.choice([0.3, 0.5, 0.7]), chance.choice([0, 0.15, 0.4])),
            number_alignment=chance.choice(["right", "right", "center", "left"]),
            vertical_alignment=chance.choice(["top", "top", "middle", "bottom"]),
            bold_head=chance.random() < 0.7,
            turned_head=head_rows == 1 and self.space == " " and chance.random() < 0.08,
            full_width=chance.random() < 0.5,
        )

    def head(self, width, stub, head_rows):
        chance = self.chance
        cells = []
        column = 0
        while column < width:
            span = min(chance.choice([1, 2, 2, 3, 4]), width - column) if head_rows > 1 and column >= stub else 1
            # Two rows need at least one heading over several columns.
            span = max(span, 2) if head_rows > 1 and column == stub else span
            if span == 1:
                cells.append(Cell(self.heading(), 0, column, rowspan=head_rows))
            else:
                cells.append(Cell(chance.choice([self.words(1, 2), str(2000 + column)]), 0, column, colspan=span))
                cells += [Cell(self.heading(), 1, column + offset) for offset in range(span)]
            column += span
        return sorted(cells, key=lambda cell: (cell.row, cell.column))

    def heading(self):
        return self.words(1, self.chance.choice([1, 1, 3])) + self.chance.choice(["", "", "", " (kg)", " (%)"])

    def body(self, kinds, row, length):
        chance = self.chance
        empty_share = chance.choice([0, 0, 0.1, 0.25])
        has_subheadings = kinds[0] == "label" and chance.random() < 0.25
        cells = []
        end = row + length
        while row < end:
            height = chance.randint(2, 4)
            if has_subheadings:
                cells.append(Cell(self.words(1, 2, 3), row, 0, colspan=len(kinds)))
                row += 1
            if kinds[0] == "group":
                cells.append(Cell(self.words(1, 1, 3), row, 0, rowspan=height))
            for _ in range(height):
                # Every row keeps one value, as a label alone could be the rest of the label above.
                kept = chance.randrange(kinds.index("label") + 1, len(kinds))
                for column, kind in enumerate(kinds):
                    if kind != "group":
                        is_empty = kind != "label" and column != kept and chance.random() < empty_share
                        cells.append(Cell("" if is_empty else self.value(kind), row, column))
                row += 1
        return cells
