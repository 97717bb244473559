"""Fuzz the code that parses. Anything but a result or a typed error is a finding. Needs `pip install atheris`.

python -m benchmarks.fuzz html|backends|sitemaps|jsonrpc -max_total_time=120
"""

import gzip
import json
import logging
import sys
import tempfile
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["daedra"]):
    import daedra.formats.html.convert  # noqa: F401
    from daedra import DaedraError, Settings
    from daedra.crawling.frontier import Frontier
    from daedra.crawling.options import CrawlOptions
    from daedra.crawling.robots import Robots
    from daedra.crawling.scope import Scope
    from daedra.crawling.sitemaps import llms_entries, sitemap_entries
    from daedra.formats.registry import FORMATS
    from daedra.mcp.dispatcher import Dispatcher
    from daedra.mcp.stdio import Session
    from daedra.mcp.toolbox import Toolbox
    from daedra.models.deadline import Deadline
    from daedra.models.source import Anchor, ReadOptions, Source
    from daedra.store.memory_crawl_state import MemoryCrawlState
    from tests.backends.offline import BACKENDS, HITS, parsed
    from tests.crawling.site import sitemap
    from tests.mcp.servers import STATELESS, call, rpc
    from tests.support.engines import empty_reply, results_reply
    from tests.support.sites import ARTICLE, CHALLENGE, SHELL

NAMES = list(BACKENDS)
STATUSES = (200, 400, 403, 429)
ROOT = "https://a.org/"
# No backend is enabled and no host is allowed, so no call can reach the network.
DISPATCHER = Dispatcher(
    Toolbox(Settings(backends=["searxng"], allow_hosts=["nowhere.invalid"], deny_hosts=["invalid"]))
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
    frontier = Frontier(MemoryCrawlState(), scope, options, max_depth=None, robots_allow=robots.allows)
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
    }
    yield from (text.encode() for text in texts.get(target, ()))
    yield gzip.compress(sitemap(ROOT).encode())


def main():
    target = {each.__name__: each for each in (html, backends, sitemaps, jsonrpc)}[sys.argv[1]]
    logging.getLogger().addHandler(logging.NullHandler())

    def attempt(data):
        with suppress(DaedraError):
            target(data)

    corpus = Path(tempfile.gettempdir(), f"daedra-fuzz-{target.__name__}")
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), "-timeout=20", f"-artifact_prefix={corpus}-", *sys.argv[2:]], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
