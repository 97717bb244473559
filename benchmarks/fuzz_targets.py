"""What benchmarks.fuzz runs: for each target, a function of the input, and seeds beside those from the tests."""

import gzip
import json
import shutil
import struct
import sys
import zlib
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from io import BytesIO
from itertools import chain
from types import SimpleNamespace

from PIL import Image

from benchmarks.fuzz_seeds import SEPARATOR, STREAM, corpus_of
from daedra import Client, DaedraError, Settings
from daedra.crawling.frontier import Frontier
from daedra.crawling.options import CrawlOptions
from daedra.crawling.robots import Robots
from daedra.crawling.scope import Scope
from daedra.crawling.sitemaps import llms_entries, sitemap_entries
from daedra.crawling.state import CrawlPass, CrawlState
from daedra.errors import StoreError
from daedra.excerpts.view import View, narrow
from daedra.formats.office.legacy import doc, excel, ppt
from daedra.formats.office.legacy.marks import Markings
from daedra.formats.picture_size import check_pixels, size_of
from daedra.formats.registry import FORMATS
from daedra.markdown.diff import readable_diff, reads_the_same
from daedra.mcp.dispatcher import Dispatcher
from daedra.mcp.http import adapters
from daedra.mcp.http.adapters.call import AdapterCall
from daedra.mcp.jsonrpc import encode
from daedra.mcp.stdio import Session
from daedra.mcp.toolbox import Toolbox
from daedra.models.source import Anchor, ReadOptions, Source
from daedra.net.decompression import ENCODINGS, decompress
from daedra.net.header_repair import TolerantResponse
from daedra.net.logins import OperatorLogins
from daedra.net.messages import Reply, Request
from daedra.reading.sites.base import Address, SiteContext
from daedra.reading.sites.registry import REGISTRY as READERS
from daedra.runtime.deadline import CancelToken, Deadline
from daedra.text.urls import clean_url
from tests.backends.offline import BACKENDS, HITS, parsed
from tests.crawling.site import sitemap
from tests.formats.office import binary_formats
from tests.formats.office.package import zipped
from tests.mcp.servers import STATELESS, call, rpc
from tests.support.engines import empty_reply, results_reply
from tests.support.loopback import LoopbackServer
from tests.support.pdf import Builder, plain_stream
from tests.support.pdf import pdf as pdf_file
from tests.support.sites import ARTICLE, CHALLENGE, SHELL
from tests.support.web import ROOT as CHECKOUT
from tests.support.web import environment, site_of_engines, unpaced

NAMES = list(BACKENDS)
STATUSES = (200, 400, 403, 429)
ROOT = "https://a.org/"
# No backend is enabled and no host is allowed, so no call can reach the network.
DISPATCHER = Dispatcher(
    Toolbox(Settings(backends=["searxng"], allow_hosts=["nowhere.invalid"], deny_hosts=["invalid"]))
)
SECONDS = 5
CLIENT = Client(Settings(ocr="off", browser="off", cache_bytes=0))
SCRATCH = corpus_of("scratch")
ROUTES = ("/v2/search", "/v2/scrape", "/v2/map", "/search")
SPREADSHEET = (
    '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Styles><Style ID="a">'
    '<NumberFormat Format="#,##0.00"/></Style></Styles><Worksheet Name="Rye"><Table><Row Index="2">'
    '<Cell Index="3" MergeAcross="10" MergeDown="10" StyleID="a"><Data Type="Number">1e3</Data></Cell></Row>'
    '<Row><Cell><Data Type="String">Oats</Data></Cell></Row></Table></Worksheet></Workbook>'
)


def html(data):
    options = ReadOptions(include_images=True, full=len(data) % 4 == 0)
    FORMATS["html"].convert(Source(data, Deadline(10), url=ROOT, options=options))


def backends(data):
    """The first byte chooses the backend, the second the status, and the rest is the reply."""
    if len(data) > 1:
        parsed(NAMES[data[0] % len(NAMES)], data[2:], STATUSES[data[1] % len(STATUSES)])


def sitemaps(data):
    robots = Robots(ROOT, data)
    assert robots.delay >= 0 and all(robots.sitemaps)
    scope = Scope(ROOT, ROOT, include=["*a*"], exclude=["x"])
    options = CrawlOptions(ROOT, query="tide")
    frontier = Frontier(CrawlState(CrawlPass.new(options, now=0)), scope, options, robots.allows)
    # A damaged sitemap raises after its whole entries, which are still to be queued and taken.
    with suppress(DaedraError):
        for entry in chain(llms_entries(data, ROOT, Deadline(10)), sitemap_entries(data, Deadline(10))):
            frontier.add_listed(Anchor(entry.url, entry.text))
    for candidate in frontier.remaining_wanted():
        frontier.fail(candidate)


