"""DOCX, XLSX and PPTX beside markitdown; 100,000 rows against 10,000; and how soon a zip bomb is refused.

    python -m benchmarks.office [--peer-python PYTHON]

The files are generated from a fixed seed, and hold ordinary content that both tools are meant to read.
"""

import random
import string
import tempfile
import zipfile
from datetime import date, timedelta
from pathlib import Path

from benchmarks.conversion import argument_parser, compare, describe, measure, report_growth
from tests.formats.office import excel, powerpoint, word


class Writer:
    """Makes up text, and remembers all that a reader should find."""

    def __init__(self):
        self.random = random.Random(0)
        letters = (self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 10)) for _ in range(5000))
        self.vocabulary = list(map("".join, letters))
        self.shown = []

    def words(self, count):
        self.shown.append(" ".join(self.random.choices(self.vocabulary, k=count)))
        return self.shown[-1]


def document(writer, sections):
    body, notes = [], []
    for number in range(sections):
        body.append(word.paragraph(writer.words(4), style="Heading1"))
        for _ in range(5):
            runs = word.run(writer.words(30) + " ") + word.run(writer.words(3), "<w:b/>")
            body.append(word.paragraph(runs + word.run(" " + writer.words(30))))
        body += [word.item(writer.words(8), 1, level % 2) for level in range(4)]
        body.append(word.table(*([word.cell(writer.words(2)) for _ in range(4)] for _ in range(4))))
        body.append(
            word.paragraph(word.run(writer.words(12)) + f'<w:r><w:footnoteReference w:id="{number + 1}"/></w:r>')
        )
        notes.append(f'<w:footnote w:id="{number + 1}">{word.paragraph(writer.words(15))}</w:footnote>')
    numbering = word.definition(1, word.level(0, "decimal", "%1."), word.level(1, "bullet", "•")) + word.instance(1, 1)
    styles = word.style("Heading1", "heading 1")
    return word.docx("".join(body), styles=styles, numbering=numbering, footnotes="".join(notes))


def workbook(writer, height):
    rows = [[writer.words(1) for _ in range(8)]]
    for number in range(height):
        days, cents, share = (writer.random.randrange(limit) for limit in (3000, 10**7, 1000))
        formatted = [excel.Styled(43831 + days, 1), excel.Styled(cents / 100, 2), excel.Styled(share / 1000, 3)]
        rows.append([number, writer.words(2), writer.words(1), writer.words(5), days, *formatted])
        day = date(2020, 1, 1) + timedelta(days)
        writer.shown.append(f"{number} {days} {day} {cents / 100:,.2f} {share / 10:.1f}%")
    return excel.xlsx_of(rows, formats=["yyyy-mm-dd", "#,##0.00", "0.0%"])


def presentation(writer, length):
    def slide():
        bullets = (powerpoint.paragraph(writer.words(9), f'lvl="{level % 2}"') for level in range(6))
        shapes = powerpoint.shape(writer.words(4), kind="title") + powerpoint.shape("".join(bullets), kind="body")
        return powerpoint.Slide(shapes, notes=writer.words(40))

    return powerpoint.pptx(*(slide() for _ in range(length)))


def generate(path, build, size):
    writer = Writer()
    path.write_bytes(build(writer, size))
    return path, " ".join(writer.shown)


def write_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("word/document.xml", "w") as member:
        for _ in range(400):
            member.write(b" " * 1_000_000)
    return path


def main():
    peer = argument_parser(__doc__).parse_args().peer_python
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(*generate(folder / "200-sections.docx", document, 200), peer)
        compare(*generate(folder / "200-slides.pptx", presentation, 200), peer)
        tenth, expected = generate(folder / "10000-rows.xlsx", workbook, 10_000)
        compare(tenth, expected, peer)
        report_growth(tenth, *generate(folder / "100000-rows.xlsx", workbook, 100_000))
        print(f"400 MB zip bomb\n  {'daedra':<11}{describe(measure(write_bomb(folder / 'bomb.docx')))}")


if __name__ == "__main__":
    main()
