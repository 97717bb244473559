import pytest

from daedra.errors import NoTextError
from daedra.formats.office.pptx import convert
from tests.formats.office.package import chart, source, without, xml
from tests.formats.office.powerpoint import Slide, frame, page, paragraph, pptx, shape


def read(body, **options):
    return convert(source(body, **options))


def text_of(shapes, related=(), **options):
    return read(pptx(Slide(shapes, related=related), **options)).content.removeprefix("## Slide 1\n\n")


def test_slides_come_in_order_with_titles_first_and_notes_last():
    first = Slide(shape("Lead") + shape("Tides", "title") + shape("1", "sldNum"), notes="Speak *slowly*")
    result = read(pptx(first, Slide(shape("Spare"), attributes='show="0"')))
    assert result.title == "Tides"
    assert result.content == (
        "## Slide 1: Tides\n\nLead\n\n> Speaker notes:\n>\n> Speak \\*slowly\\*\n\n## Slide 2 (hidden)\n\nSpare"
    )


@pytest.mark.parametrize(("size", "expected"), [(4000, "## Slide 1: Top\n\nRest"), (1000, "Top\n\nRest")])
def test_a_large_text_box_at_the_top_is_the_title(size, expected):
    def box(text, points, top):
        return shape(f'<a:p><a:r><a:rPr sz="{points}"/><a:t>{text}</a:t></a:r></a:p>').replace('y="0"', f'y="{top}"')

    assert text_of(box("Rest", 1800, 900) + box("Top", size, 10)) == expected


def test_bullets_are_inherited_from_the_master_unless_the_layout_or_paragraph_says_no():
    lines = paragraph("a") + paragraph("b", 'lvl="1"') + paragraph("c", bullet="<a:buNone/>")
    plain = shape("<a:lstStyle><a:lvl1pPr><a:buNone/></a:lvl1pPr></a:lstStyle>", "body", 2)
    assert text_of(shape(lines, "body") + shape("d", "body", 2), layout=plain) == "- a\n  - b\n\nc\n\nd"


def test_numbering_goes_on_past_deeper_items_which_restart():
    top = paragraph("x", bullet='<a:buAutoNum type="arabicPeriod" startAt="3"/>')
    sub = paragraph("y", 'lvl="1"', '<a:buAutoNum type="alphaLcParenR"/>')
    assert text_of(shape(top + sub + sub + top + sub)) == "3. x\n   - a) y\n   - b) y\n4. x\n   - a) y"


def test_groups_are_read_alternatives_once_and_hidden_shapes_not():
    branches = f"<mc:Choice>{shape('b')}</mc:Choice><mc:Fallback>{shape('b')}</mc:Fallback>"
    twice = f"<mc:AlternateContent>{branches}</mc:AlternateContent>"
    hidden = shape("c", identity='hidden="1"')
    assert text_of(f"<p:grpSp><p:grpSp>{shape('a')}</p:grpSp>{twice}{hidden}</p:grpSp>") == "a\n\nb"


def test_a_table_with_merged_cells():
    def cell(text, attributes=""):
        return f"<a:tc {attributes}><a:txBody>{paragraph(text)}</a:txBody></a:tc>"

    rows = [cell("a", 'rowSpan="2"') + cell("b|c"), cell("", 'vMerge="1"') + cell("d")]
    table = "".join(f"<a:tr>{row}</a:tr>" for row in rows)
    assert text_of(frame(f"<a:tbl>{table}</a:tbl>")) == "| a | b\\|c |\n| --- | --- |\n| a | d |"


def test_links_emphasis_and_line_breaks():
    runs = (
        '<a:r><a:rPr b="1"/><a:t>See</a:t></a:r><a:br/><a:r><a:rPr><a:hlinkClick r:id="h"/></a:rPr><a:t>it</a:t></a:r>'
    )
    related = (("h", "hyperlink", "https://a.example/"),)
    assert text_of(shape(f"<a:p>{runs}</a:p>"), related) == "**See**  \n[it](https://a.example/)"


def test_a_chart_gives_its_figures():
    members = {"ppt/chart.xml": chart("Share", ["May", "June"], North=[0.25, 0.5], South=[0.75, 0.5])}
    assert text_of(frame('<c:chart r:id="c"/>'), (("c", "chart", "../chart.xml"),), members=members) == (
        "Chart: Share\n\n|  | North | South |\n| --- | --- | --- |\n| May | 25% | 75% |\n| June | 50% | 50% |"
    )


