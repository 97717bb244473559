"""What only the looks of a Word page or an Excel sheet say."""

import io

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Color, Font, PatternFill
from openpyxl.writer.theme import theme_xml

from tests.support.extracting import read

from .excel import Sheet, rows_of, xlsx, xlsx_of
from .package import xml
from .word import cell, definition, docx, instance, item, level, paragraph, run, style, table

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="1F3864"/>'
BANNER = "<w:r><w:drawing><wp:anchor><wp:wrapNone/></wp:anchor></w:drawing></w:r>"
STYLES = (
    style("Ghost", "Ghost", f"<w:rPr>{WHITE}</w:rPr>")
    + style("Band", "Band", f"<w:pPr>{NAVY}</w:pPr><w:rPr>{WHITE}</w:rPr>")
    + '<w:style w:type="table" w:styleId="Dark">'
    + f'<w:tblStylePr w:type="firstRow"><w:tcPr>{NAVY}</w:tcPr></w:tblStylePr></w:style>'
)
SECRET = paragraph(run("Rye", WHITE))
LOW_BANNER = BANNER.replace(
    "<wp:wrapNone/>",
    '<wp:positionV relativeFrom="paragraph"><wp:posOffset>0</wp:posOffset></wp:positionV>'
    '<wp:extent cy="250000"/><wp:wrapNone/>',
)


def styled_table(*rows):
    return table(*rows).replace("<w:tr>", '<w:tblPr><w:tblStyle w:val="Dark"/></w:tblPr><w:tr>', 1)


def text_box(fill):
    content = f"<v:textbox><w:txbxContent>{SECRET}</w:txbxContent></v:textbox>"
    return f"<w:r><w:pict><v:shape {fill}>{content}</v:shape></w:pict></w:r>"


@pytest.mark.parametrize(
    "hidden",
    [
        SECRET,
        paragraph(run("Rye", '<w:color w:val="FDFDFD"/>')),
        paragraph(run("Rye", '<w:sz w:val="2"/>')),
        paragraph(run("Rye", '<w:highlight w:val="black"/>')),
        paragraph(run("Rye", '<w:color w:val="1F3864"/>'), NAVY),
        paragraph("Rye", style="Ghost"),
        table([cell(SECRET, '<w:shd w:val="clear" w:fill="auto"/>'), cell("Oats")]),
        styled_table([cell("Flour"), cell("Sacks")], [cell(SECRET), cell("4")]),
        paragraph(text_box('fillcolor="white"')),
        paragraph(text_box('filled="f"')),
        paragraph(BANNER.replace("<wp:anchor>", '<wp:anchor behindDoc="0">')) + SECRET,
        paragraph(LOW_BANNER) + paragraph("Oats") * 3 + SECRET,
    ],
)
def test_word_text_that_cannot_be_seen_is_left_out(hidden):
    page = read(docx(paragraph("Prices") + hidden, styles=STYLES))
    assert "Rye" not in page.content and "does not show" in page.notes[0]


@pytest.mark.parametrize(
    "shown",
    [
        paragraph(run("Rye", WHITE + NAVY)),
        paragraph(run("Rye", WHITE + '<w:highlight w:val="darkBlue"/>')),
        paragraph(run("Rye", WHITE), NAVY),
        paragraph("Rye", style="Band"),
        table([cell(SECRET, NAVY), cell("Oats")]),
        styled_table([cell(SECRET), cell("Oats")]),
        paragraph(LOW_BANNER) + SECRET,
        paragraph(BANNER) + SECRET,
        paragraph(text_box('fillcolor="#1f3864"')),
        paragraph(LOW_BANNER) + paragraph("Oats") * 3 + paragraph(text_box('filled="f"')),
        paragraph("Oats", NAVY) + paragraph(text_box('filled="f"')),
    ],
)
def test_white_text_on_a_dark_ground_is_kept(shown):
    page = read(docx(shown, styles=STYLES))
    assert "Rye" in page.content and not page.notes


@pytest.mark.parametrize(("width", "is_kept"), [(5_400_000, True), (900_000, False)])
@pytest.mark.parametrize(("kind", "root"), [("header", "w:hdr"), ("footer", "w:ftr")])
def test_a_band_in_a_header_or_footer_may_be_a_ground_but_a_logo_is_none(kind, root, width, is_kept):
    shape = paragraph(BANNER.replace("<wp:wrapNone/>", f'<wp:extent cx="{width}" cy="900000"/><wp:wrapNone/>'))
    file = docx(paragraph("Prices") + SECRET, [("h", kind, "h.xml")], {"word/h.xml": xml(root, shape)})
    assert ("Rye" in read(file).content) == is_kept


