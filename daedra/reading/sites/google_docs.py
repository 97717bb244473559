"""Google Docs, Sheets and Slides that are shared by link, through the export that File > Download uses."""

from __future__ import annotations

import re
from email.message import Message
from email.utils import collapse_rfc2231_value
from typing import NamedTuple

from ...errors import BlockedError, HttpError, SignInRequiredError
from ...net.messages import Reply, Request
from .base import Address, ApiCall, FinalError, SiteContext, SiteDocument, SiteReader, Steps

_FORMATS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
# Published pages (/pub) and exports (/export, /gviz) are readable as they are.
_EDITOR_PATH = (
    r"(?:/a/[^/]+)?/(?P<kind>document|spreadsheets|presentation)(?:/u/\d+)?/d/(?P<id>[\w-]{20,})"
    r"(?:/(?:edit|view|preview|htmlview|mobilebasic|present|embed|copy))?/?"
)
_NOT_SHARED = "this Google file is not shared with anyone who has the link, or its owner has turned downloading off"


class GoogleFile(NamedTuple):
    kind: str
    id: str
    #: The sheet that the address's query names.
    sheet: str
    #: Older files need this part of their sharing link.
    resource_key: str


class GoogleDocsReader(SiteReader):
    name = "google-docs"
    examples = tuple(f"https://docs.google.com/{kind}/d/1abcdefghijklmnopqrstuvwxyz/edit" for kind in _FORMATS)
    fragment_pattern = r"(?:.*&)?gid=(\d+).*"
    works_with_login = True

    def match(self, address: Address) -> GoogleFile | None:
        found = re.fullmatch(_EDITOR_PATH, address.path) if address.host == "docs.google.com" else None
        if not found:
            return None
        return GoogleFile(
            found["kind"], found["id"], address.query.get("gid", ""), address.query.get("resourcekey", "")
        )

    def read(self, target: GoogleFile, context: SiteContext) -> Steps[SiteDocument]:
        in_fragment = re.fullmatch(self.fragment_pattern, context.fragment)
        sheet = in_fragment[1] if in_fragment else target.sheet
        query = {"format": _FORMATS[target.kind]}
        notes: tuple[str, ...] = ()
        if sheet and target.kind == "spreadsheets":
            query = {"format": "csv", "gid": sheet}
            notes = ("Only the sheet that the address names is given. Remove gid= from it to read all sheets.",)
        if target.resource_key:
            query["resourcekey"] = target.resource_key
        request = Request(f"https://docs.google.com/{target.kind}/d/{target.id}/export", query)
        try:
            reply = yield ApiCall(None, request, not_found="Google has no such file")
        except (BlockedError, HttpError) as error:
            if error.status in (401, 403) or isinstance(error, SignInRequiredError):
                raise FinalError(BlockedError(_NOT_SHARED, error.status)) from None
            if isinstance(error, BlockedError):  # A check for robots says nothing about the file.
                raise FinalError(error) from None
            raise
        if reply.media_type == "text/html":  # A sign-in page comes with status 200.
            raise FinalError(BlockedError(_NOT_SHARED))
        content_type = "text/csv; charset=utf-8" if reply.media_type == "text/csv" else reply.media_type
        return SiteDocument(reply.body, content_type, title=_title(reply), notes=notes)


def _title(reply: Reply) -> str | None:
    """The file's name without its extension. Google sends it twice, and the last one keeps spaces and accents."""
    headers = Message()
    headers["content-disposition"] = reply.headers.get("content-disposition", "")
    names = [value for name, value in headers.get_params([], "content-disposition") if name == "filename"]
    return collapse_rfc2231_value(names[-1]).rpartition(".")[0] if names else None
