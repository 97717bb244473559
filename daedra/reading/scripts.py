"""Whether the site's reply needs its scripts run. The Reader and the routes that can help all decide by this."""

from __future__ import annotations

from ..errors import ExtractionError, NoTextError
from ..models.scripts import ScriptReport
from ..net.messages import Reply
from .job import ReadJob


def script_report(job: ReadJob) -> ScriptReport:
    """What the converter found out about the site's latest reply."""
    return job.last_conversion.scripts if job.last_conversion else ScriptReport()


def is_provisional(job: ReadJob) -> bool:
    """Whether the page that the direct route has just read should give way to a rendered one."""
    reply = job.last_reply
    if reply is None or "html" not in reply.media_type:
        return False
    return script_report(job).has_placeholders or _asks_for_scripts(job, reply)


def wants_rendering(job: ReadJob) -> bool:
    """Whether the direct route got HTML that lacks what scripts would add. It is never so after a block."""
    if job.provisional_page:
        return True
    reply = job.last_reply
    if reply is None or "html" not in reply.media_type:
        return False
    if not isinstance(job.direct_error, ExtractionError):
        return False
    if _asks_for_scripts(job, reply):
        return True
    scripts = script_report(job)
    if job.request.options.selector:
        return scripts.is_unfinished
    return isinstance(job.direct_error, NoTextError) and scripts.runs_scripts


def _asks_for_scripts(job: ReadJob, reply: Reply) -> bool:
    # The server never sees a hash route, so it has sent the same page as for any other.
    return job.request.render == "always" or (bool(job.request.hash_route) and b"<script" in reply.body.lower())
