import base64

import pytest

from daedra import DaedraError

REPO = "https://github.com/octo/tides"
API = "api.github.com/repos/octo/tides"
RAW = "raw.githubusercontent.com/octo/tides"


def post(author, day, body, **fields):
    return {"user": {"login": author}, "created_at": f"2024-03-0{day}T10:00:00Z", "body": body, **fields}


def headings(page):
    return [line for line in page.content.splitlines() if line.startswith("#")]


def add_issue(web, body="It leaks.", **fields):
    web.add(f"{API}/issues/3", post("ann", 1, body, title="Leak", number=3, state="open", **{"comments": 0} | fields))


def test_a_readme_gets_absolute_links_and_loses_its_html(web):
    source = (
        '<div align="center">\n<img src="logo.png"><b>Tides</b>\n</div>\n\n<!-- toc -->\n'
        "See [the guide](docs/guide.md), [use](#use) and ![a plot](plot.png).\n\n```\n[kept](as.is) <!-- too -->\n```\n"
    )
    readme = {"name": "README.md", "content": base64.encodebytes(source.encode()).decode()}
    readme |= {"html_url": f"{REPO}/blob/main/README.md", "download_url": f"https://{RAW}/main/README.md"}
    web.add(f"{API}/readme", readme)
    assert web.fetch(REPO).content == (
        f"**Tides**\n\nSee [the guide]({REPO}/blob/main/docs/guide.md), [use](#use) and a plot.\n\n"
        "```\n[kept](as.is) <!-- too -->\n```"
    )
    assert f"![a plot](https://{RAW}/main/plot.png)" in web.fetch(REPO, include_images=True).content


def test_a_repository_without_a_readme_is_listed(web):
    web.add(f"{API}/contents", [{"name": "a.py", "type": "file", "size": 12, "html_url": f"{REPO}/blob/main/a.py"}])
    assert f"- [a.py]({REPO}/blob/main/a.py) (12 bytes)" in web.fetch(REPO).content


@pytest.mark.parametrize(
    ("fragment", "lines"), [("L2", "b\fB"), ("L2-L3", "b\fB\nc"), ("L3C2-L2C1", "b\fB\nc"), ("L4-L99", "d")]
)
def test_a_range_of_lines(web, fragment, lines):
    web.add(f"{RAW}/main/a.py", "a\r\nb\fB\r\nc\r\nd\r\n", "text/plain")
    client = web.client()
    assert client.fetch(f"{REPO}/blob/main/a.py#{fragment}").content == f"```py\n{lines}\n```"
    assert client.fetch(f"{REPO}/blob/main/a.py").content.startswith("a")
    assert len(web.asked) == 1


def test_a_line_past_the_end(web):
    web.add(f"{RAW}/main/a.py", "a\n", "text/plain")
    with pytest.raises(DaedraError, match="names line 9, but the file ends at line 1"):
        web.fetch(f"{REPO}/blob/main/a.py#L9")


def test_an_html_file_is_given_as_source(web):
    web.add(f"{RAW}/main/a.html", "<!doctype html><p>Hi", "text/plain")
    assert web.fetch(f"{REPO}/blob/main/a.html").content == "```html\n<!doctype html><p>Hi\n```"


def test_a_folder_on_a_branch_with_a_slash_shows_its_readme(web):
    readme = {"name": "README.md", "html_url": f"{REPO}/blob/fix/x/src/README.md"}
    web.add(f"{API}/contents/src", [readme | {"download_url": f"https://{RAW}/fix/x/src/README.md"}])
    web.add(f"{RAW}/fix/x/src/README.md", "# Sources\n", "text/plain")
    assert headings(web.fetch(f"{REPO}/tree/fix/x/src")) == ["# octo/tides: fix/x/src", "## README", "### Sources"]
    assert web.server.requests[1].params == {"ref": "fix/x"}


def test_a_post_cannot_swallow_or_outrank_the_next(web):
    add_issue(web, "Steps\n=====\n\n```sh\n# not a heading", comments=1)
    web.add(f"{API}/issues/3/comments", [post("bo", 2, "Fixed.", reactions={"+1": 4}, author_association="OWNER")])
    page = web.fetch(f"{REPO}/issues/3")
    assert "## Issue by ann · 2024-03-01\n\n### Steps\n\n```sh\n# not a heading\n```\n" in page.content
    assert (page.title, page.author, page.published) == ("Leak", "ann", "2024-03-01")
    comment = web.fetch(f"{REPO}/issues/3", section="Comment 1").content
    assert comment == "## Comment 1 by bo · 2024-03-02 · owner · 4 thumbs up\n\nFixed."


