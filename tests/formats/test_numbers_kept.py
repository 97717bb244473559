"""Numbers and words that the small formats could fuse or drop."""

import pytest

from daedra.formats.ocr import _recognized_text
from tests.support.extracting import read

THREE = '<xref ref-type="bibr">3</xref>'
HEADERS = "From: ann@example.org\nSubject: Flour\nMessage-ID: <1@example.org>\n"


def article(body):
    return read(
        f"<article><front><article-meta/></front><body>{body}</body></article>".encode(), "application/jats+xml"
    )


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"40{THREE},{THREE}", "40[3],[3]"),
        (f"40<sup>{THREE},{THREE}</sup>", "40[3,3]"),
        (f"(n = 40{THREE})", "(n = 40[3])"),
        (f"40 [{THREE}, {THREE}]", "40 [3, 3]"),
        ('40<xref ref-type="table-fn">a</xref>', "40[a]"),
        ('Table <xref ref-type="table">2</xref>', "Table 2"),
        ("4 <inline-graphic/> 2", "4 [picture] 2"),
        ("<disp-formula><graphic/></disp-formula>", "[picture]"),
    ],
)
def test_jats_keeps_a_number_apart_from_its_citation(markup, expected):
    assert article(f"<p>{markup}</p>").content.replace("\\", "").endswith(expected)


def test_an_oasis_table_keeps_its_spans():
    columns = "".join(f'<o:colspec colname="{name}"/>' for name in "abc")
    head = "<o:row><o:entry>Mill</o:entry><o:entry>Rye</o:entry><o:entry>Oats</o:entry></o:row>"
    rows = '<o:row><o:entry morerows="1">Old</o:entry><o:entry namest="b" nameend="c">4</o:entry></o:row>'
    rows += '<o:row><o:entry colname="c">7</o:entry></o:row>'
    page = article(
        f"<o:table><o:tgroup>{columns}<o:thead>{head}</o:thead><o:tbody>{rows}</o:tbody></o:tgroup></o:table>"
    )
    assert page.content.endswith("| Old | 4 | 4 |\n| Old |  | 7 |")


@pytest.mark.parametrize(
    "header", ["To: bob@", 'Cc: "', "To: a@[", "To: :;:", "Date: 31 Feb", "Content-Type: text/plain; a*"]
)
def test_a_bad_header_loses_no_message(header):
    messages = [f"{HEADERS}\nFirst", f"{HEADERS}{header}\n\nSecond", f"{HEADERS}\nThird"]
    content = read("".join(f"From ann Mon Jan  1 10:00:00 2024\n{each}\n\n" for each in messages).encode()).content
    assert all(word in content for word in ("First", "Second", "Third"))
    assert not header.startswith("To") or header in content.replace("\\", "")


def test_a_guessed_encoding_in_mail_has_a_note_and_can_be_named():
    body = f"{HEADERS}\n".encode() + "Мука и зерно".encode("koi8-r")
    assert "guessed" in read(body).notes[0]
    assert "Мука" in read(body, "message/rfc822; charset=koi8-r").content


def test_subtitles_keep_comparisons_and_text_after_an_empty_line():
    cues = "1\n00:00:01,000 --> 00:00:02,000\n<i>if</i> x<u or y>z\n\n42\n\n2\n00:00:03,000 --> 00:00:04,000\nend\n"
    assert read(cues.encode()).content == "[0:00:01] if x<u or y>z 42 end"


def test_ocr_keeps_an_unsure_number_with_a_doubt_and_drops_noise():
    words = [(1, 96, "Pay")] * 20 + [(2, 12, "DE44500105175407324931"), (3, 20, "~e")]
    rows = [f"5\t1\t{block}\t1\t1\t1\t0\t0\t0\t0\t{confidence}\t{word}" for block, confidence, word in words]
    text = _recognized_text("\n".join(["head", *rows]))
    assert (text.paragraphs[1:], text.is_doubtful) == (["DE44500105175407324931"], True)
