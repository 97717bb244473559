"""Stack Exchange, Hacker News and Discourse."""

from urllib.parse import parse_qs, urlsplit

import pytest

from daedra import DaedraError
from tests.support.sites import ARTICLE

STACK = "api.stackexchange.com/2.3"
FORUM_PAGE = '<meta name="generator" content="Discourse 3.5"><div id="main-outlet"></div>'


def headings(page):
    return [line for line in page.content.splitlines() if line.startswith("#")]


def test_a_question_with_the_linked_answer_first(web):
    def post(name, score, **fields):
        return {
            "owner": {"display_name": name},
            "score": score,
            "creation_date": 86400,
            "body": "<p>Text</p>",
            **fields,
        }

    body = '<pre class="lang-c"><code>a &lt; b</code></pre><a href="//x.example/">x</a>'
    web.add(f"{STACK}/answers/22", {"items": [{"question_id": 7}]})
    web.add(f"{STACK}/questions/7", {"items": [post("Zo&#235;", 3, title="List&lt;T&gt;?", body=body)]})
    pages = {
        "1": {"items": [post("bo", 9, answer_id=21, is_accepted=True)], "has_more": True},
        "2": {"items": [post("cy", 1, answer_id=22)]},
    }
    web.add(f"{STACK}/questions/7/answers", lambda exchange: pages[exchange.params["page"]])
    page = web.fetch("https://unix.stackexchange.com/a/22/999")
    assert page.title == "List<T>?"
    assert "```c\na < b\n```\n\n[x](https://x.example/)" in page.content
    assert headings(page)[1:] == [
        "## Question by Zoë · 1970-01-02 · 3 votes",
        "## Answer 1 by cy · 1970-01-02 · 1 vote · the linked answer",
        "## Answer 2 by bo · 1970-01-02 · 9 votes · accepted",
    ]
    assert {request.params["site"] for request in web.server.requests} == {"unix.stackexchange.com"}


def comment(number, author, *children):
    return {"id": number, "author": author, "text": author and f"By {author}<p>More", "children": list(children)}


def test_hacker_news_keeps_the_tree_and_the_sites_order(web):
    children = [comment(2, "bo"), comment(3, None, comment(4, "cy")), comment(5, None)]
    story = {"id": 1, "title": "Tides", "author": "ann", "points": 8, "url": "https://x.example/", "children": children}
    web.add("hn.algolia.com/api/v1/items/1", story)
    web.add("hacker-news.firebaseio.com/v0/item/1.json", {"kids": [3, 2]})
    page = web.fetch("https://news.ycombinator.com/item?id=1")
    assert headings(page) == [
        "# Tides",
        "## Story by ann · 8 points",
        "## Comment 1 · deleted",
        "### Comment 2 by cy · reply to 1",
        "## Comment 3 by bo",
    ]
    assert page.content.endswith("By bo\n\nMore")
    assert page.links == ("https://x.example/",)


def test_replies_below_the_last_level_still_name_their_parent(web):
    tree = comment(99, "z")
    for number in range(98, 0, -1):
        tree = comment(number, "z", tree)
    web.add("hn.algolia.com/api/v1/items/1", tree | {"title": "Deep"})
    assert headings(web.fetch("https://news.ycombinator.com/item?id=1"))[-1] == "###### Comment 98 by z · reply to 97"


def add_forum(web, count, root="forum.example"):
    def stream(ids):
        posts = [{"id": n, "post_number": n, "username": "ann", "cooked": f"<p>Text {n}</p>"} for n in ids]
        return {"posts": posts[::-1], "stream": list(range(1, count + 1))}

    def later_posts(exchange):
        return {"post_stream": stream(map(int, parse_qs(urlsplit(exchange.path).query)["post_ids[]"]))}

    web.add(f"{root}/t/12.json", {"title": "Tides", "post_stream": stream(range(1, 21))})
    web.add(f"{root}/t/12/posts.json", later_posts)


def test_a_whole_topic_of_a_forum_under_a_prefix(web):
    web.add("example.org/talk/t/tides/12", FORUM_PAGE)
    add_forum(web, 45, "example.org/talk")
    page = web.fetch("https://example.org/talk/t/tides/12")
    assert headings(page) == ["# Tides", *(f"## Post {number} by ann" for number in range(1, 46))]
    assert (page.via, page.notes, len(web.asked)) == ("discourse", (), 4)


