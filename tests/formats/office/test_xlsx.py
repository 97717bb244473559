import warnings

import pytest

from daedra.errors import ExtractionError, NoTextError, TooLargeError
from daedra.formats.office.xlsx import convert
from tests.formats.office.excel import MAIN, Sheet, Styled, inline, rows_of, xlsx, xlsx_of
from tests.formats.office.package import rewritten, source, without, xml
from tests.formats.office.powerpoint import paragraph

STOCK = [["Item", "Count"], ["Nails", 40], ["Rope", 2]]
STOCK_TABLE = "| Item | Count |\n| --- | --- |\n| Nails | 40 |\n| Rope | 2 |"


def read(body, **options):
    return convert(source(body, **options))


def text_of(body):
    return read(body).content.removeprefix("## Data\n\n")


def one_cell(cell, **options):
    return read(xlsx(Sheet(f"<row>{cell}</row>"), **options))


def merged(*areas):
    return "<mergeCells>" + "".join(f'<mergeCell ref="{area}"/>' for area in areas) + "</mergeCells>"


def test_each_visible_sheet_is_a_table_and_the_others_are_named():
    rows = rows_of(STOCK)
    body = xlsx(Sheet(rows, "A*b*"), Sheet(rows, "Old", "hidden"), Sheet("", "Blank"), Sheet(rows, "Склад"))
    result = read(body)
    assert result.content == f"## A\\*b\\*\n\n{STOCK_TABLE}\n\n## Склад\n\n{STOCK_TABLE}"
    assert result.notes == ("Hidden sheets, read only with the option full: Old.", "Empty sheets: Blank.")
    assert "## Old (hidden)" in read(body, full=True).content


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('<c t="b"><v>0</v></c>', "FALSE"),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ("<c><f>1+1</f><v>2</v></c>", "2"),
        ('<c t="str"><f>A2</f><v>007</v></c>', "007"),
        ('<c s="1"><v>46096</v></c>', "2026-03-15"),
        ('<c s="99"><v>1.5</v></c>', "1.5"),
        ('<c s="1" t="d"><v>2026-03-15T08:00:00.5Z</v></c>', "2026-03-15"),
        ('<c s="1" t="d"><v>1900-02-28T03:00:00</v></c>', "1900-02-28"),
        ('<c s="2" t="d"><v>08:30:00</v></c>', "8:30"),
        ('<c t="d"><v>2026-03-15T00:00:00</v></c>', "2026-03-15"),
        (inline("A1", "a|b_x000D_\n*c* _x005F_x0041_"), "a\\|b<br>\\*c\\* \\_x0041\\_"),
        ('<c t="inlineStr"><is><t>東京</t><rPh><t>トウキョウ</t></rPh></is></c>', "東京"),
        (
            '<c t="inlineStr"><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></is></c>',
            "10⁶",
        ),
        ('<c t="str"><f>HYPERLINK("https://a.example/","Home")</f><v>Home</v></c>', "[Home](https://a.example/)"),
    ],
)
def test_cells_of_each_type(cell, shown):
    assert one_cell(cell, formats=[14, "h:mm"]).content == f"## Data\n\n| {shown} |\n| --- |"


def test_dates_follow_the_workbooks_date_system():
    assert "1904-01-02" in text_of(xlsx_of([[Styled(1, 1)]], formats=[14], properties='date1904="1"'))


def test_a_formula_without_a_result_is_shown_and_noted():
    result = one_cell('<c><f>SUM(B1:B9)</f><v/></c><c t="str"><f>""</f><v></v></c>')
    assert "| =SUM(B1:B9) |\n" in result.content
    assert result.notes == ("In the sheet Data, formulas saved without a result are shown as formulas (1 of them).",)


def test_empty_margins_rows_and_columns_are_dropped():
    spaced = [[], *(row for name, count in STOCK for row in ([None, name, None, count, " "], []))]
    assert text_of(xlsx_of(spaced)) == STOCK_TABLE


