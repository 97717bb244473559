"""A head of two rows gives the same Markdown in every format that can tell its head rows."""

import pytest

from tests.formats.office import excel, powerpoint, word
from tests.support.extracting import read
from tests.support.pdf import pdf, text

HEAD = "| Day | Level High | Level Low |\n| --- | --- | --- |\n"
TABLE = HEAD + "| Monday | 4.6 | 0.5 |"
DATA = ["Monday", "4.6", "0.5"]
REPEAT_AS_HEADER = "<w:trPr><w:tblHeader/></w:trPr>"
WIDE = '<w:gridSpan w:val="2"/>'


def markup(tag):
    head = f'<tr><{tag} rowspan="2">Day</{tag}><{tag} colspan="2">Level</{tag}></tr>'
    head += f"<tr><{tag}>High</{tag}><{tag}>Low</{tag}></tr>"
    return f"<table>{head}<tr>{''.join(f'<td>{value}</td>' for value in DATA)}</tr></table>"


def jats():
    return f"<article><front/><body><table-wrap>{markup('th')}</table-wrap></body></article>"


def word_row(*texts, mark=""):
    return [mark, *map(word.cell, texts)]


def word_rows(mark=""):
    return (
        [mark, word.cell("Day", '<w:vMerge w:val="restart"/>'), word.cell("Level", WIDE)],
        [mark, word.cell("", "<w:vMerge/>"), word.cell("High"), word.cell("Low")],
        word_row(*DATA),
    )


def docx(*rows):
    return word.docx(word.table(*rows))


def xlsx():
    merged = '<mergeCells><mergeCell ref="B3:B4"/><mergeCell ref="C3:D3"/></mergeCells>'
    return excel.xlsx_of([["Tides"], [], [None, "Day", "Level"], [None, None, "High", "Low"], [None, *DATA]], merged)


def pptx():
    def cell(value, span=""):
        return f"<a:tc {span}><a:txBody>{powerpoint.paragraph(value)}</a:txBody></a:tc>"

    rows = [
        cell("Day", 'rowSpan="2"') + cell("Level", 'gridSpan="2"') + cell("", 'hMerge="1"'),
        cell("", 'vMerge="1"') + cell("High") + cell("Low"),
        "".join(map(cell, DATA)),
    ]
    table = "".join(f"<a:tr>{row}</a:tr>" for row in rows)
    return powerpoint.pptx(powerpoint.Slide(powerpoint.frame(f"<a:tbl>{table}</a:tbl>")))


def tagged_pdf(*later_pages):
    """The builder numbers the fonts after its own six, so the structure's elements are passed to it as fonts."""
    rows = [
        [("TH", "Day", 72, "/RowSpan 2"), ("TH", "Level", 200, "/ColSpan 2")],
        [("TH", "High", 200, ""), ("TH", "Low", 300, "")],
        [("TD", value, x, "") for value, x in zip(DATA, (72, 200, 300), strict=True)],
    ]
    table, first_row, first_cell = 7, 8, 11
    content, row_elements, cell_elements = b"", [], []
    for index, row in enumerate(rows):
        kids = " ".join(f"{first_cell + len(cell_elements) + at} 0 R" for at in range(len(row)))
        row_elements.append(f"<< /S /TR /P {table} 0 R /K [{kids}] >>")
        for kind, value, x, span in row:
            content += b"/P << /MCID %d >> BDC %s EMC\n" % (len(cell_elements), text(value, x, 200 + 16 * index))
            cell_elements.append(f"<< /S /{kind} /P {first_row + index} 0 R /A << {span} >> >>")
    elements = ["<< /S /Table >>", *row_elements, *cell_elements]
    parents = " ".join(f"{first_cell + at} 0 R" for at in range(len(cell_elements)))
    return pdf(
        content,
        *later_pages,
        fonts={f"Element{at}": element.encode() for at, element in enumerate(elements)},
        catalog=f"/StructTreeRoot << /ParentTree << /Nums [0 [{parents}]] >> >>".encode(),
        page_entries=b"/StructParents 0",
    )


FILES = {
    "marked.html": lambda: markup("th"),
    "unmarked.html": lambda: markup("td"),
    "article.nxml": jats,
    "marked.docx": lambda: docx(*word_rows(REPEAT_AS_HEADER)),
    "unmarked.docx": lambda: docx(*word_rows()),
    "only-marked.docx": lambda: docx(
        word_row("Day", "Level", "Level", mark=REPEAT_AS_HEADER),
        word_row("", "High", "Low", mark=REPEAT_AS_HEADER),
        word_row(*DATA),
    ),
    "titled.docx": lambda: docx([word.cell("Tides", '<w:gridSpan w:val="3"/>')], *word_rows()),
    "sheet.xlsx": xlsx,
    "slide.pptx": pptx,
    "tagged.pdf": tagged_pdf,
}


@pytest.mark.parametrize("name", FILES)
def test_a_head_of_two_rows_is_merged(name):
    content = read(FILES[name](), url=f"https://example.org/{name}").content
    assert content.split("\n\n")[-1] == TABLE


def test_the_next_page_of_a_pdf_table_gets_the_whole_head():
    rows = [["Tuesday", "4.7", "0.4"], ["Friday", "4.8", "0.3"], ["Sunday", "4.9", "0.2"]]
    rest = b"".join(
        text(value, x, 100 + 16 * index)
        for index, row in enumerate(rows)
        for value, x in zip(row, (72, 200, 300), strict=True)
    )
    assert f"<!-- page 2 -->\n\n{HEAD}| Tuesday | 4.7 | 0.4 |" in read(tagged_pdf(rest)).content


@pytest.mark.parametrize(
    "marks",
    [
        [REPEAT_AS_HEADER] * 3,
        [REPEAT_AS_HEADER, '<w:trPr><w:tblHeader w:val="0"/></w:trPr>', ""],
        ["", REPEAT_AS_HEADER, ""],
    ],
    ids=["every row", "switched off", "not at the top"],
)
def test_a_mark_that_word_does_not_repeat_leaves_the_data_alone(marks):
    rows = [["Day", "High"], ["Monday", "4.6"], ["Tuesday", "4.7"]]
    body = docx(*(word_row(*row, mark=mark) for row, mark in zip(rows, marks, strict=True)))
    assert read(body).content == "| Day | High |\n| --- | --- |\n| Monday | 4.6 |\n| Tuesday | 4.7 |"
