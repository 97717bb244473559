"""The inputs that are not text. They are built in code, so that a change to one can be read."""

from tests.formats.office import excel, powerpoint, word
from tests.formats.office.package import chart
from tests.support.extracting import zip_of
from tests.support.pdf import HEIGHT, lines, pdf, text

ODF = "urn:oasis:names:tc:opendocument:xmlns"
LEVELS = [
    ["Day", "High", "Low"],
    ["Wednesday", "4.61", "0.52"],
    ["Thursday", "4.88", "0.31"],
    ["Friday", "4.79", "0.40"],
]
PROSE = [
    "A radar gauge has stood at the end of the north pier",
    "since Monday. It takes a new and independent mea-",
    "surement of the water every six minutes, and sends",
    "it to the office.",
]


def _pdf_rows(rows, top):
    return b"".join(
        text(value, 80 + 100 * column, top + 20 * index, font="Plain" if index else "Bold")
        for index, row in enumerate(rows)
        for column, value in enumerate(row)
    )


def _pdf_box(left, top, width, height=20):
    return b"%d %d %d %d re S\n" % (left, HEIGHT - top - height, width, height)


def report_pdf():
    first = (
        text("Tide report", y=100, size=20, font="Bold")
        + text("1 The gauge", y=150, size=14, font="Bold")
        + lines(PROSE, y=175)
        + lines(["• Clean the dish in spring.", "• Check the mast after a storm."], y=240)
        + lines(["gauge read --last 2", "gauge export levels.csv"], y=290, font="Mono")
    )
    second = (
        text("2 Levels", y=100, size=14, font="Bold")
        + text("The levels are in metres above the chart datum.", y=125)
        + _pdf_rows(LEVELS, 160)
    )
    pages = [page + text(str(number), 300, 760) for number, page in enumerate([first, second], 1)]
    return pdf(*pages, info={"Title": "Tide report", "Author": "Harbour Office"})


def two_columns_pdf():
    right = [
        "The old float stays in service for a year, so that the",
        "two records can be compared. So far they differ by",
        "less than two centimetres, which is within the error",
        "of the float.",
    ]
    rows = (text(left, 72, 150 + 12 * at) + text(right[at], 330, 150 + 12 * at) for at, left in enumerate(PROSE))
    return pdf(text("Two gauges side by side", 200, 100, size=18, font="Bold") + b"".join(rows))


def ruled_table_pdf():
    head = (
        _pdf_box(72, 146, 100, 40)
        + text("Day", 80, 160, font="Bold")
        + _pdf_box(172, 146, 200)
        + text("Level", 260, 160, font="Bold")
        + _pdf_box(172, 166, 100)
        + text("High", 180, 180, font="Bold")
        + _pdf_box(272, 166, 100)
        + text("Low", 280, 180, font="Bold")
    )
    body = b"".join(
        _pdf_box(72 + 100 * column, 186 + 20 * index, 100) + text(value, 80 + 100 * column, 200 + 20 * index)
        for index, row in enumerate(LEVELS[1:])
        for column, value in enumerate(row)
    )
    return pdf(text("Table 1: Water level in metres", y=130) + head + body)


def report_docx():
    link = f'<w:hyperlink r:id="data">{word.run("the data")}</w:hyperlink>'
    note = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    body = (
        word.paragraph("Tide report", style="Title")
        + word.paragraph(word.run("The gauge is ") + word.run("new", "<w:b/>") + word.run(". See ") + link + note)
        + word.paragraph("Upkeep", style="Heading2")
        + word.item("Clean the dish.", 1)
        + word.item("Use fresh water.", 1, 1)
        + word.item("Check the mast.", 1)
        + word.paragraph("Levels", style="Heading2")
        + word.table(*([word.cell(value) for value in row] for row in LEVELS))
    )
    levels = word.level(0, "decimal", "%1."), word.level(1, "lowerLetter", "(%2)")
    return word.docx(
        body,
        related=[("data", "hyperlink", "https://example.org/data")],
        styles=word.style("Title", "Title") + word.style("Heading2", "heading 2"),
        numbering=word.definition(1, *levels) + word.instance(1, 1),
        footnotes=f'<w:footnote w:id="1">{word.paragraph("Updated every hour.")}</w:footnote>',
    )


