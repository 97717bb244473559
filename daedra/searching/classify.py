"""A result's type and a query's topics, from the tables below."""

from __future__ import annotations

from urllib.parse import urlsplit

from ..text.urls import host_of
from ..text.words import words


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {item: label for label, items in table.items() for item in items.split()}


_TYPE_OF_DOMAIN = _inverted(
    {
        "documentation": """docs.rs readthedocs.io readthedocs.org devdocs.io cppreference.com man7.org
            learn.microsoft.com rfc-editor.org w3.org whatwg.org hexdocs.pm javadoc.io github.com gitlab.com""",
        "social": """x.com twitter.com facebook.com instagram.com linkedin.com threads.net bsky.app mastodon.social
            pinterest.com weibo.com vk.com t.me""",
        "forum": """stackoverflow.com stackexchange.com superuser.com serverfault.com askubuntu.com mathoverflow.net
            reddit.com quora.com zhihu.com news.ycombinator.com lobste.rs groups.google.com""",
        "video": "youtube.com youtu.be vimeo.com twitch.tv dailymotion.com bilibili.com tiktok.com netflix.com",
        "shopping": """amazon.com amazon.ca amazon.co.uk amazon.co.jp amazon.de amazon.es amazon.fr amazon.in amazon.it
            ebay.com ebay.co.uk ebay.de etsy.com walmart.com aliexpress.com bestbuy.com target.com taobao.com""",
        "article": """wikipedia.org britannica.com medium.com substack.com dev.to arxiv.org nature.com bbc.com bbc.co.uk
            reuters.com apnews.com nytimes.com theguardian.com cnn.com arstechnica.com theverge.com wired.com""",
    }
)
# Words that tell the type as a host's first label or as a folder.
_TYPE_OF_NAME = _inverted(
    {
        "documentation": "doc docs documentation developer developers manual reference",
        "forum": "forum forums community discuss discourse discussions",
        "video": "video videos",
        "shopping": "shop store product products",
        "article": "blog blogs news article articles post posts wiki",
    }
)
_TOPIC_OF_WORD = _inverted(
    {
        "technology": """software programming code api python rust javascript typescript java golang linux docker sql
            kubernetes database algorithm compiler server computer ai llm git css html""",
        "news": "news latest today breaking election headlines",
        "science": "science research study physics chemistry biology mathematics astronomy climate quantum",
        "health": "health medical symptoms disease treatment doctor vaccine diet medicine",
        "finance": "stock stocks finance investing bank tax inflation mortgage bitcoin earnings",
        "legal": "law legal court lawsuit statute contract copyright patent",
        "shopping": "buy price cheap deal deals discount shop coupon",
        "travel": "travel flight flights hotel hotels visa itinerary",
        "food": "recipe recipes cooking restaurant baking",
        "sports": "football soccer basketball tennis cricket olympics league",
        "entertainment": "movie movies film music song album anime game games",
        "education": "tutorial course learn guide university lesson",
    }
)


def result_type(url: str) -> str:
    labels = host_of(url).split(".")
    domains = (_TYPE_OF_DOMAIN.get(".".join(labels[start:])) for start in range(len(labels)))
    subdomain = _TYPE_OF_NAME.get(labels[0]) if len(labels) > 2 else None
    folders = map(_TYPE_OF_NAME.get, urlsplit(url).path.lower().split("/")[:4])
    return subdomain if subdomain == "documentation" else next(filter(None, (*domains, subdomain, *folders)), "other")


def query_topics(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_TOPIC_OF_WORD.get, words(text)))))
