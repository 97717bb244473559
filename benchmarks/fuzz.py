"""Fuzz the code that parses. Anything but a result or a typed error is a finding. Needs `pip install atheris`.

pytest -p benchmarks.fuzz_seeds tests/formats tests/reading/sites
python -m benchmarks.fuzz TARGET -max_total_time=120

The first command saves the tests' own inputs as seeds. Without a target, the second lists them.
"""

import gzip
import json
import logging
import sys
import zlib
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from io import BytesIO
from itertools import chain
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["daedra"]):
    from benchmarks.fuzz_seeds import MAX_SEED_BYTES, SEPARATOR, corpus_of
    from daedra import Client, DaedraError, Settings
    from daedra.crawling.frontier import Frontier
    from daedra.crawling.options import CrawlOptions
    from daedra.crawling.robots import Robots
    from daedra.crawling.scope import Scope
    from daedra.crawling.sitemaps import llms_entries, sitemap_entries
    from daedra.crawling.state import CrawlPass, CrawlState
    from daedra.errors import StoreError
    from daedra.excerpts.view import View, narrow
    from daedra.formats.registry import FORMATS
    from daedra.mcp.dispatcher import Dispatcher
    from daedra.mcp.stdio import Session
    from daedra.mcp.toolbox import Toolbox
    from daedra.models.source import Anchor, ReadOptions, Source
    from daedra.net.decompression import ENCODINGS, decompress
    from daedra.net.header_repair import TolerantResponse
    from daedra.net.logins import OperatorLogins
    from daedra.net.messages import Reply, Request
    from daedra.reading.sites.base import Address, SiteContext
    from daedra.reading.sites.registry import REGISTRY as READERS
    from daedra.runtime.deadline import Deadline
    from daedra.text.urls import clean_url
    from tests.backends.offline import BACKENDS, HITS, parsed
    from tests.crawling.site import sitemap
    from tests.formats.office.package import zipped
    from tests.mcp.servers import STATELESS, call, rpc
    from tests.support.engines import empty_reply, results_reply
    from tests.support.pdf import pdf as pdf_file
    from tests.support.sites import ARTICLE, CHALLENGE, SHELL
    from tests.support.web import ROOT as CHECKOUT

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
        steps = reader.read(target, context)
        try:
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
    "notebook": lambda data: extract(data, "a.ipynb"),
    "mail": lambda data: extract(data, "a.eml"),
    "subtitles": lambda data: extract(data, "a.vtt"),
    "compression": compression,
    "headers": headers,
    "logins": logins,
    "markdown": markdown,
    "questions": questions,
}


def seeds(target):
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
    texts = {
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
        markdown: [page.read_text(encoding="utf-8")[:1500] for page in (CHECKOUT / "docs").glob("*.md")],
        questions: ["What is a tide mill?", 'os.path := "C++" --force NEAR(a b) OR c* ^d', "潮汐 mill"],
    }
    yield from (text.encode() for text in texts.get(target, ()))
    yield gzip.compress(sitemap(ROOT).encode())


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {' '.join(TARGETS)}")
    target, corpus = TARGETS[sys.argv[1]], corpus_of(sys.argv[1])
    logging.getLogger().addHandler(logging.NullHandler())

    def attempt(data):
        with suppress(DaedraError):
            target(data)

    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-timeout={4 * SECONDS}", f"-max_len={MAX_SEED_BYTES}"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, f"-artifact_prefix={corpus}-", *sys.argv[2:]], attempt)
    # daedra imports most parsers on first use.
    with atheris.instrument_imports(include=["daedra"]):
        atheris.Fuzz()


if __name__ == "__main__":
    main()
