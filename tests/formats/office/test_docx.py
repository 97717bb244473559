import pytest

from daedra.errors import ExtractionError, TooLargeError
from daedra.formats.office.docx import convert
from daedra.text.numerals import numeral
from tests.formats.office.package import relationships, source, xml
from tests.formats.office.word import (
    cell,
    definition,
    docx,
    in_list,
    instance,
    item,
    level,
    paragraph,
    run,
    style,
    table,
)

OUTLINE = definition(1, level(0, "decimal", "%1."), level(1, "lowerLetter", "(%2)"), level(2, "lowerRoman", "%1.%2.%3"))


def text_of(body, **parts):
    return convert(source(docx(body, **parts))).content


def mark(kind, content=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'


def instruction(text):
    return f"<w:r><w:instrText>{text}</w:instrText></w:r>"


def field(code, result):
    return mark("begin") + instruction(code) + mark("separate") + result + mark("end")


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def test_headings_come_from_style_names_inheritance_and_outline_levels():
    styles = (
        style("Titel", "Title")
        + style("berschrift2", "heading 2", "<w:rPr><w:b/></w:rPr>")
        + style("Mine", "Mine", '<w:basedOn w:val="berschrift2"/>')
        + style("Contents", "TOC Heading", '<w:basedOn w:val="Mine"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>')
        + style("Loop", "Loop", '<w:basedOn w:val="Loop"/>')
    )
    body = "".join(paragraph(name, style=name) for name in ("Titel", "Mine", "Contents", "Loop", "Heading4"))
    result = convert(source(docx(body + paragraph("Direct", '<w:outlineLvl w:val="2"/>'), styles=styles)))
    assert result.content == "# Titel\n\n## Mine\n\n**Contents**\n\nLoop\n\n#### Heading4\n\n### Direct"
    assert result.title == "Titel"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("a", "<w:b/>") + run("b ", "<w:b/>") + run("c", '<w:b w:val="0"/>'), "**ab** c"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10⁶"),
        (run("# *not* <b>markup</b>"), "\\# \\*not\\* \\<b>markup\\</b>"),
        (run("a") + run("secret", "<w:vanish/>"), "a"),
        (
            "<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:noBreakHyphen/><w:softHyphen/><w:br/><w:t>c</w:t></w:r>",
            "a b-  \nc",
        ),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Symbol" w:char="00B3"/></w:r>', "✓≥"),
        (run("m", '<w:rFonts w:ascii="Symbol"/>') + run("m"), "μm"),
        (f"<w:ins>{run('new')}</w:ins><w:del><w:r><w:delText>old</w:delText><w:br/></w:r></w:del>", "new"),
        (f"<w:moveFrom>{run('a')}</w:moveFrom>{run('b')}<w:moveTo>{run('a')}</w:moveTo>", "ba"),
        (run("a", "<w:rPrChange><w:rPr><w:b/></w:rPr></w:rPrChange>"), "a"),
        (f"<w:smartTag><w:sdt><w:sdtPr/><w:sdtContent>{run('Oslo')}</w:sdtContent></w:sdt></w:smartTag>", "Oslo"),
        (f"<w:r><w:ruby><w:rt>{run('かん')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase></w:ruby></w:r>", "漢(かん)"),
        (field("DATE", run("1 May")), "1 May"),
        (field(r'HYPERLINK "https://a.example/" \o "tip" \l "x"', run("go")) + run("."), "[go](https://a.example/#x)."),
        (field(r'HYPERLINK \l "_Toc1"', run("Intro ") + field("PAGEREF _Toc1", run("3"))), "Intro 3"),
        (field('HYPERLINK "javascript:x()"', run("go")), "go"),
        (
            f'<w:fldSimple w:instr="HYPERLINK mailto:a@b.example">{run("mail")}</w:fldSimple>',
            "[mail](mailto:a@b.example)",
        ),
        (
            mark("begin") + instruction("IF ") + field("REF a", run("1")) + mark("separate") + run("yes") + mark("end"),
            "yes",
        ),
        (mark("begin") + instruction('XE "term"') + mark("end") + run("a"), "a"),
        (mark("begin") + run("never closed"), "never closed"),
        (mark("begin") + instruction("MACROBUTTON No Click here") + mark("end"), "Click here"),
        (mark("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>") + mark("end"), "☒"),
        (
            f"<m:oMath>{math('x=')}<m:f><m:num>{math('a+1')}</m:num><m:den><m:rad><m:deg/><m:e>{math('2')}</m:e></m:rad>"
            f"</m:den></m:f><m:sSup><m:e>{math('y')}</m:e><m:sup>{math('2')}</m:sup></m:sSup></m:oMath>",
            "x=(a+1)/(√2) y^2",
        ),
    ],
    ids=lambda value: value[-25:],
)
def test_a_paragraph_reads_as_word_shows_it(content, expected):
    assert text_of(paragraph(content)) == expected


