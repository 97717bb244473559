"""A whole topic of a Discourse forum, whose page holds only the first 20 posts."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from ...backends.common.fields import Record, counted, iso_date, number, records, text, value_at
from ...errors import DaedraError
from ...net.messages import Reply, Request
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps
from .common.bodies import from_html, picture_notice
from .common.thread import Post, Thread, listed_facts

# A slug is never all digits, which tells /t/<id>/<post> from /t/<slug>/<id>.
_PATH = r"(?P<prefix>(?:/[^/]+){0,2}?)/t/(?:(?!\d+/)[^/]+/)?(?P<topic>\d+)(?:/(?P<post>\d+|last))?/?"
_GENERATOR = rb"""(?i)<meta\s[^<>]{0,100}content=["']Discourse(?: \d|["'])"""
_POSTS_PER_REQUEST = 20
# A forum allows 50 requests in ten seconds by default.
_MAX_REQUESTS = 25
_NOTICE_TYPE = 3
_LIKE_ACTION = 2
_JSON = {"Accept": "application/json"}


class TopicLink(NamedTuple):
    #: The topic's address without slug or post, such as https://forum.example/t/12.
    url: str
    #: The number of the post that the address names, or 0.
    post: int
    #: About the number of the first post that `?page=` shows. Search engines list these addresses.
    first_on_page: int


class DiscourseReader(SiteReader):
    name = "discourse"
    examples = ("https://forum.example.org/t/spring-tides/12", "https://example.org/community/t/12/3")
    needs_page = True
    works_with_login = True

    def match(self, address: Address) -> TopicLink | None:
        found = re.fullmatch(_PATH, address.path) if "/t/" in address.path else None
        if not found:
            return None
        parts = urlsplit(address.url)
        post = int(found["post"][:9]) if (found["post"] or "").isdecimal() else 0
        page = address.query.get("page", "")[:9]
        first_on_page = (int(page) - 1) * _POSTS_PER_REQUEST + 1 if page.isdecimal() else 1
        return TopicLink(f"{parts.scheme}://{parts.netloc}{found['prefix']}/t/{found['topic']}", post, first_on_page)

    def read(self, target: TopicLink, context: SiteContext) -> Steps[SiteDocument | None]:
        page = context.page
        # The forum may have moved, or have merged this topic into another.
        topic_link = self.match(Address.parse(page.url)) if page and _is_discourse(page) else None
        if topic_link is None:
            return None
        reply = yield ApiCall(None, Request(f"{topic_link.url}.json", headers=_JSON))
        topic = reply.json()
        posts = {post.get("id"): post for post in records(topic, "post_stream", "posts")}
        stream = value_at(topic, "post_stream", "stream") or list(posts)
        thread = Thread(text(topic, "title"), _facts(topic))

        unread = [post_id for post_id in stream if post_id not in posts]
        wanted = _posts_to_request(unread, target.post or target.first_on_page)
        try:
            for start in range(0, len(wanted), _POSTS_PER_REQUEST):
                query = urlencode({"post_ids[]": wanted[start : start + _POSTS_PER_REQUEST]}, doseq=True)
                reply = yield ApiCall(None, Request(f"{topic_link.url}/posts.json?{query}", headers=_JSON))
                posts |= {post.get("id"): post for post in records(reply.json(), "post_stream", "posts")}
        except DaedraError as error:
            thread.missed(f"Of {len(stream)} posts, {len(stream) - len(posts)}", error)
        else:
            count = max(len(stream), number(topic, "posts_count") or 0)
            if len(wanted) < len(unread):
                thread.notes.append(
                    f"The topic is too long to read whole, so {len(posts)} of its posts are given. "
                    "To read on from a post, end the address with its number."
                )
            elif len(posts) < count:
                thread.notes.append(f"The forum counts {count:.0f} posts, but gave only {len(posts)}.")
        in_order = [posts[post_id] for post_id in stream if post_id in posts]
        thread.posts = [_post(post, topic_link.url, context) for post in in_order if not _is_bare_notice(post)]
        if target.post > 1:
            label = f"Post {target.post}"
            is_given = any(post.label == label for post in thread.posts)
            thread.point_to(label if is_given else None, f"post {target.post}")
        return thread.document(context)


def _is_discourse(page: Reply) -> bool:
    """The header also identifies a forum that answered with Markdown."""
    return "x-discourse-route" in page.headers or bool(re.search(_GENERATOR, page.body))


def _posts_to_request(unread: list[object], linked_post: int) -> list[object]:
    """All of them if they fit, or else those from about the linked post on. Deleted posts make the place inexact."""
    limit = _MAX_REQUESTS * _POSTS_PER_REQUEST
    start = max(0, min(linked_post - limit // 4, len(unread) - limit))
    return unread[start : start + limit]


def _facts(topic: Record) -> list[str]:
    # Newer forums give each tag as an object.
    tags = [tag if isinstance(tag, str) else text(tag, "name") for tag in topic.get("tags") or []]
    return [counted(topic, "posts_count", "post"), listed_facts("tags", tags), "closed" if topic.get("closed") else ""]


def _is_bare_notice(post: Record) -> bool:
    return post.get("post_type") == _NOTICE_TYPE and not text(post, "cooked").strip()


def _post(post: Record, base_url: str, context: SiteContext) -> Post:
    actions = post.get("actions_summary") or []
    likes = next((action for action in actions if value_at(action, "id") == _LIKE_ACTION), None)
    answered = number(post, "reply_to_post_number")
    facts = [
        counted(likes, "count", "like"),
        "accepted" if post.get("accepted_answer") else "",
        f"reply to {answered:.0f}" if answered else "",
    ]
    # An enlarged picture has a caption with its file's name and size, which the forum shows only under the pointer.
    cooked = re.sub(r'(?s)<div class="meta">.{0,2000}?</div>', "", text(post, "cooked"))
    body = from_html(cooked, base_url, context) or picture_notice(cooked)
    label = f"Post {number(post, 'post_number') or 0:.0f}"
    date = iso_date(text(post, "created_at"))
    return Post(label, text(post, "username"), date, body, facts)
