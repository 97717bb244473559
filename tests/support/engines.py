"""Replies in each service's format, made from (title, url, description) triples."""

import json
import zlib
from base64 import urlsafe_b64encode
from html import escape
from urllib.parse import quote

HTML, RSS, JSON = "text/html; charset=utf-8", "application/rss+xml; charset=utf-8", "application/json"


def each(hits, template, link=lambda url: url):
    return "".join(template.format(title=escape(t), url=escape(link(u)), text=escape(d)) for t, u, d in hits)


def objects(hits, title="title", url="url", text="content", escaped=()):
    return [
        {name: escape(value) if name in escaped else value for name, value in zip((title, url, text), hit, strict=True)}
        for hit in hits
    ]


def bing_link(url):
    return f"https://www.bing.com/ck/a?!&&p=0&u=a1{urlsafe_b64encode(url.encode()).decode().rstrip('=')}&ntb=1"


def feed(items):
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Feed</title>{items}</channel></rss>'


def brave(hits):
    card = (
        '<div class="snippet" data-type="web"><a class="l1" href="{url}"><cite>site</cite>'
        '<div class="title">{title}</div></a><div class="generic-snippet">{text}</div></div>'
    )
    return each(hits, card) or '<div id="bad-results-info-banner">Nothing</div>'


def bing(hits):
    item = (
        '<li class="b_algo"><a class="tilk" href="{url}">Site</a><h2><a href="{url}">{title}</a></h2>'
        '<div class="b_caption"><p>{text}</p></div></li>'
    )
    return '<ol id="b_results">' + (each(hits, item, bing_link) or '<li class="b_no">Nichts</li>') + "</ol>"


def google(hits):
    item = (
        '<div class="zMzFAb"><div><a class="fuLhoc" href="{url}"><span class="CVA68e">{title}</span><span>site</span>'
        '</a></div><div class="taTFJ"><table><tr><td><span class="FrIlee">{text}</span></td></tr></table></div></div>'
    )
    results = each(hits, item, lambda url: f"/url?q={quote(url, safe='')}&sa=U")
    return '<?xml version="1.0"?>' + (results or "<div>Your search did not match any documents.</div>")


def duckduckgo(hits):
    item = (
        '<div class="result web-result"><a class="result__a" href="{url}">{title}</a>'
        '<a class="result__snippet">{text}</a></div>'
    )
    results = each(hits, item, lambda url: f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=0")
    return '<div id="links">' + (results or '<div class="web-result"><span class="no-results"></span></div>') + "</div>"


def yahoo(hits):
    item = (
        '<div class="dd algo algo-sr"><div class="compTitle"><a href="{url}"><div>Site</div><h3>{title}</h3></a></div>'
        '<div class="compText"><p>{text}</p></div></div>'
    )
    return each(hits, item, lambda url: f"https://r.search.yahoo.com/_ylt=A/RV=2/RU={quote(url, safe='')}/RK=2/RS=x")


def arxiv_id(url):
    return f"2601.{zlib.crc32(url.encode()) % 100_000:05d}"


def atom(entries, total=0):
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" '
        'xmlns:arxiv="http://arxiv.org/schemas/atom">'
        f"<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    )


def arxiv(hits):
    entry = "<entry><id>{url}</id><title>{title}</title><summary>{text}</summary></entry>"
    return atom(each(hits, entry, lambda url: f"http://arxiv.org/abs/{arxiv_id(url)}v2"), len(hits))


def doi(url):
    return f"10.5555/{zlib.crc32(url.encode())}"


def word_positions(text):
    words = text.split()
    return {word: [n for n, other in enumerate(words) if other == word] for word in sorted(words)}


def tool_result(text, **fields):
    return {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}], **fields}}


def exa_mcp(hits):
    entries = [f"Title: {t}\nURL: {u}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{d}" for t, u, d in hits]
    return tool_result("\n\n---\n\n".join(entries) or "No search results found. Please try a different query.")


def parallel(hits):
    document = {"results": [{"title": t, "url": u, "publish_date": None, "excerpts": [d]} for t, u, d in hits]}
    return tool_result(json.dumps(document), structuredContent=document)


def commons(hits):
    pages = [
        {
            "title": f"File:{t}.jpg",
            "index": n,
            "imageinfo": [{"descriptionurl": u, "extmetadata": {"ImageDescription": {"value": escape(d)}}}],
        }
        for n, (t, u, d) in enumerate(hits, 1)
    ]
    return {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})