def test_an_unclosed_field_hides_no_later_one():
    assert text_of(paragraph(mark("begin")) + paragraph(field("DATE", run("1 May")))) == "1 May"


def test_a_list_style_lends_its_levels():
    numbering = definition(1, '<w:styleLink w:val="S"/>', level(0, "upperLetter", "%1."))
    numbering += definition(2, '<w:numStyleLink w:val="S"/>') + instance(1, 2)
    assert text_of(item("x", 1), numbering=numbering) == "- A. x"


def test_emphasis_toggles_between_styles():
    styles = style("Aside", "Aside", "<w:rPr><w:i/></w:rPr>") + style("Em", "Emphasis", "<w:rPr><w:i/></w:rPr>")
    assert text_of(paragraph(run("a ") + run("b", '<w:rStyle w:val="Em"/>'), style="Aside"), styles=styles) == "*a* b"


def test_code_and_quotations():
    body = paragraph("if a:", style="Code") + paragraph("    *b", style="Code") + paragraph("Said", style="Quote")
    assert text_of(body) == "```\nif a:\n    *b\n```\n\n> Said"


def test_links_are_listed():
    link = f'<w:hyperlink r:id="h">{run("site")}</w:hyperlink><w:hyperlink r:id="gone">{run(" too")}</w:hyperlink>'
    result = convert(source(docx(paragraph(link), [("h", "hyperlink", "https://a.example/")])))
    assert (result.content, result.links) == ("[site](https://a.example/) too", ("https://a.example/",))


def test_a_deleted_paragraph_mark_joins_paragraphs_and_takes_no_number():
    body = paragraph("one ", in_list(1) + "<w:rPr><w:del/></w:rPr>") + item("line", 1) + item("next", 1)
    assert text_of(body, numbering=OUTLINE + instance(1, 1)) == "1. one line\n2. next"


def test_deeper_levels_restart_and_counts_survive_interruptions():
    body = "".join(item("x", 1, at) for at in (0, 1, 1, 2, 0, 1)) + paragraph("pause") + item("x", 1)
    assert text_of(body, numbering=OUTLINE + instance(1, 1)) == (
        "1. x\n   - (a) x\n   - (b) x\n     - 1.b.i x\n2. x\n   - (a) x\n\npause\n\n3. x"
    )


def test_lists_of_one_definition_count_together_unless_restarted():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = OUTLINE + instance(1, 1) + instance(2, 1) + instance(3, 1, restart)
    assert text_of("".join(item("x", each) for each in (1, 2, 3, 3)), numbering=numbering) == "1. x\n2. x\n7. x\n8. x"


def test_headings_are_numbered_through_their_styles():
    levels = level(0, "upperRoman", "Part %1"), level(1, "decimal", "%1.%2", '<w:pStyle w:val="H2"/><w:isLgl/>')
    numbered = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = paragraph("a", style="H1") + paragraph("b", style="H2") + paragraph("c", in_list(0), style="H2")
    styles = style("H1", "heading 1", numbered) + style("H2", "heading 2", numbered)
    text = text_of(body, styles=styles, numbering=definition(1, *levels) + instance(1, 1))
    assert text == "# Part I a\n\n## 1.1 b\n\n## c"


def test_separate_bullet_lists_nest_by_their_indent():
    numbering = "".join(
        definition(n, level(0, "bullet", "o", f'<w:pPr><w:ind w:left="{360 * n}"/></w:pPr>')) + instance(n, n)
        for n in (1, 2)
    )
    assert text_of(item("a", 1) + item("b", 2), numbering=numbering) == "- a\n  - b"


@pytest.mark.parametrize(
    ("number", "numerals", "expected"),
    [
        (28, "upperLetter", "BB"),
        (1994, "lowerRoman", "mcmxciv"),
        (7, "decimalZero", "07"),
        (112, "ordinal", "112th"),
        (25, "ordinalText", "Twenty-fifth"),
        (40, "cardinalText", "Forty"),
        (21, "chineseCounting", "二十一"),
        (12, "thaiNumbers", "๑๒"),
        (10**9, "lowerLetter", "1000000000"),
    ],
)
def test_numerals(number, numerals, expected):
    assert numeral(number, numerals) == expected


