"""Site readers, and what a reader of your own needs. `registry.py` lists the built-in ones."""

from ...net.messages import Reply, Request
from ...services.service import Service
from .base import Address, ApiCall, FinalError, SiteContext, SiteDocument, SiteReader, Steps

__all__ = [
    "Address",
    "ApiCall",
    "FinalError",
    "Reply",
    "Request",
    "Service",
    "SiteContext",
    "SiteDocument",
    "SiteReader",
    "Steps",
]
