"""The search backends, and what a backend of your own needs."""

from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .arxiv import Arxiv
from .base import Answer, Backend, Context, Hit, Paging
from .bing import Bing
from .bing_news import BingNews
from .bing_rss import BingRss
from .brave import Brave
from .brave_api import BraveApi
from .commons import Commons
from .courtlistener import CourtListener
from .crossref import Crossref
from .ddg_instant import DdgInstant
from .duckduckgo import DuckDuckGo
from .europepmc import EuropePmc
from .exa import Exa
from .exa_mcp import ExaMcp
from .firecrawl import Firecrawl
from .github import GitHub
from .google import Google
from .google_news import GoogleNews
from .hackernews import HackerNews
from .keenable import Keenable
from .marginalia import Marginalia
from .mdn import Mdn
from .mwmbl import Mwmbl
from .openalex import OpenAlex
from .opencorporates import OpenCorporates
from .openlibrary import OpenLibrary
from .openverse import Openverse
from .parallel import Parallel
from .searxng import SearXng
from .semantic_scholar import SemanticScholar
from .serper import Serper
from .stackexchange import StackExchange
from .tavily import Tavily
from .wiby import Wiby
from .wikipedia import Wikipedia
from .yahoo import Yahoo

__all__ = ["REGISTRY", "Answer", "Backend", "Context", "Hit", "Pace", "Paging", "Query", "Quota", "Reply", "Request"]

#: The order is the fallback chain.
REGISTRY: tuple[Backend, ...] = (
    SearXng(),
    Exa(),
    Serper(),
    Tavily(),
    BraveApi(),
    Keenable(),
    Mwmbl(),
    Brave(),
    Marginalia(),
    BingRss(),
    Bing(),
    Yahoo(),
    BingNews(),
    GoogleNews(),
    HackerNews(),
    Google(),
    Wikipedia(),
    StackExchange(),
    GitHub(),
    Mdn(),
    Wiby(),
    DdgInstant(),
    DuckDuckGo(),
    Parallel(),
    ExaMcp(),
    OpenCorporates(),
    CourtListener(),
    Firecrawl(),
    SemanticScholar(),
    OpenAlex(),
    Crossref(),
    Arxiv(),
    EuropePmc(),
    Openverse(),
    Commons(),
    OpenLibrary(),
)
