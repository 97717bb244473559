"""Google's documents, and YouTube."""

import pytest

from daedra import DaedraError
from tests.support.sites import CHALLENGE

FILE_ID = "1" + "a" * 30
SHEET = f"docs.google.com/spreadsheets/d/{FILE_ID}"


def test_each_sheet_is_a_page_of_its_own(web):
    name = {"Content-Disposition": "attachment; filename=\"Ebbe.csv\"; filename*=UTF-8''Ebbe%20%C3%BC.csv"}
    web.add(f"{SHEET}/export", lambda exchange: f"sheet\né{exchange.params['gid']}\n", "text/csv", headers=name)
    client = web.client()
    pages = [client.fetch(f"https://{SHEET}/edit{end}") for end in ("#gid=1", "?gid=1#range=A1&gid=2", "?gid=3")]
    assert [page.content.split()[1] for page in pages] == ["é1", "é2", "é3"]
    assert pages[0].title == "Ebbe ü"


@pytest.mark.parametrize(("kind", "format"), [("document", "docx"), ("spreadsheets", "xlsx"), ("presentation", "pptx")])
@pytest.mark.parametrize("status", [200, 401, 403])
def test_a_sign_in_page_in_place_of_the_file_is_a_block(web, kind, format, status):
    web.add(f"docs.google.com/{kind}/d/{FILE_ID}/export", "<p>Sign in</p>", status=status)
    with pytest.raises(DaedraError, match="not shared") as caught:
        web.fetch(f"https://docs.google.com/{kind}/u/0/d/{FILE_ID}/edit")
    assert caught.value.kind == "blocked"
    assert [request.params for request in web.server.requests] == [{"format": format}]


def test_a_video_says_what_is_missing(web):
    web.add("www.youtube.com/oembed", {"title": "Tides", "author_name": "Sea", "author_url": "https://y.example/@sea"})
    page = web.fetch("https://youtu.be/abcdefghijk?si=tracking")
    assert page.content == "# Tides\n\nA video on YouTube, by [Sea](https://y.example/@sea)."
    assert "no transcript" in page.notes[0]
    assert web.server.requests[0].params["url"] == "https://www.youtube.com/watch?v=abcdefghijk"


@pytest.mark.parametrize(("status", "kind"), [(401, "blocked"), (404, "http_error")])
def test_a_private_or_missing_video(web, status, kind):
    web.add("www.youtube.com/oembed", "No", "application/json", status=status)
    with pytest.raises(DaedraError) as caught:
        web.fetch("https://youtu.be/abcdefghijk")
    assert (caught.value.kind, len(web.asked)) == (kind, 1)


def test_a_check_for_robots_is_not_called_a_private_file(web):
    web.add(f"{SHEET}/export", CHALLENGE, status=429)
    with pytest.raises(DaedraError, match="anti-bot"):
        web.fetch(f"https://{SHEET}/edit")


@pytest.mark.parametrize(("status", "body"), [(500, "Oops"), (429, "Slow"), (200, "{}"), (200, "<html>")])
def test_the_footer_of_a_videos_page_is_never_its_text(web, status, body):
    web.add("www.youtube.com/oembed", body, "application/json", status=status)
    web.add("www.youtube.com/watch", "<a href=/about>About</a> <a href=/press>Press</a> © Google LLC", "text/html")
    with pytest.raises(DaedraError, match="no text of its own"):
        web.fetch("https://www.youtube.com/watch?v=abcdefghijk")
