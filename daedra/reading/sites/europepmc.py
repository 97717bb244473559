"""An article or an abstract of Europe PMC."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from ...errors import BlockedError, HttpError, RateLimitedError
from ...net.messages import Request
from .base import Address, ApiCall, SiteContext, SiteDocument, SiteReader, Steps
from .common.ncbi import JATS, has_article, pmc_article, pubmed_document

_PATH = r"(?i)/(?:articles?|abstract)/(?:MED/(?P<pmid>\d+)|(?:PMC/(?:PMC)?|PMC)(?P<pmc>\d+))/?"


class ArticleIds(NamedTuple):
    """One of the two is set."""

    pmid: str | None
    pmc: str | None


class EuropePmcReader(SiteReader):
    name = "europepmc"
    examples = (
        "https://europepmc.org/article/PMC/PMC12",
        "https://europepmc.org/articles/PMC12",
        "https://europepmc.org/article/MED/12",
    )

    def match(self, address: Address) -> ArticleIds | None:
        found = re.fullmatch(_PATH, address.path) if address.host == "europepmc.org" else None
        return ArticleIds(found["pmid"], found["pmc"]) if found and "pdf" not in address.query else None

    def read(self, target: ArticleIds, context: SiteContext) -> Steps[SiteDocument | None]:
        if target.pmc is None:
            return (yield from pubmed_document(target.pmid or "", context))
        request = Request(f"https://www.ebi.ac.uk/europepmc/webservices/rest/PMC{target.pmc}/fullTextXML")
        with suppress(BlockedError, HttpError, RateLimitedError):
            reply = yield ApiCall("europepmc-reader", request)
            if has_article(reply):
                return SiteDocument(reply.body, JATS)
        # It answers 404 or 500 for an article that is not open. NCBI has the same articles, or their abstracts.
        return (yield from pmc_article(target.pmc))
