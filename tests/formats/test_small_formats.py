"""Notebooks, e-mail, MHTML, subtitles and gzipped files."""

import base64
import gzip
import json
from email.message import EmailMessage

import pytest

from daedra import Client, Settings
from daedra.errors import ExtractionError, TooLargeError

PICTURE = bytes(range(256))
ENCODED = base64.b64encode(PICTURE).decode()
extract = Client(Settings()).extract


def test_a_notebook_gives_its_text_code_and_outputs():
    outputs = [
        {"output_type": "stream", "text": ["10%\r", "\x1b[32m100%\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": ENCODED, "text/plain": "<Figure>"}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'ebb'", "traceback": ["..."]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", f"![plot](data:image/png;base64,{ENCODED})"]},
        {"cell_type": "code", "source": "print('```')", "outputs": outputs},
    ]
    page = extract(
        json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}).encode()
    )
    assert (page.format, page.title) == ("ipynb", "Tides")
    assert page.content.split("\n\n") == [
        "# Tides\n![plot](data:...)",
        "````python\nprint('```')\n````",
        "```output\n100%\n```",
        "*[A picture is left out.]*",
        "```output\nKeyError: 'ebb'\n```",
    ]


def test_other_json_with_cells_stays_json():
    assert extract(b'{"cells": [1, 2], "about": "nbformat"}').format == "json"


def message(subject, text):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "mill@example.org", "bakery@example.org", subject
    mail["Date"] = "Tue, 05 Mar 2024 23:00:00 -0500"
    mail.set_content(text, cte="base64", charset="latin-1")
    return mail


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
def test_a_message_is_decoded_and_its_attachments_are_named(prefix):
    mail = message("Blé d'été", "Plain")
    mail.add_alternative("<p>Forty sacks, <b>très</b> fine.", subtype="html")
    mail.add_attachment(PICTURE, maintype="image", subtype="png", filename="sack.png")
    mail.add_attachment(message("Order", "Café rolls"))
    page = extract(prefix + mail.as_bytes())
    assert (page.format, page.title, page.author, page.published) == (
        "eml",
        "Blé d'été",
        "mill@example.org",
        "2024-03-05",
    )
    for text in ("Forty sacks, **très** fine.", "sack.png", "## Order", "Café rolls"):
        assert text in page.content
    assert "Plain" not in page.content and ENCODED[:40] not in page.content and page.notes == ()
    assert "cut short" in extract(mail.as_bytes()[:-300]).notes[0]


def test_a_saved_page_is_read_as_the_page():
    saved = EmailMessage()
    markup = "<title>Mill</title><p>The café is by the <a href=wheel>wheel</a>."
    saved.set_content(markup, subtype="html", cte="quoted-printable", headers=["Content-Location: https://a.org/mill/"])
    saved.add_related(PICTURE, maintype="image", subtype="png")
    page = extract(saved.as_bytes(), url="mill.mht")
    assert (page.title, page.content) == ("Mill", "The café is by the [wheel](https://a.org/mill/wheel).")


@pytest.mark.parametrize(
    ("subtitles", "transcript"),
    [
        (
            "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>No.</i>\r\n\r\n"
            "2\r\n00:00:02,000 --> 00:00:03,000\r\nNo.\r\n\r\n"
            "3\r\n01:02:03,000 --> 01:02:04,000\r\n{\\an8}1 < 2\r\n",
            "[0:00:01] No. No.\n\n[1:02:03] 1 < 2",
        ),
        (
            "WEBVTT\n\nNOTE a draft\n\n00:01.000 --> 00:02.000 line:0\n \nhigh<00:01.500><c> water</c>\n\n"
            "00:02.000 --> 00:02.010\nhigh water\n \n\n00:02.010 --> 00:04.000\nhigh water\n<v Miller>salt &amp; mud\n",
            "[0:00:01] high water Miller: salt & mud",
        ),
    ],
    ids=["srt", "vtt"],
)
def test_subtitles_become_a_transcript(subtitles, transcript):
    assert extract(subtitles.encode(), content_type="text/plain").content == transcript


def test_a_gzipped_file_is_read_by_its_inner_name():
    page = extract(gzip.compress(b"tide,height\nebb,1\n"), content_type="application/gzip", url="tides.csv.gz")
    assert (page.format, page.content) == ("csv", "tide,height\nebb,1\n")
    with pytest.raises(ExtractionError, match="truncated"):
        extract(gzip.compress(PICTURE)[:-20])
    with pytest.raises(TooLargeError, match="unpacks"):
        extract(gzip.compress(b" " * 1_000_000) * 60)


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<table><tr><th>Tide<th>Feet<tr><td>Neap<td>9</table>", "| Neap | 9 |"),
        ("<script>draw()</script>", "is left out"),
    ],
)
def test_a_notebook_output_that_is_only_html(html, shown):
    data = {"text/html": html, "text/plain": "<pandas.io.formats.style.Styler at 0x7f3a>"}
    cells = [{"cell_type": "code", "source": "table", "outputs": [{"output_type": "display_data", "data": data}]}]
    content = extract(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}).encode()).content
    assert shown in content
    assert "Styler" not in content