def merged_cells_docx():
    cell, starts, continues = word.cell, '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    return word.docx(
        word.table(
            [cell("Day", starts), cell("Level", '<w:gridSpan w:val="2"/>')],
            [cell("", continues), cell("High"), cell("Low")],
            [cell("Wednesday", starts), cell("4.61"), cell("0.52")],
            [cell("", continues), cell("4.58"), cell("0.55")],
            [cell("Thursday"), cell("not measured", '<w:gridSpan w:val="2"/>')],
        )
    )


def workbook_xlsx():
    fees = [
        ["Mooring fees"],
        [],
        ["Boat", "Paid on", "Fee", "Discount"],
        ["Tern", excel.Styled(45366, 1), excel.Styled(1250, 2), excel.Styled(0.1, 3)],
        ["Puffin | II", None, excel.Styled(980.5, 2)],
    ]
    levels = [["Day", "Level"], [None, "High", "Low"], ["Wednesday", 4.61, 0.52], [None, 4.58, 0.55]]
    merged = "".join(f'<mergeCell ref="{area}"/>' for area in ("A1:A2", "B1:C1", "A3:A4"))
    return excel.xlsx(
        excel.Sheet(excel.rows_of(fees), "Fees"),
        excel.Sheet(excel.rows_of(levels), "Levels", after=f"<mergeCells>{merged}</mergeCells>"),
        excel.Sheet(excel.rows_of([["Draft"]]), "Old", "hidden"),
        formats=["yyyy-mm-dd", '"€"#,##0.00', "0%"],
    )


def slides_pptx():
    shape, paragraph, frame = powerpoint.shape, powerpoint.paragraph, powerpoint.frame

    def row(*cells):
        written = (f"<a:tc {span}><a:txBody>{paragraph(value)}</a:txBody></a:tc>" for value, span in cells)
        return f"<a:tr>{''.join(written)}</a:tr>"

    table = (
        row(("Day", 'rowSpan="2"'), ("Level", 'gridSpan="2"'), ("", 'hMerge="1"'))
        + row(("", 'vMerge="1"'), ("High", ""), ("Low", ""))
        + row(("Wednesday", ""), ("4.61", ""), ("0.52", ""))
    )
    points = paragraph("Radar") + paragraph("No moving parts", 'lvl="1"') + paragraph("Float")
    return powerpoint.pptx(
        powerpoint.Slide(shape("Two gauges", "title") + shape(points, "body"), notes="Show the mast."),
        powerpoint.Slide(shape("Levels", "title") + frame(f'<a:tbl><a:tblPr firstRow="1"/>{table}</a:tbl>')),
        powerpoint.Slide(
            shape("Uptime", "title") + frame('<c:chart r:id="chart"/>'), related=(("chart", "chart", "/ppt/chart.xml"),)
        ),
        members={"ppt/chart.xml": chart("Hours with a reading", ["March", "April"], Radar=[0.99, 1], Float=[0.8, 0.9])},
    )


def _opendocument(kind, body):
    prefixes = " ".join(f"xmlns:{name}='{ODF}:{name}:1.0'" for name in ("office", "text", "table"))
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zip_of(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {prefixes}>{content}</office:document-content>",
        }
    )


def _opendocument_table():
    cell = "<table:table-cell office:value-type='string'><text:p>{}</text:p></table:table-cell>"
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in LEVELS)
    return f"<table:table table:name='Levels'>{rows}</table:table>"


def report_odt():
    start = "<text:h text:outline-level='1'>Tide report</text:h><text:p>The levels are in metres.</text:p>"
    return _opendocument("text", start + _opendocument_table())


def levels_ods():
    return _opendocument("spreadsheet", _opendocument_table())


def book_epub():
    chapter = "<h1>The bar</h1><p>Cross it at <em>half tide</em>.</p><ul><li>Keep the buoy to port.</li></ul>"
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container><rootfiles><rootfile full-path='a.opf'/></rootfiles></container>",
            "a.opf": "<package><manifest><item id='c' href='c.xhtml' media-type='application/xhtml+xml'/></manifest>"
            "<spine><itemref idref='c'/></spine></package>",
            "c.xhtml": f"<html><body>{chapter}</body></html>",
        }
    )


BUILDERS = {
    "report.pdf": report_pdf,
    "two_columns.pdf": two_columns_pdf,
    "ruled_table.pdf": ruled_table_pdf,
    "report.docx": report_docx,
    "merged_cells.docx": merged_cells_docx,
    "workbook.xlsx": workbook_xlsx,
    "slides.pptx": slides_pptx,
    "report.odt": report_odt,
    "levels.ods": levels_ods,
    "book.epub": book_epub,
}