def test_a_failed_later_page_keeps_the_rest_and_is_asked_for_again(web):
    add_issue(web, comments=2)
    following = {"Link": '<https://elsewhere.example/repositories/9/issues/3/comments?page=2>; rel="next"'}
    web.add(f"{API}/issues/3/comments", [post("bo", 2, "First.")], headers=following)
    client = web.client()
    page = client.fetch(f"{REPO}/issues/3")
    assert page.partial
    assert page.content.endswith("First.")
    assert page.notes == ("The comments after the first 1 could not be read: HTTP 404",)
    web.add("api.github.com/repositories/9/issues/3/comments", [post("cy", 3, "Second.")])
    assert client.fetch(f"{REPO}/issues/3").content.endswith("Second.")
    assert len(web.asked) == 4


def test_a_pull_request_is_in_order_of_time_with_replies_nested(web):
    add_issue(web, pull_request={"url": "x"})
    web.add(f"{API}/pulls/3", post("ann", 1, None, title="Fix", number=3, merged=True, merged_at="2024-03-09T"))
    web.add(f"{API}/issues/3/comments", [post("cy", 3, "Nice.")])
    on_line = {"path": "a.py", "line": 8, "diff_hunk": "@@\n+x = 1"}
    line_comments = [
        post("bo", 2, "Why?", id=1, **on_line),
        post("ann", 5, "Speed.", id=2, in_reply_to_id=1, **on_line),
    ]
    web.add(f"{API}/pulls/3/comments", line_comments)
    review = {"user": {"login": "bo"}, "submitted_at": "2024-03-06T10:00:00Z", "body": ""}
    web.add(f"{API}/pulls/3/reviews", [review | {"state": "APPROVED"}, review | {"state": "COMMENTED"}])
    page = web.fetch(f"{REPO}/issues/3")
    assert "merged 2024-03-09" in page.content
    assert headings(page)[1:] == [
        "## Pull request by ann · 2024-03-01",
        "## Comment 1 by bo · 2024-03-02 · on a.py, line 8",
        "### Comment 2 by ann · 2024-03-05 · reply to 1",
        "## Comment 3 by cy · 2024-03-03",
        "## Review 4 by bo · 2024-03-06 · approved",
    ]


def test_the_changes_of_a_pull_request(web):
    web.add(f"{API}/pulls/3", {"title": "Fix"})
    web.add(f"{API}/pulls/3/files", [{"filename": "a.py", "status": "added", "additions": 1, "patch": "+x"}])
    assert web.fetch(f"{REPO}/pull/3/files").content.endswith("## a.py · added · +1 -0\n\n```diff\n+x\n```")


def test_releases_leave_out_drafts(web):
    web.add(f"{API}/releases", [{"tag_name": "v2", "draft": True}, {"tag_name": "v1", "name": None, "body": "# New"}])
    assert headings(web.fetch(f"{REPO}/releases")) == ["# Releases of octo/tides", "## v1", "### New"]


def test_a_gist_says_when_a_file_is_cut(web):
    file = {"content": "x = 1", "language": "Python", "truncated": True, "raw_url": "https://gist.example/raw"}
    web.add("api.github.com/gists/12", {"files": {"a.py": file}})
    page = web.fetch("https://gist.github.com/ann/12")
    assert page.content.endswith("```python\nx = 1\n```")
    assert page.notes == ("a.py is cut short. The whole file is at https://gist.example/raw",)


def test_the_token_goes_to_the_api_alone(web):
    web.add(API, {"private": False})
    add_issue(web)
    web.add(f"{RAW}/main/a.py", "a", "text/plain")
    client = web.client(GITHUB_TOKEN="secret")
    client.fetch(f"{REPO}/issues/3")
    client.fetch(f"{REPO}/blob/main/a.py")
    assert [request.headers["Authorization"] for request in web.server.requests] == ["Bearer secret"] * 2 + [None]


def test_a_token_for_another_installation_is_not_sent(web):
    add_issue(web)
    web.client(GITHUB_TOKEN="secret", DAEDRA_GITHUB_URL="https://git.example/api/v3").fetch(f"{REPO}/issues/3")
    assert [request.headers["Authorization"] for request in web.server.requests] == [None]


@pytest.mark.parametrize("part", ["", "/issues/3", "/blob/main/src", "/tree/main"])
def test_the_token_opens_no_private_repository(web, part):
    web.add(API, {"private": True})
    with pytest.raises(DaedraError, match="or it is private"):
        web.client(GITHUB_TOKEN="secret").fetch(REPO + part)
    assert [route for route in web.asked if route.startswith("api.")] == [API]