def test_ticks_in_wingdings_are_kept_in_text_and_as_bullets():
    font = '<w:rFonts w:ascii="%s"/>'
    numbering = definition(1, level(0, "bullet", "\uf0fb", f"<w:rPr>{font % 'Wingdings'}</w:rPr>")) + instance(1, 1)
    body = paragraph(run("a", font % "Webdings") + run(" Bikes")) + item("Dogs", 1)
    assert read(docx(body, numbering=numbering)).content == "✓ Bikes\n\n- ✗ Dogs"


def test_indented_monospaced_lines_are_code():
    lines = [paragraph(run(line, '<w:rFonts w:ascii="Menlo"/>')) for line in ("if tide:", "  grind()", "rest()")]
    assert read(docx("".join(lines))).content == "```\nif tide:\n  grind()\nrest()\n```"
    assert read(docx(lines[0] + lines[2])).content == "if tide:\n\nrest()"


def test_a_gap_in_a_nested_table_is_marked():
    inner = table([cell("Day"), cell("Rye"), cell("Oats")], [cell("Monday"), cell(""), cell("8")])
    assert "Monday; (empty); 8" in read(docx(table([cell("Mill"), cell("Sacks")], [cell("Old"), cell(inner)]))).content


def math(tag, **parts):
    return f"<m:{tag}>{''.join(f'<m:{name}>{content}</m:{name}>' for name, content in parts.items())}</m:{tag}>"


def typed(text):
    return math("r", t=text)


HALF = math("f", num=typed("1"), den=typed("2"))


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (math("sSup", e=HALF, sup=typed("n")), "(1/2)^n"),
        (math("sSup", e=typed("a+b"), sup=typed("2")), "(a+b)^2"),
        (math("sSup", e=math("d", e=typed("a+b")), sup=typed("2")), "(a+b)^2"),
        (math("sSup", e=math("sSup", e=typed("a"), sup=typed("2")), sup=typed("3")), "(a^2)^3"),
        (typed("3") + HALF, "3 1/2"),
        (math("rad", e=typed("2")) + typed("x"), "√2 x"),
        (math("nary", e=typed("a+b")) + typed("+c"), "∫ (a+b)+c"),
        (typed("a=1") + "</m:oMath><m:oMath>" + typed("2=b"), "a=1; 2=b"),
    ],
)
def test_an_equation_keeps_its_grouping(equation, expected):
    assert read(docx(paragraph(f"<m:oMath>{equation}</m:oMath>"))).content == expected


def sheet_text(rows, **styles):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, look in styles.items():
        setattr(book.active[name], type(look).__name__.lower(), look)
    file = io.BytesIO()
    book.save(file)
    return read(file.getvalue()).content


def test_struck_cells_struck_runs_and_wingdings():
    changed = CellRichText(TextBlock(InlineFont(strike=True), "10"), " 12")
    rows = [["Flour", "Old", "Price", "Fresh"], ["Rye", 9, changed, "ü"]]
    assert "| Rye | ~~9~~ | ~~10~~ 12 | ✓ |" in sheet_text(rows, B2=Font(strike=True), D2=Font(name="Wingdings"))


def test_indents_are_marked_only_where_they_differ():
    rows = [["Crop", "Tons"], ["Grain", 9], ["Wheat", 5], ["Spelt", 2]]
    content = sheet_text(rows, A3=Alignment(indent=2), A4=Alignment(indent=4))
    assert content.endswith("| Grain | 9 |\n| · Wheat | 5 |\n| · · Spelt | 2 |")
    assert "| · Wheat |" in sheet_text([*rows[:2], ["   Wheat", 5]])
    assert "·" not in sheet_text(rows, **dict.fromkeys(("A2", "A3", "A4"), Alignment(indent=1)))


def test_tables_side_by_side_are_given_apart_but_a_spacer_column_parts_nothing():
    apart = [["Mill", "Sacks", None, "Day", "Wind"], ["Old", 4, None, "Monday", 7], ["New", 5, None, "Friday", 2]]
    assert "| New | 5 |\n\n| Day | Wind |" in read(xlsx_of(apart)).content
    spaced = [["Mill", "2023", None, "2024", "2025"], ["Old", 4, None, 6, 7], ["New", 5, None, 8, 2]]
    assert "| New | 5 | 8 | 2 |" in read(xlsx_of(spaced)).content


@pytest.mark.parametrize("gap", [[], [[]]])
def test_tables_side_by_side_are_given_apart_between_a_title_and_a_wide_table(gap):
    apart = [["Mill", "Sacks", None, "Day", "Wind"], ["Old", 4, None, "Monday", 7], ["New", 5, None, "Friday", 2]]
    wide = [["Flour", "A", "B", "C", "D"], ["Rye", 1, 2, 3, 4]]
    for rows in ([[None, None, "Report"], *gap, *apart, [], *wide], [*wide, [], ["Mills"], *gap, *apart]):
        content = read(xlsx_of(rows)).content
        assert "| Mill | Sacks |\n" in content and "| New | 5 |\n\n| Day | Wind |\n" in content
        assert "| Flour | A | B | C | D |\n| --- |" in content


