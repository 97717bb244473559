"""The items of an engine's RSS feed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...errors import BadReplyError, BlockedError
from ...net.messages import Reply
from ...text.decoding import decode

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

ACCEPT_RSS = "application/rss+xml, application/xml;q=0.9, */*;q=0.8"


def feed_items(reply: Reply) -> list[Element]:
    """Raises BlockedError for a page in place of the feed, which is how these engines refuse with status 200."""
    from ...text.xml_reader import read_tree

    prolog, root_tag, _ = reply.body[:1000].partition(b"<rss")
    if not root_tag or b"<html" in prolog.lower():
        raise BlockedError("the reply is not the feed: a soft block")
    if b"<!DOCTYPE" in prolog:
        raise BadReplyError("the feed declares a document type, whose entities are never resolved")
    tree = read_tree(decode(reply.body, reply.charset).text)
    if tree.root is None or tree.error:
        raise BadReplyError(f"the feed is {tree.error}")
    channel = tree.root.find("channel")
    if channel is None:
        raise BadReplyError("the feed has no channel")
    return channel.findall("item")
