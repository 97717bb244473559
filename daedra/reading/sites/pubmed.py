"""A PubMed record, with its abstract."""

from __future__ import annotations

import re

from .base import Address, SiteContext, SiteDocument, SiteReader, Steps
from .common.ncbi import pubmed_document

_PATHS = {"pubmed.ncbi.nlm.nih.gov": r"/(\d+)/?", "ncbi.nlm.nih.gov": r"/(?:m/)?pubmed/(\d+)/?"}


class PubMedReader(SiteReader):
    name = "pubmed"
    examples = ("https://pubmed.ncbi.nlm.nih.gov/12/", "https://www.ncbi.nlm.nih.gov/pubmed/12")

    def match(self, address: Address) -> str | None:
        found = re.fullmatch(_PATHS[address.host], address.path) if address.host in _PATHS else None
        return found[1] if found else None

    def read(self, target: str, context: SiteContext) -> Steps[SiteDocument]:
        return pubmed_document(target, context)
