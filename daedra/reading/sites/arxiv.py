"""An arXiv paper: its HTML version, which keeps formulas as TeX, before its PDF. /abs/ is left to the plain page."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...errors import HttpError
from ...net.messages import Request
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps

_HOSTS = ("arxiv.org", "export.arxiv.org")
_PATH = r"/(?P<form>pdf|html)/(?P<id>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?"


class PaperLink(NamedTuple):
    id: str
    is_pdf: bool


class ArxivReader(SiteReader):
    name = "arxiv"
    examples = ("https://arxiv.org/pdf/2401.01234v2", "https://arxiv.org/html/quant-ph/0201082")

    def match(self, address: Address) -> PaperLink | None:
        found = re.fullmatch(_PATH, address.path) if address.host in _HOSTS else None
        return PaperLink(found["id"], is_pdf=found["form"] == "pdf") if found else None

    def read(self, target: PaperLink, context: SiteContext) -> Steps[SiteDocument | None]:
        if not context.options.pages:
            try:
                reply = yield ApiCall(None, Request(f"https://arxiv.org/html/{target.id}"))
            except HttpError as error:
                if error.status != 404:  # Many papers have no HTML version.
                    raise
            else:
                notes = (
                    ("This is arXiv's HTML version. To read the PDF, give pages, such as 1-.",) if target.is_pdf else ()
                )
                return SiteDocument(reply.body, reply.headers.get("content-type"), url=reply.url, notes=notes)
        if target.is_pdf:
            return None
        request = Request(f"https://arxiv.org/pdf/{target.id}")
        reply = yield ApiCall(None, request, not_found="arXiv has no such paper")
        return SiteDocument(reply.body, reply.headers.get("content-type"), url=reply.url)
