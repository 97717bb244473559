"""The built-in site readers. This module is imported by the first fetch, not at start-up."""

from .arxiv import ArxivReader
from .base import SiteReader
from .discourse import DiscourseReader
from .doi import DoiReader
from .europepmc import EuropePmcReader
from .github import GitHubReader
from .google_docs import GoogleDocsReader
from .google_news import GoogleNewsReader
from .hackernews import HackerNewsReader
from .pmc import PmcReader
from .pubmed import PubMedReader
from .reddit import RedditReader
from .stackexchange import StackExchangeReader
from .wayback import WaybackReader
from .youtube import YouTubeReader

#: The first that matches an address takes it. Discourse is last, because it matches paths on any host.
REGISTRY: tuple[SiteReader, ...] = (
    GitHubReader(),
    StackExchangeReader(),
    HackerNewsReader(),
    DoiReader(),
    PubMedReader(),
    PmcReader(),
    EuropePmcReader(),
    ArxivReader(),
    GoogleDocsReader(),
    WaybackReader(),
    YouTubeReader(),
    RedditReader(),
    GoogleNewsReader(),
    DiscourseReader(),
)