def jsonrpc(data):
    output = BytesIO()
    session = Session(DISPATCHER, output)
    for line in data.splitlines():
        session.receive(line)
    assert session.wait_for_calls(10)
    assert b'"code":-32603' not in output.getvalue()
    for line in output.getvalue().splitlines():
        json.loads(line.decode())


def extract(body, name):
    CLIENT.extract(body, url=ROOT + name, query="tide mill" if len(body) % 2 else None, timeout=SECONDS)


def office(data, name):
    """Each part of the input is a member of the zip file: a line with its name, then its content."""
    members = {}
    for part in data.split(SEPARATOR):
        member, _, content = part.partition(b"\n")
        members[member.replace(b"\0", b"").decode("latin-1")[:200] or "unnamed"] = content
    extract(zipped(members), name)


def markdown(data):
    page = CLIENT.extract(data, content_type="text/markdown", url=ROOT, timeout=SECONDS)
    for view in (View(query="tide mill", links=False), View(max_length=90), View(section="a")):
        narrow(page, view, deadline=Deadline(SECONDS))


def sites(data):
    """An address, its plain page, and the replies to a site reader's requests."""
    url, page, *replies = [*data.split(SEPARATOR), b""]
    address = Address.parse(clean_url(url.decode(errors="replace")))
    context = SiteContext(
        ReadOptions(), Deadline(SECONDS), page=Reply(Request(address.url), address.url, 200, {}, page)
    )
    for reader in READERS:
        target = reader.match(address)
        if target is None:
            continue
        try:
            steps = reader.read(target, context)
            asked = next(steps)
            for body in replies:
                asked = steps.send(Reply(asked.request, asked.request.url, 200, {}, body))
        except StopIteration as finished:
            document = finished.value
        except Exception:
            # SiteCaller reports any exception of a reader as a bad reply.
            continue
        else:
            continue
        if document:
            # The reader's facts leave that protection, and reach the page as they are.
            facts = (document.title, document.author, document.published, document.url, document.base_url)
            assert all(isinstance(fact, str | None) for fact in facts), facts
            body = document.body.encode(errors="replace") if isinstance(document.body, str) else document.body
            CLIENT.extract(body, content_type=document.content_type, timeout=SECONDS)


def compression(data):
    with suppress(DaedraError):
        extract(data, "a.gz")
    for encoding in ENCODINGS:
        # The adapter turns these two into typed errors.
        with suppress(zlib.error, HTTPException):
            whole = b"".join(decompress([data], encoding))
            assert b"".join(decompress([data[:1], data[1:9], data[9:]], encoding)) == whole


def headers(data):
    response = TolerantResponse(SimpleNamespace(makefile=lambda mode: BytesIO(data)))
    with suppress(HTTPException, OSError, ValueError):
        response.begin()
        assert not response.headers.defects or response.headers.get_content_maintype() in ("multipart", "message")


def logins(data):
    path = SCRATCH / "logins"
    path.write_bytes(data)
    for setting in ("headers_file", "cookies_file"):
        with suppress(DaedraError):
            operator = OperatorLogins(Settings(**{setting: path}))
            operator.headers_for(f"{ROOT}a/b")
            operator.digest()


@cache
def small_site():
    folder = SCRATCH / "site"
    folder.mkdir(exist_ok=True)
    text = "# Mill\n\nA tide mill (TM) is a mill.\n\n## Use\n\n`os.path` := C++ --force 潮汐"
    (folder / "a.md").write_text(f'---\nurl: "{ROOT}"\ntitle: "Mill"\n---\n\n{text}', encoding="utf-8")
    return folder


def questions(data):
    try:
        CLIENT.search_site(small_site(), data.decode(errors="surrogateescape"), timeout=SECONDS)
    except StoreError as error:
        raise AssertionError("the question reached SQLite as syntax") from error


def parts_of(data, count):
    return (data.split(SEPARATOR, count - 1) + [b""] * count)[:count]


def texts_of(data, count):
    return [part.decode(errors="replace") for part in parts_of(data, count)]


def pdf_objects(data):
    """The trailer, then the objects. The file is built around them, so that a change breaks no offset or length."""
    trailer, *objects = data.split(SEPARATOR)
    builder = Builder()
    for each in objects:
        entries, is_stream, content = each.partition(STREAM)
        builder.add(plain_stream(content, entries) if is_stream else each)
    extract(builder.save(trailer), "a.pdf")