def test_smartart_is_an_outline():
    points = "".join(f'<dgm:pt modelId="{name}"><dgm:t>{paragraph(name)}</dgm:t></dgm:pt>' for name in "cba")
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in ("0b1", "0a0", "ac0")
    )
    members = {"ppt/data.xml": xml("dgm:dataModel", f'<dgm:pt modelId="0"/>{points}{links}')}
    related = (("d", "diagramData", "../data.xml"),)
    assert text_of(frame('<dgm:relIds r:dm="d"/>'), related, members=members) == "- a\n  - c\n- b"


def test_comments_follow_their_slide():
    members = {"ppt/c.xml": xml("p:cmLst", "<p:cm><p:text>Too long</p:text></p:cm>")}
    assert text_of(shape("a"), (("c", "comments", "../c.xml"),), members=members) == "a\n\n> Comment: Too long"


def test_a_footer_is_given_once():
    slide = Slide(shape("Harbour board", "ftr"))
    assert read(pptx(slide, slide)).content.count("Harbour board") == 1


def test_pictures_are_text_only_on_request():
    picture = '<p:pic><p:nvPicPr><p:cNvPr descr="A weir"/></p:nvPicPr><a:blip r:embed="i"/></p:pic>'
    body = pptx(Slide(picture, related=(("i", "image", "../media/1.png"),)))
    assert read(body, include_images=True).content.endswith("![A weir](ppt/media/1.png)")
    with pytest.raises(NoTextError):
        read(body)


def test_a_missing_slide_is_named():
    result = read(without(pptx(Slide(shape("a")), Slide(shape("b"))), "ppt/slides/slide2.xml"))
    assert (result.content, result.notes) == ("## Slide 2\n\nb", ("Slides that are missing or damaged: 1.",))


def placed(content, x, y, **options):
    return shape(content, **options).replace('x="0" y="0"', f'x="{x}" y="{y}"')


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ([("c", 0, 40), ("a", 1, 0), ("b", 0, 20)], "abc"),
        ([("b", 20, 0), ("a", 0, 2)], "ab"),
        # A grid keeps its author's order, whether that is by columns or by rows.
        ([("a", 0, 0), ("b", 0, 20), ("c", 20, 0), ("d", 20, 20)], "abcd"),
        ([("a", 0, 0), ("b", 20, 0), ("c", 0, 20), ("d", 20, 20)], "abcd"),
        ([("ב", 0, 0), ("א", 20, 0)], "אב"),
    ],
)
def test_shapes_are_read_as_they_are_placed(shapes, expected):
    assert text_of("".join(placed(*each) for each in shapes)) == "\n\n".join(expected)


def test_a_placeholder_is_where_its_layout_puts_it():
    body = shape("a", "subTitle").replace("a:xfrm", "a:none")
    assert text_of(placed("b", 0, 50) + body, layout=placed("", 0, 10, kind="subTitle")) == "a\n\nb"


def test_text_in_the_colour_of_the_background_is_left_out_unless_a_shape_lies_under_it():
    white = '<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>'
    text = shape(f"<a:p><a:r><a:t>Rye 12</a:t></a:r><a:r><a:rPr>{white}</a:rPr><a:t>.50</a:t></a:r></a:p>")
    banner = shape("").replace("</p:spPr>", "<a:gradFill/></p:spPr>")
    master = page("p:sldMaster", "").replace("<p:cSld>", f"<p:cSld><p:bg><p:bgPr>{white}</p:bgPr></p:bg>")
    members = {"ppt/master.xml": master}
    assert read(pptx(Slide(text), members=members)).content.endswith("Rye 12")
    assert read(pptx(Slide(text), layout=banner, members=members)).content.endswith("Rye 12.50")
    far = '<a:xfrm%s><a:off x="90000000" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>'
    for kind, look, ending in [
        ("sp", far % "" + "<a:gradFill/>", "12"),
        ("sp", far % ' rot="5400000"' + "<a:gradFill/>", "12.50"),
        ("cxnSp", far % "" + '<a:ln w="720000"/>', "12.50"),
    ]:
        other = f"<p:{kind}><p:spPr>{look}</p:spPr></p:{kind}>"
        assert read(pptx(Slide(other + text), members=members)).content.endswith(ending)