def test_a_table_with_merged_deleted_and_nested_content():
    inner = table([cell("p"), cell("q")], [cell("r"), cell("s")])
    body = table(
        [cell("Wide", '<w:gridSpan w:val="2"/>'), cell("a|b")],
        [cell("Tall", '<w:vMerge w:val="restart"/>'), cell(paragraph("1") + paragraph("2")), cell(inner)],
        ["<w:trPr><w:del/></w:trPr>", cell("gone")],
        [cell("", "<w:vMerge/>"), f"<w:sdt><w:sdtContent>{cell('x')}</w:sdtContent></w:sdt>", cell("y")],
        ['<w:trPr><w:gridBefore w:val="2"/></w:trPr>', cell("z")],
    )
    assert text_of(body).splitlines() == [
        "| Wide | Wide | a\\|b |",
        "| --- | --- | --- |",
        "| Tall | 1<br>2 | p; q<br>r; s |",
        "| Tall | x | y |",
        "|  |  | z |",
    ]


def test_a_table_that_only_frames_text_gives_that_text():
    assert text_of(table([cell(paragraph("Warning", style="Heading2") + paragraph("Hot"))])) == "## Warning\n\nHot"


def test_a_text_box_is_read_once_after_its_paragraph():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    anchor = paragraph(run("a") + f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>" + run("b"))
    assert text_of(f"<w:sdt><w:sdtContent>{anchor}</w:sdtContent></w:sdt>") == "ab\n\nBoxed"


def test_images_on_request():
    drawing = '<w:r><w:drawing><wp:inline><wp:docPr descr="A weir"/><a:blip r:embed="i"/></wp:inline></w:drawing></w:r>'
    body = docx(paragraph(run("See ") + drawing), [("i", "image", "media/1.png")])
    assert convert(source(body)).content == "See"
    assert convert(source(body, include_images=True)).content == "See ![A weir](word/media/1.png)"


def test_notes_and_comments_are_numbered_by_their_mentions():
    mentions = (("footnote", 9), ("endnote", 9), ("footnote", 4), ("comment", 0))
    body = paragraph(run("a") + "".join(f'<w:r><w:{kind}Reference w:id="{n}"/></w:r>' for kind, n in mentions))
    link = paragraph(f'<w:hyperlink r:id="h">{run("four")}</w:hyperlink>')
    notes = {4: link, 5: paragraph("unused"), 9: paragraph("nine") + paragraph("more")}
    text = text_of(
        body,
        footnotes="".join(f'<w:footnote w:id="{n}">{content}</w:footnote>' for n, content in notes.items()),
        endnotes=f'<w:endnote w:id="9">{paragraph("end")}</w:endnote>',
        comments=f'<w:comment w:id="0" w:author="Legal">{paragraph("Why?")}</w:comment>',
        members=relationships("word/footnotes.xml", ("h", "hyperlink", "https://a.example/")),
    )
    assert text.split("\n\n") == [
        "a[^1][^e1][^2][^c1]",
        "[^1]: nine",
        "    more",
        "[^2]: [four](https://a.example/)",
        "[^e1]: end",
        "[^c1]: Comment by Legal: Why?",
    ]


def test_headers_and_footers_in_use_come_once_without_page_numbers():
    page = run("Page ") + field("PAGE", run("2")) + run(" of ") + field("NUMPAGES", run("9"))
    margins = {
        "h": paragraph("Draft"),
        "first": paragraph("Unused"),
        "f": paragraph(run("Port - ") + page) + paragraph(page),
    }
    section = (
        '<w:sectPr><w:headerReference w:type="default" r:id="h"/><w:headerReference w:type="first" r:id="first"/>'
        '<w:footerReference w:type="default" r:id="f"/></w:sectPr>'
    )
    text = text_of(
        paragraph("a", section) + paragraph("b") + section,
        related=[(name, "header", f"{name}.xml") for name in margins],
        members={f"word/{name}.xml": xml("w:hdr", content) for name, content in margins.items()},
    )
    assert text == "Draft\n\na\n\nb\n\nPort"


@pytest.mark.parametrize("bullet", [" ", ""])
def test_a_blank_bullet_continues_the_item_before_it(bullet):
    numbering = OUTLINE + instance(1, 1) + definition(2, level(0, "bullet", bullet)) + instance(2, 2)
    assert text_of(item("a", 1) + item("more", 2) + item("b", 1), numbering=numbering) == "1. a\n\n   more\n2. b"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<title>no</title><p>Zoë</p>"),
        ("a.mht", "Content-Type: text/html; charset=latin-1\nContent-Transfer-Encoding: quoted-printable\n\n<p>Zo=EB"),
        ("a.txt", "Zoë"),
        ("a.docx", docx(paragraph("Zoë"))),
    ],
    ids=["html", "mht", "text", "docx"],
)
def test_imported_parts_are_read_in_place(name, content):
    body = paragraph("a") + '<w:altChunk r:id="x"/>' + paragraph("b")
    assert text_of(body, related=[("x", "aFChunk", name)], members={f"word/{name}": content}) == "a\n\nZoë\n\nb"