def compound(data):
    """Only our own readers, because the converter that follows them refuses most changed files at once."""
    for read in (doc.prepare, excel.prepare_xls, ppt.prepare):
        # The caller reports these as damage.
        with suppress(struct.error, LookupError, UnicodeError):
            read(data, Markings(Deadline(SECONDS), ""))


def excerpts(data):
    """Words to find, a query, another phrasing of it, and the text, which is read as each of three formats."""
    wanted, query, phrasing, text = texts_of(data, 4)
    content_type = ("text/markdown", "text/csv", "text/plain")[len(data) % 3]
    page = CLIENT.extract(text.encode(), content_type=content_type, url=ROOT, timeout=SECONDS)
    max_length = 50 + len(data) % 200
    assert all(len(chunk.content) <= max_length for chunk in CLIENT.chunks(page, max_length))
    narrow(page, View(find=wanted), deadline=Deadline(SECONDS))
    narrow(page, View(query=query, phrasings=[phrasing], max_length=max_length), deadline=Deadline(SECONDS))


def json_values(data):
    """The text, a pointer, and words to look for."""
    text, pointer, words = texts_of(data, 3)
    for options in ({"find": words or "a"}, {"query": words or "a", "max_length": 80}, {"selector": pointer or "/0"}):
        page = CLIENT.extract(text.encode(), content_type="application/json", timeout=SECONDS, **options)
    CLIENT.chunks(page, 50)


def diff(data):
    old, new = texts_of(data, 2)
    assert reads_the_same(old, new) == (not readable_diff(old, new, "a"))


def pictures(data):
    """The header only. Pillow and PDFium draw in a process of their own."""
    check_pixels(data)
    size_of(data)


class Web:
    """A loopback server that stands in for every backend and gives `page` for any other path, and its client."""

    def __init__(self):
        self.page = ARTICLE
        self.server = LoopbackServer(self._respond, record=False).__enter__()
        # An input may name any address, so everything but this server is refused before a packet is sent.
        sys.addaudithook(self._refuse_other_addresses)
        variables = {"DAEDRA_STATE_DIR": str(SCRATCH / "state"), "DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_TIMEOUT": "1"}
        variables |= {"DAEDRA_ALLOW_HOSTS": "127.0.0.1", "DAEDRA_OCR": "off", **unpaced()}
        self.client = Client(Settings.from_env(environment(self.server.url, **variables)))

    def _respond(self, exchange):
        if exchange.route.split("/")[1] in NAMES:
            site_of_engines(exchange)
        else:
            exchange.reply(self.page, "text/html")

    def _refuse_other_addresses(self, event, arguments):
        if event in ("socket.connect", "socket.getaddrinfo"):
            address = arguments[1] if event == "socket.connect" else arguments
            if address[:2] != self.server.server_address:
                raise PermissionError("the fuzzer reaches only its own server")


web = cache(Web)


def routes(data):
    """The first byte chooses a route of Firecrawl or SearXNG, and the rest is the body. WEB is our server."""
    if data:
        body = data[1:].replace(b"WEB", web().server.url.encode())
        call = AdapterCall(web().client, ("web_search", "visit_page", "crawl_site"), {}, "", body, CancelToken())
        response = adapters.answer(ROUTES[data[0] % len(ROUTES)], call)
        assert response.status != 500, response.document
        json.loads(encode(response.document))


def watch(data):
    """Words to find, and two versions of a page."""
    wanted, *versions = parts_of(data, 3)
    shutil.rmtree(SCRATCH / "state" / "watch", ignore_errors=True)
    for web().page in [*versions, versions[-1]]:
        (change,) = web().client.watch([f"{web().server.url}/mill"], find=wanted.decode(errors="replace"))
    assert change.status != "changed", "the same page has changed"


TARGETS = {
    "html": html,
    "backends": backends,
    "sitemaps": sitemaps,
    "jsonrpc": jsonrpc,
    "sites": sites,
    "jats": lambda data: extract(data, "a.xml"),
    "docx": lambda data: office(data, "a.docx"),
    "xlsx": lambda data: office(data, "a.xlsx"),
    "pptx": lambda data: office(data, "a.pptx"),
    "pdf": lambda data: extract(data, "a.pdf"),
    "pdf_content": lambda data: extract(pdf_file(data), "a.pdf"),
    "pdf_objects": pdf_objects,
    "legacy": lambda data: extract(data, "a.xls"),
    "compound": compound,
    "notebook": lambda data: extract(data, "a.ipynb"),
    "mail": lambda data: extract(data, "a.eml"),
    "subtitles": lambda data: extract(data, "a.vtt"),
    "compression": compression,
    "headers": headers,
    "logins": logins,
    "markdown": markdown,
    "questions": questions,
    "excerpts": excerpts,
    "json": json_values,
    "diff": diff,
    "pictures": pictures,
    "routes": routes,
    "watch": watch,
}


