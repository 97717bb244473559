"""A YouTube video's title and channel, through oEmbed. YouTube offers programs nothing more without an account."""

from __future__ import annotations

import re

from ... import markdown
from ...backends.common.fields import text
from ...errors import BadReplyError, BlockedError
from ...net.messages import Reply, Request
from .base import Address, ApiCall, FinalError, SiteContext, SiteDocument, SiteReader, Steps, check_status

_HOSTS = ("youtube.com", "m.youtube.com", "music.youtube.com", "youtube-nocookie.com")
_RESTRICTED = (401, 403)
_MISSING_NOTE = (
    "Only the title and the channel are given. YouTube offers programs no transcript, description or comments; "
    "search for the title to find a transcript or a summary elsewhere."
)


class YouTubeReader(SiteReader):
    name = "youtube"
    examples = (
        "https://www.youtube.com/watch?v=abcdefghijk",
        "https://youtu.be/abcdefghijk?t=5",
        "https://m.youtube.com/shorts/abcdefghijk",
    )

    def match(self, address: Address) -> str | None:
        if address.host == "youtu.be":
            video = address.path.strip("/")
        elif address.host in _HOSTS:
            in_path = re.fullmatch(r"/(?:shorts|embed|live|v)/(?!videoseries)([^/]+)/?", address.path)
            video = in_path[1] if in_path else address.query.get("v", "")
        else:
            return None
        return video if re.fullmatch(r"[\w-]{11}", video) else None

    def read(self, target: str, context: SiteContext) -> Steps[SiteDocument]:
        query = {"format": "json", "url": f"https://www.youtube.com/watch?v={target}"}
        request = Request("https://www.youtube.com/oembed", query)
        reply = yield ApiCall("youtube", request, not_found="YouTube has no such video", check=_check)
        if reply.status in _RESTRICTED:
            message = f"this video is private, or its owner keeps it to YouTube's own site (HTTP {reply.status})"
            raise FinalError(BlockedError(message, reply.status))
        video = reply.json()
        title, channel = text(video, "title"), text(video, "author_name")
        if not title:
            raise BadReplyError("the reply has no title")
        channel_link = markdown.link(markdown.escape(channel), text(video, "author_url"))
        blocks = [markdown.heading(1, markdown.escape(title)), f"A video on YouTube, by {channel_link}."]
        return SiteDocument(markdown.document(blocks), title=title, author=channel or None, notes=(_MISSING_NOTE,))


def _check(reply: Reply) -> None:
    if reply.status not in _RESTRICTED:
        check_status(reply)