def test_a_very_long_topic_is_read_around_the_linked_post(web):
    web.add("forum.example/t/12/2000", FORUM_PAGE)
    add_forum(web, 3000)
    page = web.fetch("https://forum.example/t/12/2000")
    assert "## Post 2000 by" in page.content
    assert "520 of its posts are given" in page.notes[0]


def test_a_forum_gets_the_callers_login(web):
    web.add("forum.example/t/12", FORUM_PAGE)
    add_forum(web, 20)
    client = web.client()
    assert client.fetch("https://forum.example/t/12", headers={"Cookie": "me=1"}).via == "discourse"
    client.fetch("https://forum.example/t/12")
    assert [request.headers["Cookie"] for request in web.server.requests] == ["me=1", "me=1", None, None]


def test_another_site_with_such_a_path_is_asked_once(web):
    web.add("shop.example/t/shoes/12", ARTICLE, headers={"Cache-Control": "no-store"})
    page = web.fetch("https://shop.example/t/shoes/12")
    assert (page.via, page.notes) == ("local", ())
    with pytest.raises(DaedraError, match="HTTP 404"):
        web.fetch("https://shop.example/t/shoes/13")
    assert web.asked == ["shop.example/t/shoes/12", "shop.example/t/shoes/13"]


@pytest.fixture
def question(web):
    answers = [
        {"answer_id": 21, "score": 4, "owner": {"display_name": "a rather long name"}, "body": "First"},
        {"answer_id": 22, "score": 1, "creation_date": 86400 * 12, "body": "Second"},
    ]
    web.add(f"{STACK}/questions/7", {"items": [{"title": "Tides?"}]})
    web.add(f"{STACK}/questions/7/answers", {"items": answers})
    return web


def test_a_posts_number_is_not_confused_with_votes_or_dates(question):
    assert question.fetch("https://stackoverflow.com/q/7", section="Answer 1").content.endswith("First")
    for missing in ("Answer 4", "Answer 13"):
        with pytest.raises(DaedraError, match="no section is called"):
            question.fetch("https://stackoverflow.com/q/7", section=missing)


@pytest.mark.parametrize("path", ["questions/7/x/22#22", "questions/7/x#answer-22", "questions/7#22"])
def test_each_form_of_a_link_to_an_answer(question, path):
    page = question.fetch(f"https://stackoverflow.com/{path}")
    assert headings(page)[2] == "## Answer 1 · 1970-01-13 · 1 vote · the linked answer"
    assert len(page.notes) == 1


def test_a_linked_answer_that_is_gone(question):
    page = question.fetch("https://stackoverflow.com/questions/7/x/99")
    assert page.notes[0] == "The address points to answer 99, which is not among these posts."


def test_a_poll_and_a_link_to_one_of_its_comments(web):
    web.add("hn.algolia.com/api/v1/items/1", {"id": 1, "type": "poll", "title": "?", "children": [comment(8, "bo")]})
    assert web.fetch("https://news.ycombinator.com/item?id=1#8").notes == (
        "The poll's choices and their votes are not included.",
        'The address points to the section "Comment 1".',
    )


def test_a_later_page_of_a_very_long_topic(web):
    web.add("forum.example/t/12", FORUM_PAGE)
    add_forum(web, 3000)
    assert "## Post 1990 by" in web.fetch("https://forum.example/t/12?page=100").content


def test_posts_that_a_forum_withholds(web):
    web.add("forum.example/t/12/21", FORUM_PAGE)
    add_forum(web, 21)
    web.add("forum.example/t/12/posts.json", {"post_stream": {"posts": []}})
    assert web.fetch("https://forum.example/t/12/21").notes == (
        "The forum counts 21 posts, but gave only 20.",
        "The address points to post 21, which is not among these posts.",
    )


def test_the_key_for_stack_exchange_goes_with_a_readers_requests(web):
    web.add("api.stackexchange.com/2.3/questions/12", {"items": [{"title": "Tides", "answer_count": 0}]})
    web.client(STACKEXCHANGE_API_KEY="secret").fetch("https://stackoverflow.com/q/12")
    assert "key=secret" in web.server.requests[0].path
