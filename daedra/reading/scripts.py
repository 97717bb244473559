"""Whether the site's reply needs its scripts run. The Reader and the routes that can help all decide by this."""

from __future__ import annotations

from contextlib import closing

from ..errors import ExtractionError, NoTextError
from .job import ReadJob


def is_provisional(job: ReadJob, *, has_placeholders: bool) -> bool:
    """Whether the page that the direct route has just read should give way to a rendered one."""
    reply = job.last_reply
    if reply is None or "html" not in reply.media_type:
        return False
    if job.request.render == "always" or has_placeholders:
        return True
    # The server never sees a hash route, so it has sent the same page as for any other.
    return bool(job.request.hash_route) and b"<script" in reply.body.lower()


def wants_rendering(job: ReadJob) -> bool:
    """Whether the direct route got HTML that lacks what scripts would add. It is never so after a block."""
    if job.provisional_page:
        return True
    reply = job.last_reply
    if reply is None or "html" not in reply.media_type:
        return False
    if not isinstance(job.direct_error, ExtractionError):
        return False
    if is_provisional(job, has_placeholders=False):
        return True

    from ..formats.html.diagnosis import script_shell
    from ..formats.html.tree.document import Document

    with closing(Document(reply.html(), job.deadline)) as document:
        if job.request.options.selector:
            return script_shell.shows_only_shell(document) or script_shell.has_placeholders(document)
        return isinstance(job.direct_error, NoTextError) and script_shell.runs_scripts(document)