def compound_seeds():
    yield binary_formats.doc(("Body 10", b""), ("3", binary_formats.DOC_RAISED), boxes="Rye \x13PAGE\x144\x15\r")
    yield binary_formats.xls(("10", 0), ("3", 1))
    yield binary_formats.ppt(("10", 0), ("3", 30))


def picture_seeds():
    for kind in ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "JPEG2000"):
        file = BytesIO()
        Image.new("RGB", (3, 2)).save(file, kind)
        yield file.getvalue()


def route_seeds():
    scraping = {"formats": ["markdown", {"type": "links"}], "includeTags": ["p"], "maxAge": 5, "onlyMainContent": False}
    searching = {"query": "tides", "limit": 2, "country": "DE", "excludeDomains": ["a.example"], "timeout": 900}
    bodies = [
        json.dumps({**searching, "sources": [{"type": "web", "tbs": "qdr:d"}], "scrapeOptions": scraping}),
        json.dumps({"url": "WEB/mill#a", **scraping}),
        json.dumps({"url": "WEB/mill", "limit": 2, "search": "tide", "sitemap": "include"}),
        "q=tides&format=json&categories=general,it&pageno=1&safesearch=2&language=de-CH&time_range=day",
    ]
    return [bytes([number]) + body.encode() for number, body in enumerate(bodies)]


def joined(*parts):
    return SEPARATOR.decode().join(parts)


def seeds(target):
    made_seeds = {compound: compound_seeds, pictures: picture_seeds, routes: route_seeds}
    yield from made_seeds.get(target, list)()
    if target is backends:
        for number, name in enumerate(NAMES):
            yield from (
                bytes([number, 0]) + body.encode() for body, _ in (results_reply(name, HITS), empty_reply(name))
            )
    messages = [
        rpc("initialize", protocolVersion="2025-03-26"),
        [rpc("tools/list", _meta=STATELESS), rpc("notifications/cancelled", None, requestId=1)],
        call("web_search", 2, query="a site:b.org", limit="3", options='{"region": "en-US"}', include_domains=["a.b"]),
        call("crawl_site", 3, root_url="http://a.org:80/x", include='["*"]', urls_only="true"),
    ]
    table = "<table><tr><td rowspan=2>a<td><pre class=language-c>b</pre><ul><li><math><mi>x</mi></math><sup>2</table>"
    manual = [page.read_text(encoding="utf-8")[:1500] for page in (CHECKOUT / "docs").glob("*.md")]
    rows = 'Grain,Price\nRye,"1,000.50"\nOats,4\n'
    values = '{"a/b": [1.10, {"~": "caf\\u00e9 tide"}, []],\n  "mill": {"name": "a tide mill", "open": null}}'
    texts = {
        excerpts: [joined("the", "search a site", "crawl", text) for text in manual]
        + [joined("1000.5", "price of rye", "cost", rows + " " * extra) for extra in range(3)],
        json_values: [joined(values, "/a~1b/1", "tide"), joined(f"{values}\n{values}", "#/1/mill", "café")],
        diff: [joined(text, text.replace("the", "a", 3)) for text in manual],
        watch: [joined("", ARTICLE, ARTICLE + table), joined("tide", ARTICLE, SHELL), joined("", ARTICLE, CHALLENGE)],
        TARGETS["legacy"]: [SPREADSHEET],
        html: [ARTICLE + table, CHALLENGE, SHELL],
        sitemaps: [
            sitemap(f"{ROOT}a?b&c"),
            f"{ROOT}a\n[b](/a)",
            "User-agent: *\nCrawl-delay: 1\nAllow: /*$\nSitemap: /a",
        ],
        jsonrpc: ["\n".join(map(json.dumps, messages))],
        headers: ["HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nA : b\r\n c\nbad\r\nTransfer-Encoding: chunked\r\n\r\n"],
        logins: [
            json.dumps({ROOT: {"Authorization": "Bearer a", "Cookie": "b=c"}}),
            "# Netscape\n#HttpOnly_.a.org\tTRUE\t/a\tTRUE\t4000000000\tb\tc\r\na.org\tFALSE\t/\tFALSE\t0\td\t\n",
        ],
        markdown: manual,
        questions: ["What is a tide mill?", 'os.path := "C++" --force NEAR(a b) OR c* ^d', "潮汐 mill"],
    }
    yield from (text.encode() for text in texts.get(target, ()))
    yield gzip.compress(sitemap(ROOT).encode())
