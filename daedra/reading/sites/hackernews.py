"""A story or comment of Hacker News with all its replies, through Algolia."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from ... import markdown
from ...backends.common.fields import Record, counted, iso_date, records, text, value_at
from ...errors import BadReplyError, DaedraError
from ...net.messages import Request
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps
from .common.bodies import from_html
from .common.thread import Post, Thread

_SITE = "https://news.ycombinator.com/"
_UNRANKED_NOTE = "The comments are not in the site's order, which could not be read."


class _UnwrittenComment(NamedTuple):
    comment: Record
    depth: int
    #: The number of the comment that it answers; 0 for the opening post.
    parent: int


class HackerNewsReader(SiteReader):
    name = "hackernews"
    examples = ("https://news.ycombinator.com/item?id=12",)
    fragment_pattern = r"\d+"

    def match(self, address: Address) -> str | None:
        item_id = address.query.get("id", "")
        is_item = address.host == "news.ycombinator.com" and address.path == "/item"
        return item_id if is_item and re.fullmatch(r"[0-9]+", item_id) else None

    def read(self, target: str, context: SiteContext) -> Steps[SiteDocument]:
        # A 404 is not final: Algolia learns of a new item only after a while.
        reply = yield ApiCall("hackernews-reader", Request(f"https://hn.algolia.com/api/v1/items/{target}"))
        item = reply.json()
        if value_at(item, "id") is None:
            raise BadReplyError("the reply is not an item")
        thread = _opened(item, context)
        replies = _replies(item)
        if len(replies) > 1:
            ranks = yield from _ranks(target)
            replies.sort(key=lambda comment: ranks.get(comment.get("id"), len(ranks)))
            if not ranks:
                thread.notes.append(_UNRANKED_NOTE)
        labels = {target: thread.posts[0].label}
        # A stack in place of recursion, since a thread can be nested to any depth.
        pending = [_UnwrittenComment(comment, 0, 0) for comment in reversed(replies)]
        while pending:
            comment, depth, parent = pending.pop()
            position = len(thread.posts)
            thread.posts.append(_post(f"Comment {position}", comment, context, depth, parent))
            labels[str(comment.get("id"))] = thread.posts[-1].label
            pending += [_UnwrittenComment(child, depth + 1, position) for child in reversed(_replies(comment))]
        if context.fragment:
            thread.point_to(labels.get(context.fragment), f"comment {context.fragment}")
        return thread.document(context)


def _opened(item: Record, context: SiteContext) -> Thread:
    if text(item, "type") == "comment":
        facts = [
            markdown.link(label, f"{_SITE}item?id={item[field]}")
            for label, field in (("parent", "parent_id"), ("story", "story_id"))
            if item.get(field)
        ]
        title = f"Comment by {text(item, 'author') or 'a deleted user'} on Hacker News"
        return Thread(title, facts, [_post("Opening comment", item, context)])
    title = text(item, "title") or "A deleted story on Hacker News"
    notes = ["The poll's choices and their votes are not included."] if text(item, "type") == "poll" else []
    return Thread(title, [markdown.link("", text(item, "url"))], [_post("Story", item, context)], notes)


def _replies(item: Record) -> list[Record]:
    """A deleted comment is kept only as the place that its replies hang from."""
    children = records(item, "children") if item.get("children") else []
    return [child for child in children if text(child, "text") or child.get("children")]


def _ranks(item_id: str) -> Steps[dict[object, int]]:
    """The place of each direct reply on the site, which Algolia does not know. Empty if it cannot be read."""
    with suppress(DaedraError):
        request = Request(f"https://hacker-news.firebaseio.com/v0/item/{item_id}.json")
        reply = yield ApiCall("hackernews-firebase", request)
        kids = value_at(reply.json(), "kids")
        if isinstance(kids, list):
            return {kid: rank for rank, kid in enumerate(kids) if isinstance(kid, int)}
    return {}


def _post(label: str, item: Record, context: SiteContext, depth: int = 0, parent: int = 0) -> Post:
    facts = [
        counted(item, "points", "point"),
        f"reply to {parent}" if parent else "",
        "" if text(item, "author") else "deleted",
    ]
    body = from_html(text(item, "text"), _SITE, context)
    return Post(label, text(item, "author"), iso_date(text(item, "created_at")), body, facts, depth)
