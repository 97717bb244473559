import pytest

import daedra
from daedra.errors import TooLargeError

FRONT = """<front><journal-meta><journal-title-group><journal-title>Sea</journal-title></journal-title-group>
</journal-meta><article-meta><title-group><article-title>On <italic>tides</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Bo</surname><given-names>Ann</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Cy</surname></name></contrib></contrib-group>
<pub-date><year>2019</year></pub-date><pub-date><day>2</day><month>3</month><year>2020</year></pub-date>
<abstract><p>They rise.</p></abstract></article-meta></front>"""


def read(rest):
    return daedra.extract(f'<!DOCTYPE article PUBLIC "a" "a.dtd"><article>{FRONT}{rest}</article>'.encode())


def body(xml):
    return read(f"<body><sec><title>Text</title>{xml}</sec></body>").content.partition("## Text\n\n")[2]


def test_the_front_matter_and_nested_sections():
    page = read("<body><p>First.</p><sec><label>1</label><title>A</title><sec><title>B</title></sec></sec></body>")
    assert (page.format, page.title, page.author, page.published) == ("jats", "On tides", "Ann Bo", "2020-03-02")
    assert page.content == (
        "# On *tides*\n\nAnn Bo\n\nSea · 2020-03-02\n\n## Abstract\n\nThey rise.\n\n"
        "## Main text\n\nFirst.\n\n## 1 A\n\n### B"
    )


@pytest.mark.parametrize(
    ("xml", "markdown"),
    [
        ("<p>H<sub>2</sub>O &lt;b&gt; <xref rid='a'>[1]</xref></p>", "H₂O \\<b> [1]"),
        ("<p><ext-link xlink:href='https://x.example/'>data</ext-link></p>", "[data](https://x.example/)"),
        ("<list list-type='order'><list-item><p>a</p></list-item><list-item><p>b</p></list-item></list>", "1. a\n2. b"),
        ("<p>If <mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>.</p>", "If $x^{2}$."),
        (
            "<p><inline-formula><alternatives><mml:math><mml:mi>y</mml:mi></mml:math><tex-math>\\documentclass{minimal}"
            "\\begin{document}$$a+b$$\\end{document}</tex-math></alternatives></inline-formula></p>",
            "$a+b$",
        ),
        (
            "<table-wrap><label>Table 1</label><caption><title>Heights</title></caption><table><thead><tr><th>Port</th>"
            "<th>m</th></tr></thead><tbody><tr><td colspan='2'>none</td></tr><tr><td>A</td><td>4</td></tr></tbody>"
            "</table></table-wrap>",
            "**Table 1 Heights**\n\n| Port | m |\n| --- | --- |\n| none | |\n| A | 4 |",
        ),
        ("<table-wrap><label>Table 2</label><graphic/></table-wrap>", "**Table 2**\n\n[This table is a picture.]"),
        ("<fig><label>Figure 1</label><caption><p>A mill.</p></caption><graphic/></fig>", "**Figure 1**\n\nA mill."),
    ],
)
def test_the_parts_of_a_body(xml, markdown):
    assert body(xml) == markdown


def test_a_reference_without_punctuation_gets_it():
    citation = (
        "<person-group><name><surname>Bo</surname><given-names>A</given-names></name><etal/></person-group>"
        "<source>Sea</source><fpage>1</fpage><lpage>9</lpage><pub-id pub-id-type='doi'>10.1/a</pub-id>"
    )
    page = read(f"<back><ref-list><ref><element-citation>{citation}</element-citation></ref></ref-list></back>")
    assert page.content.endswith("## References\n\nA Bo, et al., Sea, 1–9, doi:10.1/a")
    assert "not the full text" in page.notes[0]


def test_a_truncated_article_says_so():
    page = daedra.extract(f"<article>{FRONT}<body><p>Begun</p><p>and".encode())
    assert "Begun" in page.content
    assert "truncated" in page.notes[0]


def test_another_kind_of_article_stays_xml():
    assert daedra.extract(b'<?xml version="1.0"?><article><title>DocBook</title></article>').format == "xml"


@pytest.mark.parametrize("attribute", ["colname", "nameend"])
def test_a_small_table_that_describes_a_huge_one_is_refused(attribute):
    rows = f'<row><entry {attribute}="last">a</entry></row>' * 400
    with pytest.raises(TooLargeError, match="100,000 cells"):
        body(f'<table><tgroup>{"<colspec/>" * 400}<colspec colname="last"/><tbody>{rows}</tbody></tgroup></table>')
