"""An article of PubMed Central."""

from __future__ import annotations

import re

from ...errors import HttpError
from .base import Address, FinalError, SiteContext, SiteDocument, SiteReader, Steps
from .common.ncbi import pmc_article

_HOSTS = ("pmc.ncbi.nlm.nih.gov", "ncbi.nlm.nih.gov")
# The article's PDF is refused to programs, and has the same text.
_PATH = r"(?i)(?:/pmc)?/articles/(?:PMC)?(\d+)(?:/pdf(?:/[^/]+)?)?/?"


class PmcReader(SiteReader):
    name = "pmc"
    examples = ("https://pmc.ncbi.nlm.nih.gov/articles/PMC12/", "https://www.ncbi.nlm.nih.gov/pmc/articles/PMC12/pdf/")

    def match(self, address: Address) -> str | None:
        found = re.fullmatch(_PATH, address.path) if address.host in _HOSTS else None
        return found[1] if found else None

    def read(self, target: str, context: SiteContext) -> Steps[SiteDocument | None]:
        if context.options.pages:
            return None
        document = yield from pmc_article(target)
        if document is None:
            raise FinalError(HttpError(f"PubMed Central has no article PMC{target}", 404))
        return document