@pytest.mark.parametrize(
    ("above", "lines"),
    [
        ([["# Stock"]], "\\# Stock"),
        ([["Stock"], ["March"], []], "Stock\n\nMarch"),
        ([[None, "Stock"], []], "Stock"),
    ],
)
def test_title_rows_stand_above_the_table(above, lines):
    assert text_of(xlsx_of(above + STOCK)) == f"{lines}\n\n{STOCK_TABLE}"


def test_labelled_lines_stand_above_a_wider_table():
    text = text_of(xlsx_of([["Year", 2026], [], list("abcd"), [1, 2, 3, 4]]))
    assert text.startswith("Year — 2026\n\n| a | b | c | d |\n| ---")


def test_a_header_with_an_empty_corner_is_no_title():
    assert text_of(xlsx_of([[None, "Count"], ["Nails", 40]])).startswith("|  | Count |\n")


def test_merged_cells_repeat_except_in_a_banner():
    rows = [["Place", "Size", None], ["Shed", 1, 2], [None, 3, 4], ["Sold"]]
    lines = text_of(xlsx_of(rows, after=merged("B1:C1", "A2:A3", "A4:XFD4", "Z9:XFD1048576"))).splitlines()
    assert [lines[0], *lines[3:]] == ["| Place | Size | Size |", "| Shed | 3 | 4 |", "| Sold |  |  |"]


def test_hyperlinks():
    links = '<hyperlink ref="A2" r:id="web" location="top"/><hyperlink ref="A3" r:id="js"/>'
    links += '<hyperlink ref="A1" location="B2"/>'
    related = (("web", "hyperlink", "https://a.example/n"), ("js", "hyperlink", "javascript:x()"))
    result = read(xlsx(Sheet(rows_of(STOCK), after=f"<hyperlinks>{links}</hyperlinks>", related=related)))
    assert result.content.endswith(STOCK_TABLE.replace("Nails", "[Nails](https://a.example/n#top)"))
    assert result.links == ("https://a.example/n#top",)


def test_links_that_overlap_without_end_are_cut_with_a_note():
    links = "<hyperlinks>" + '<hyperlink ref="A1:XFD1048576" r:id="h"/>' * 100 + "</hyperlinks>"
    result = read(xlsx(Sheet(rows_of(STOCK), after=links, related=(("h", "hyperlink", "https://a.example/"),))))
    assert result.content.endswith("| [Rope](https://a.example/) | [2](https://a.example/) |")
    assert "overlapping links" in result.notes[0]


def test_the_declared_size_is_ignored_and_a_far_cell_costs_one_row_and_column():
    far = f'<row r="1048576">{inline("XFD1048576", "far")}</row>'
    text = text_of(xlsx(Sheet(rows_of(STOCK) + far, before='<dimension ref="A1"/>')))
    assert text.endswith("| Rope | 2 |  |\n|  |  | far |")


def test_scattered_cells_give_output_in_proportion():
    wide = "<row>" + "".join(f"<c><v>{n}</v></c>" for n in range(2000)) + "</row>"
    text = text_of(xlsx(Sheet(wide + "<row><c><v>1</v></c></row>" * 2000)))
    assert text.endswith("- BXX1: 1999")
    assert len(text) < 200 * 4000


def test_hidden_rows_and_columns_are_kept_and_noted():
    rows = rows_of(STOCK).replace('r="2"', 'r="2" hidden="1"')
    result = read(xlsx(Sheet(rows, before='<cols><col min="2" max="16384" hidden="1"/></cols>')))
    assert result.content.endswith(STOCK_TABLE)
    assert result.notes == ("The sheet Data has hidden rows (1) and columns (1), which are included.",)


def test_text_boxes_and_comments_follow_the_table():
    box = (
        f"<xdr:twoCellAnchor><xdr:sp><xdr:txBody>{paragraph('Counted twice')}</xdr:txBody></xdr:sp></xdr:twoCellAnchor>"
    )
    comment = '<commentList><comment ref="B2"><text><r><t>Rusty</t></r></text></comment></commentList>'
    members = {"xl/d.xml": xml("xdr:wsDr", box), "xl/c.xml": xml("comments", comment, MAIN)}
    sheet = Sheet(rows_of(STOCK), related=(("d", "drawing", "../d.xml"), ("c", "comments", "../c.xml")))
    assert text_of(xlsx(sheet, members=members)) == f"{STOCK_TABLE}\n\nCounted twice\n\nComments:\n\n- B2: Rusty"


