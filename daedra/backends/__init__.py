"""The search backends, and what a backend of your own needs."""

from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .bing import Bing
from .bing_rss import BingRss
from .brave import Brave
from .brave_api import BraveApi
from .courtlistener import CourtListener
from .ddg_instant import DdgInstant
from .duckduckgo import DuckDuckGo
from .exa import Exa
from .firecrawl import Firecrawl
from .github import GitHub
from .google import Google
from .google_news import GoogleNews
from .hackernews import HackerNews
from .marginalia import Marginalia
from .mwmbl import Mwmbl
from .opencorporates import OpenCorporates
from .searxng import SearXng
from .serper import Serper
from .stackexchange import StackExchange
from .tavily import Tavily
from .wiby import Wiby
from .wikipedia import Wikipedia

__all__ = ["REGISTRY", "Answer", "Backend", "Context", "Hit", "Pace", "Paging", "Query", "Quota", "Reply", "Request"]

#: The order is the fallback chain.
REGISTRY: tuple[Backend, ...] = (
    SearXng(),
    Exa(),
    Serper(),
    Tavily(),
    BraveApi(),
    Mwmbl(),
    Brave(),
    Marginalia(),
    BingRss(),
    Bing(),
    GoogleNews(),
    HackerNews(),
    Google(),
    Wikipedia(),
    StackExchange(),
    GitHub(),
    Wiby(),
    DdgInstant(),
    DuckDuckGo(),
    OpenCorporates(),
    CourtListener(),
    Firecrawl(),
)