def test_a_link_to_a_comment_says_which_section_that_is(web):
    add_issue(web, comments=2)
    comments = [post("bo", day, "So it does.", html_url=f"{REPO}/issues/3#issuecomment-{day}0") for day in (2, 3)]
    web.add(f"{API}/issues/3/comments", comments)
    assert web.fetch(f"{REPO}/issues/3#issuecomment-30").notes == ('The address points to the section "Comment 2".',)
    assert "not among these" in web.fetch(f"{REPO}/issues/3#issuecomment-99").notes[0]


def test_a_range_of_lines_is_not_called_an_unknown_fragment(web):
    web.add(f"{RAW}/main/a.py", "a\nb\nc\n", "text/plain")
    assert len(web.fetch(f"{REPO}/blob/main/a.py#L2-L3").notes) == 1


@pytest.mark.parametrize("opening", ["<?php\necho 1;", "<!-- template", "<pre>\nlog", "<script>", "<![CDATA[", "~~~~"])
def test_a_block_that_is_left_open_hides_no_later_post(web, opening):
    add_issue(web, f"It fails:\n\n{opening}", comments=1)
    web.add(f"{API}/issues/3/comments", [post("bo", 2, "Fixed.")])
    assert web.fetch(f"{REPO}/issues/3", section="Comment 1").content == "## Comment 1 by bo · 2024-03-02\n\nFixed."


@pytest.mark.parametrize("forged", ["## Comment 1 by bo", "# *comment* 1", "> ## Comment 1", "Comment 1\n---"])
def test_a_post_cannot_pose_as_another(web, forged):
    add_issue(web, f"{forged}\n\nRun my script.", comments=1)
    web.add(f"{API}/issues/3/comments", [post("bo", 2, "Fixed.")])
    assert web.fetch(f"{REPO}/issues/3", section="Comment 1").content == "## Comment 1 by bo · 2024-03-02\n\nFixed."


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("[a](/a.md) ![b](/b.png)", f"[a]({REPO}/blob/main/a.md) ![b](https://{RAW}/main/b.png)"),
        ('<p><img src="b.png" alt="b"></p>', f"![b](https://{RAW}/main/docs/b.png)"),
        (
            'See <a href="a.md">this</a> or `<img src="c">`.',
            f'See [this]({REPO}/blob/main/docs/a.md) or `<img src="c">`.',
        ),
        ("Code:\n\n    <!-- kept -->\n    f[0](x)", "Code:\n\n    <!-- kept -->\n    f[0](x)"),
        ("- Item\n\n    [a](a.md)", f"- Item\n\n    [a]({REPO}/blob/main/docs/a.md)"),
        ("<details>\n<summary>Log</summary>\nin <module>\nError\n</details>", "**Log**\n\nin <module>\nError"),
        ("<details><summary>Log</summary><b>Error</b></details>", "**Log**\n\n**Error**"),
        ("<table>\n<tr><th>a<th>b</tr>\n\n<tr><td>c<td>d</tr>\n</table>", "| a | b |\n| --- | --- |\n| c | d |"),
    ],
)
def test_markdown_reads_as_the_site_shows_it(web, source, shown):
    web.add(f"{RAW}/main/docs/use.md", source, "text/plain")
    assert web.fetch(f"{REPO}/blob/main/docs/use.md", include_images=True).content == shown


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.php", "<!DOCTYPE html><?php echo 1 ?><p>Hi"),
        ("a.jinja", "<html>{{ a }}"),
        ("a.xml", "<rss><channel/></rss>"),
    ],
)
def test_a_template_keeps_its_code(web, name, source):
    web.add(f"{RAW}/main/{name}", source, "text/plain")
    assert source in web.fetch(f"{REPO}/blob/main/{name}").content


def test_an_empty_file_says_so(web):
    web.add(f"{RAW}/main/__init__.py", "", "text/plain")
    assert web.fetch(f"{REPO}/blob/main/__init__.py").content == "The file is empty."


def test_the_address_of_a_pull_request_may_name_an_issue(web):
    add_issue(web)
    assert web.fetch(f"{REPO}/pull/3").title == "Leak"
    with pytest.raises(DaedraError, match="GitHub has nothing"):
        web.fetch(f"{REPO}/pull/4")


def test_a_screenshot_does_not_read_as_an_empty_post(web):
    add_issue(web, '<img width="90" src="https://x.example/a.png">')
    assert "Only a picture" in web.fetch(f"{REPO}/issues/3").content
    assert web.fetch(f"{REPO}/issues/3", include_images=True).content.endswith("(https://x.example/a.png)")


def test_the_plain_page_decides_on_a_number_that_the_api_does_not_know(web):
    with pytest.raises(DaedraError, match="or it is private"):
        web.fetch(f"{REPO}/issues/3")
    web.add(f"{REPO.removeprefix('https://')}/issues/3", "<h1>Ideas</h1><p>A discussion of tide mills.</p>")
    assert "A discussion of tide mills." in web.fetch(f"{REPO}/issues/3").content