def test_a_broken_stylesheet_costs_only_the_formats():
    result = read(xlsx_of(STOCK, members={"xl/styles.xml": "<styleSheet"}))
    assert result.content.endswith(STOCK_TABLE)
    assert result.notes == (
        "The part xl/styles.xml is damaged and was left out, so dates and percentages are bare numbers.",
    )


def test_damage_is_named():
    two = xlsx(Sheet(rows_of(STOCK)), Sheet(rows_of(STOCK), "Lost"))
    assert read(without(two, "xl/worksheets/sheet2.xml")).notes[0].endswith("is missing: Lost.")
    assert "damaged" in read(without(xlsx_of(STOCK), "xl/sharedStrings.xml")).notes[0]
    with pytest.raises(ExtractionError, match="damaged"):
        read(rewritten(two, "<sheetData>", "<sheetData><"))


def test_a_workbook_without_values_says_so():
    with pytest.raises(NoTextError, match="Empty sheets: Data"):
        read(xlsx(Sheet("")))


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('<c t="b"><v>true</v></c>', "TRUE"),
        ("<c><v>n/a</v></c>", "n/a"),
        ('<c r="?" s=""><v>5</v></c>', "5"),
        ('<c t="d"><v>soon</v></c>', "soon"),
        ('<c t="inlineStr"><v>text</v></c>', "text"),
        (inline("A", "_xD83D__xDE00_"), "😀"),
        ('<c t="inlineStr"><is><r><rPr><family val="99"/><vertAlign/><odd/></rPr><t>a</t></r><r/></is></c>', "a"),
    ],
)
def test_cells_that_openpyxl_refuses(cell, shown):
    assert one_cell(cell).content == f"## Data\n\n| {shown} |\n| --- |"


def test_a_stylesheet_that_breaks_the_schema_keeps_its_formats():
    body = xlsx_of([[Styled(0.5, 1)]], formats=["0%"])
    body = rewritten(rewritten(body, "<font/>", '<font><family val="34"/></font>'), "<xf ", '<xf odd="1" fontId="x" ')
    assert text_of(body).startswith("| 50% |")


def test_rows_and_cells_out_of_order_are_all_read():
    rows = f'<row r="2">{inline("B2", "d")}{inline("A2", "c")}</row>'
    rows += f'<row r="1">{inline("B1", "b")}{inline("A1", "a")}</row>'
    assert text_of(xlsx(Sheet(rows))) == "| a | b |\n| --- | --- |\n| c | d |"


@pytest.mark.parametrize(
    ("serial", "code", "shown"),
    [
        (60, 14, "1900-02-29"),
        (-3, 14, "-3"),
        (20260315, 14, "20260315"),
        (-0.0625, "[h]:mm", "-1:30"),
        (0.5, 200, "0.5"),
    ],
)
def test_what_openpyxl_would_misread_or_warn_of(serial, code, shown):
    body = xlsx_of([[Styled(serial, 1)]], after='<extLst><ext uri="x"/></extLst>', formats=[code, "0%"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert text_of(body).startswith(f"| {shown} |")


def test_an_escaped_underscore_in_a_shared_string():
    assert text_of(xlsx_of([["a_x005F_x0041_b"]])).startswith("| a_x0041_b |")


def test_endless_styles_are_refused(monkeypatch):
    monkeypatch.setattr("daedra.formats.office.xlsx.package.MAX_ELEMENTS", 50)
    with pytest.raises(TooLargeError, match="styles"):
        read(xlsx_of(STOCK, formats=[1] * 60))


@pytest.mark.parametrize(
    ("identifier", "shown"),
    [
        (4, "1,234.50"),
        (7, "$1,234.50"),
        (22, "1903-05-18 12:00"),
        (31, "1903-05-18"),
        (44, "$1,234.50"),
        (47, "00:00.0"),
    ],
)
def test_built_in_formats(identifier, shown):
    assert text_of(xlsx_of([[Styled(1234.5, 1)]], formats=[identifier])).startswith(f"| {shown} |")
