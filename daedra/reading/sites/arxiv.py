"""An arXiv paper: its HTML version, which keeps formulas as TeX, before its PDF. /abs/ is left to the plain page."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...errors import HttpError
from ...net.messages import Reply, Request
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps

_HOSTS = ("arxiv.org", "export.arxiv.org")
_PATH = r"/(?P<form>pdf|html)/(?P<id>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?"
_HTML_NOTE = "This is arXiv's HTML version. To read the PDF, give pages, such as 1-."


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
        html = None if context.options.pages else (yield from _html_version(target))
        if html:
            notes = (_HTML_NOTE,) if target.is_pdf else ()
            return SiteDocument(html.body, html.headers.get("content-type"), url=html.url, notes=notes)
        if target.is_pdf:
            return None
        request = Request(f"https://arxiv.org/pdf/{target.id}")
        reply = yield ApiCall(None, request, not_found="arXiv has no such paper")
        return SiteDocument(reply.body, reply.headers.get("content-type"), url=reply.url)


def _html_version(paper: PaperLink) -> Steps[Reply | None]:
    try:
        reply = yield ApiCall(None, Request(f"https://arxiv.org/html/{paper.id}"))
    except HttpError as error:
        # Many papers have no HTML version. If the PDF was asked for, the reason does not matter.
        if error.status == 404 or paper.is_pdf:
            return None
        raise
    # A redirect to the abstract must not pass for the paper.
    return None if "/abs/" in reply.url else reply