def test_rows_that_leave_a_column_of_their_table_empty_stay_in_it():
    rows = [["Mill", "Sacks", "Note", "Day", "Wind"], ["Top", 1, "new", "Sunday", 3], []]
    rows += [["Old", 4, None, "Monday", 7], ["New", 5, None, "Friday", 2], ["Low", 6, None, "Friday", 1]]
    assert "| Old | 4 |  | Monday | 7 |" in read(xlsx_of(rows)).content


def test_white_cells_and_runs_are_left_out_unless_they_have_a_fill():
    white = Font(color="FFFFFF")
    mixed = CellRichText(TextBlock(InlineFont(color="FFFFFF"), "10"), "12")
    rows = [["Flour", "Old", "Price"], ["Rye", 9, mixed]]
    assert "| Rye |  | 12 |" in sheet_text(rows, B2=white)
    assert "| Rye | 9 |" in sheet_text(rows, B2=Font(color="FFFFFF", outline=True))
    book = openpyxl.Workbook()
    book.active["A1"] = "Flour"
    book.active["A1"].font, book.active["A1"].fill = white, PatternFill("solid", fgColor="1F3864")
    book.save(file := io.BytesIO())
    assert "Flour" in read(file.getvalue()).content


def test_white_text_that_runs_over_onto_a_fill_is_kept():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "Flour prices of the year", "Rye"
    book.active["A1"].font, book.active["B1"].fill = Font(color="FFFFFF"), PatternFill("solid", fgColor="1F3864")
    book.save(file := io.BytesIO())
    assert "Flour prices" in read(file.getvalue()).content


@pytest.mark.parametrize(("colour", "is_shown"), [("FFFFFF", False), ("1F3864", True)])
def test_text_in_the_themes_background_colour_is_left_out_only_if_that_is_white(colour, is_shown):
    book = openpyxl.Workbook()
    book.loaded_theme = theme_xml.replace('<a:sysClr val="window" lastClr="FFFFFF"/>', f'<a:srgbClr val="{colour}"/>')
    book.active["A1"], book.active["A2"] = "Flour", "Rye"
    book.active["A1"].font = Font(color=Color(theme=0))
    book.save(file := io.BytesIO())
    assert ("Flour" in read(file.getvalue()).content) == is_shown


def test_check_boxes_stand_in_their_cells():
    def control(kind, label, anchor, checked=""):
        data = f'<x:ClientData ObjectType="{kind}"><x:Anchor>{anchor}</x:Anchor>{checked}</x:ClientData>'
        return f"<v:shape><v:textbox><div>{label}</div></v:textbox>{data}</v:shape>"

    vml = control("Checkbox", "Sifted<br>twice", "1,2,0,18,1,60,2,1", "<x:Checked>1</x:Checked>")
    vml += control("Radio", "Coarse", "1,2,2,1,1,60,2,19")
    sheet = Sheet(rows_of([["Flour", "State"], ["Rye"], ["Oats"]]), related=[("v", "vmlDrawing", "/xl/form.vml")])
    content = read(xlsx(sheet, members={"xl/form.vml": f"<xml>{vml}</xml>"})).content
    assert content.endswith("| Rye | ☒ Sifted twice |\n| Oats | ○ Coarse |")


def test_an_xml_spreadsheet_keeps_its_columns():
    def data(text, attributes="", kind="String"):
        return f'<Cell {attributes}><Data ss:Type="{kind}">{text}</Data></Cell>'

    share = data("0.25", 'ss:Index="3" ss:StyleID="p"', "Number")
    body = f"""<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
        <Styles><Style ss:ID="p"><NumberFormat ss:Format="0%"/></Style></Styles><Worksheet ss:Name="Mill"><Table>
        <Row>{data("Flour")}{data("Sacks")}{data("Share")}</Row><Row>{data("Rye")}{share}</Row>
        </Table></Worksheet></Workbook>"""
    assert read(body.encode()).content.endswith("| Rye |  | 25% |")


def test_a_far_column_of_an_xml_spreadsheet_is_one_more_column():
    rows = "".join(
        f'<Row><Cell><Data>{first}</Data></Cell><Cell ss:Index="900000000"><Data>{second}</Data></Cell></Row>'
        for first, second in [("Flour", "Sacks"), ("Rye", "4")]
    )
    body = f"""<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
        <Worksheet ss:Name="Mill"><Table>{rows}</Table></Worksheet></Workbook>"""
    assert read(body.encode()).content.endswith("| Rye | 4 |")