def openalex_work(title, url, text):
    return {
        "title": title,
        "primary_location": {"landing_page_url": url},
        "abstract_inverted_index": word_positions(text),
        "authorships": [{"author": {"display_name": "A. Miller"}}],
    }


def crossref_work(title, url, text):
    return {"title": [title], "DOI": doi(url), "abstract": escape(text), "issued": {"date-parts": [[2020, 2]]}}


def semantic_scholar(hits):
    papers = [{"title": t, "externalIds": {"DOI": doi(u)}, "abstract": d} for t, u, d in hits]
    return {"total": len(hits), "offset": 0} | ({"data": papers} if papers else {})


def instant(hits):
    title, url, text = hits[0] if hits else ("", "", "")
    sites = [{"Text": t, "FirstURL": u} for t, u, _ in hits[1:]]
    return {"Heading": title, "AbstractURL": url, "AbstractText": text, "Results": sites, "RelatedTopics": []}


PAGES = {"brave": brave, "bing": bing, "google": google, "duckduckgo": duckduckgo, "yahoo": yahoo}
FEED_ITEMS = {
    "bing-rss": "<item><title>{title}</title><link>{url}</link><description>{text}</description></item>",
    "bing-news": "<item><title>{title}</title><link>{url}</link><description>{text}</description></item>",
    "google-news": '<item><title>{title} - {text}</title><link>{url}</link><source url="{url}">{text}</source></item>',
}
DOCUMENTS = {
    "searxng": lambda hits: {"results": objects(hits), "unresponsive_engines": []},
    "exa": lambda hits: {"results": [{"title": t, "url": u, "highlights": [d]} for t, u, d in hits]},
    "serper": lambda hits: {"searchParameters": {}, "organic": objects(hits, url="link", text="snippet")},
    "tavily": lambda hits: {"results": objects(hits)},
    "brave-api": lambda hits: {
        "query": {},
        "web": {"results": objects(hits, text="description", escaped=["description"])},
    },
    "mwmbl": lambda hits: {"results": objects(hits)},
    "marginalia": lambda hits: {"results": objects(hits, text="description")},
    "hackernews": lambda hits: {"hits": objects(hits, text="story_text", escaped=["story_text"])},
    "wikipedia": lambda hits: {"query": {"search": objects(hits, text="snippet", escaped=["snippet"])}},
    "stackexchange": lambda hits: {"items": objects(hits, url="link", text="body", escaped=["title", "body"])},
    "github": lambda hits: {"items": objects(hits, "full_name", "html_url", "description")},
    "wiby": lambda hits: objects(hits, "Title", "URL", "Snippet", escaped=["Title", "URL", "Snippet"]),
    "ddg-instant": instant,
    "opencorporates": lambda hits: {
        "results": {"companies": [{"company": c} for c in objects(hits, "name", "opencorporates_url", "company_type")]}
    },
    "courtlistener": lambda hits: {
        "results": [{"caseName": t, "absolute_url": u, "opinions": [{"snippet": escape(d)}]} for t, u, d in hits]
    },
    "firecrawl": lambda hits: {"success": True, "data": {"web": objects(hits, text="description")}},
    "keenable": lambda hits: {"results": objects(hits, text="snippet")},
    "parallel": parallel,
    "exa-mcp": exa_mcp,
    "mdn": lambda hits: {"documents": objects(hits, url="mdn_url", text="summary")},
    "openalex": lambda hits: {"results": [openalex_work(*hit) for hit in hits]},
    "crossref": lambda hits: {"message": {"items": [crossref_work(*hit) for hit in hits]}},
    "europepmc": lambda hits: {
        "version": "6.9",
        "resultList": {"result": [{"title": t, "doi": doi(u), "abstractText": d} for t, u, d in hits]},
    },
    "semantic-scholar": semantic_scholar,
    "openverse": lambda hits: {"results": objects(hits, url="foreign_landing_url", text="attribution")},
    "commons": commons,
    "openlibrary": lambda hits: {"docs": [{"title": t, "key": u, "first_sentence": [d]} for t, u, d in hits]},
}


def results_reply(name, hits):
    """The body and its content type."""
    if name in PAGES:
        return PAGES[name](hits), HTML
    if name == "arxiv":
        return arxiv(hits), "application/atom+xml"
    if name in FEED_ITEMS:
        return feed(each(hits, FEED_ITEMS[name])), RSS
    return json.dumps(DOCUMENTS[name](hits)), JSON


def empty_reply(name):
    return results_reply(name, [])