@pytest.mark.parametrize("content_type", ["text/plain", "text/markdown", "text/csv"])
def test_tag_characters_are_left_out_of_any_format_with_a_note(content_type):
    page = extract("High\U000e0068\U000e0069 water".encode(), content_type=content_type)
    assert (page.content, page.notes) == ("High water", ("Invisible Unicode tag characters were left out.",))


def notebook(*cells):
    return extract(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}).encode()).content


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"image/png": ENCODED, "text/latex": "$x^2$"}, "$x^2$"),
        ({"application/json": {"ebb": 1}, "text/plain": "<JSON object>"}, '```json\n{"ebb": 1}\n```'),
        (
            {"text/plain": "a ... c\n1 ... 3", "text/html": "<table><tr><th>a<th>b<th>c<tr><td>1<td>2<td>3</table>"},
            "| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |",
        ),
        ({"text/plain": f"b'{'iVB0' * 300}'"}, "```output\nb'[1,200 characters of base64 are left out]'\n```"),
        ({"text/plain": "ACGT" * 300}, f"```output\n{'ACGT' * 300}\n```"),
    ],
    ids=["formula", "json", "shortened_table", "base64", "genes"],
)
def test_a_notebook_gives_the_form_of_an_output_that_says_most(data, expected):
    assert notebook({"cell_type": "code", "source": "", "outputs": [{"data": data}]}) == expected


def test_a_block_of_code_ends_with_its_cell():
    cells = [{"cell_type": "markdown", "source": text} for text in ("````sh\nls", "```\nclosed\n```", "# Next")]
    assert notebook(*cells) == "````sh\nls\n````\n\n```\nclosed\n```\n\n# Next"


def test_a_message_whose_html_is_a_picture_gives_its_plain_text_and_its_invitation():
    mail = message("Milling", "Bring sacks.")
    mail.add_alternative("<img src=cid:poster>", subtype="html")
    mail.add_alternative("BEGIN:VEVENT\nLOCATION:The m\n ill\nEND:VEVENT", subtype="calendar")
    assert extract(mail.as_bytes()).content.endswith(
        "Bring sacks.\n\n```ics\nBEGIN:VEVENT\nLOCATION:The mill\nEND:VEVENT\n```"
    )


@pytest.mark.parametrize(
    ("content_type", "body", "ending"),
    [
        (
            "text/plain; format=flowed; delsp=yes",
            "See  \nhttps://a.org/mi \nll\n-- \nAnn",
            "See https://a.org/mill\n-- \nAnn",
        ),
        ("text/plain", "Here.\nbegin 644 a.bin\n#86)C\n`\nend\n", "Here.\n*[Attachment, not read: a.bin]*"),
        ("message/delivery-status", "Action: failed\n\nStatus: 5.1.1\n", "- Action: failed\n\n- Status: 5.1.1"),
    ],
    ids=["flowed", "uuencoded", "bounce"],
)
def test_kinds_of_message_body(content_type, body, ending):
    mail = f"Subject: Flour\nMIME-Version: 1.0\nContent-Type: {content_type}\n\n{body}"
    assert extract(mail.encode()).content.endswith(ending)


def test_a_mailbox_gives_each_message():
    separator = b"From mill at example.org  Tue Mar  5 23:00:00 2024\n"
    mails = [message("Rye", "Très bon"), message("Oats", "From here on, 10:30 in 2024")]
    page = extract(b"\n".join(separator + mail.as_bytes() for mail in mails), content_type="text/plain")
    assert page.format == "eml"
    assert all(text in page.content for text in ("# Rye", "Très bon", "# Oats", "From here on"))


def test_a_patch_is_no_mailbox():
    patch = "From 0a1b2c Mon Sep 17 00:00:00 2001\nFrom: Ann <a@example.org>\n\n-# old\n+# new\n"
    assert extract(patch.encode(), content_type="text/plain").content.strip() == patch.strip()


def test_a_saved_page_has_its_frames_and_shadow_trees():
    saved = EmailMessage()
    markup = '<p>Mill.</p><iframe src="cid:f1"></iframe><div><template shadowmode=open><p>Pond.</template></div>'
    saved.set_content(markup, subtype="html")
    saved.add_related('<p>The "café" &amp; shop.', subtype="html", cid="<f1>")
    assert extract(saved.as_bytes(), full=True).content == 'Mill.\n\nThe "café" & shop.\n\nPond.'


def test_the_number_of_a_cue_is_not_spoken():
    subtitles = "1\n00:00:01,000 --> 00:00:02,000\nWe have\n \n2\n00:00:03,000 --> 00:00:04,000\n40\n\n"
    assert extract(subtitles.encode()).content == "[0:00:01] We have 40"


def test_a_notebook_without_cells_says_so():
    with pytest.raises(ExtractionError, match="no list of cells"):
        extract(b'{"nbformat": 4, "metadata": {}}', url="mill.ipynb")


@pytest.mark.parametrize("body", [b"0", b'{"cells": [3]}', b'{"cells": 3}'])
def test_a_notebook_with_a_value_of_the_wrong_kind_says_so(body):
    with pytest.raises(ExtractionError, match="another kind of value"):
        extract(body, url="mill.ipynb")