def test_what_cannot_be_read_is_noted():
    content = run("a") + '<w:r><w:footnoteReference w:id="1"/><w:object><OLEObject/></w:object></w:r>'
    body = docx(paragraph(content) + '<w:altChunk r:id="x"/>', [("x", "aFChunk", "/a.rtf")], {"a.rtf": "{}"})
    assert convert(source(body)).notes == (
        "Objects embedded from other programs, such as old equations, were left out.",
        "The imported part a.rtf was left out, for its format or size.",
        "The file lacks the text of some footnotes.",
    )


def test_properties_that_python_docx_refuses_are_ignored():
    odd_run = run("a", '<w:rStyle/><w:b w:val="yes"/><w:vertAlign w:val="high"/>')
    odd_list = '<w:pStyle/><w:numPr><w:ilvl/><w:numId w:val="none"/></w:numPr>'
    odd_row = [cell("b", '<w:gridSpan w:val="1.0"/><w:vMerge w:val="no"/>'), cell("c")]
    styles = '<w:style w:type="odd" w:default="yes"><w:name/><w:basedOn/></w:style>'
    assert text_of(paragraph(odd_run, odd_list) + table(odd_row), styles=styles) == "a\n\n| b | c |\n| --- | --- |"


def test_a_header_reference_may_lack_its_type_or_its_part():
    section = '<w:sectPr><w:titlePg w:val="?"/><w:headerReference r:id="h"/><w:footerReference r:id="gone"/></w:sectPr>'
    members = {"word/h.xml": xml("w:hdr", paragraph("Draft"))}
    assert text_of(paragraph("a") + section, related=[("h", "header", "h.xml")], members=members) == "Draft\n\na"


def test_endless_notes_are_refused(monkeypatch):
    monkeypatch.setattr("daedra.formats.office.docx.package._MAX_LOADED_BYTES", 100)
    with pytest.raises(TooLargeError, match="notes"):
        text_of(paragraph("a"), footnotes="")


def test_a_run_of_one_space_is_kept():
    assert text_of(paragraph(run("a") + "<w:r><w:t> </w:t></w:r>" + run("b"))) == "a b"


def test_a_damaged_stylesheet_costs_only_the_styles():
    result = convert(source(docx(paragraph("a"), styles="<")))
    assert (result.content, result.notes) == ("a", ("The part word/styles.xml is damaged and was left out.",))


@pytest.mark.parametrize("target", ["document.xml", "DOCUMENT.xml", "a%20b.xml", "", "/_rels/.rels", "../../x.xml"])
def test_an_odd_relationship_costs_nothing(target):
    assert text_of(paragraph("a"), related=[("x", "theme", target)], members={"word/a b.xml": "<", "x.xml": ""}) == "a"


@pytest.mark.parametrize("tag", ["p", "r", "hyperlink", "tr", "tc", "sectPr"])
def test_an_element_in_another_namespace_is_named(tag):
    body = table([cell(paragraph(f"<w:hyperlink>{run('a')}</w:hyperlink>")), cell("b")]) + "<w:sectPr></w:sectPr>"
    with pytest.raises(ExtractionError, match=f"damaged: an element <{tag}> is not in Word's"):
        text_of(body.replace(f"w:{tag}>", f"{tag}>"))


def test_a_document_in_another_namespace_is_called_damaged():
    members = {"word/document.xml": '<w:document xmlns:w="urn:other"><w:body/></w:document>'}
    with pytest.raises(ExtractionError, match="not in Word's XML namespace"):
        text_of("", members=members)
