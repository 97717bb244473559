"""The MCP server as a process or on a thread, and the web behind it."""

import http.client
import json
import queue
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.crawling.site import page
from tests.support.sites import ARTICLE
from tests.support.web import site_of_engines

SERVE = [sys.executable, "-m", "daedra", "serve"]
STATELESS = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
LONG = "<title>Long</title>" + "".join(
    f"<h2>Part {n}</h2><p>{f'Words of part{n} go here. ' * 200}</p>" for n in range(9)
)


class Web:
    """Engines and pages. /slow answers once `release` is set."""

    def __init__(self):
        self.entered, self.release, self.left = threading.Event(), threading.Event(), threading.Event()

    def __call__(self, exchange):
        pages = {
            "/mill/": ARTICLE,
            "/long": LONG,
            "/site/": page("home", "a", "b"),
            "/site/a": page("a"),
            "/site/b": LONG * 2,
        }
        if exchange.route in pages:
            exchange.reply(pages[exchange.route])
        elif exchange.route == "/slow":
            self.entered.set()
            self.release.wait(30)
            exchange.reply(ARTICLE)
        elif exchange.route == "/never":
            self.entered.set()
            exchange.connection.recv(1)
            self.left.set()
        elif re.search("robots|sitemap|llms|missing", exchange.route):
            exchange.reply(status=404)
        else:
            site_of_engines(exchange)


def rpc(method, id=1, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})


def call(name, id=1, meta=None, **arguments):
    return rpc("tools/call", id, name=name, arguments=arguments, _meta=meta or {})


class Stdio:
    def __init__(self, env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process, self._lines = subprocess.Popen(SERVE, env=env, **pipes), queue.Queue()
        self._reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)], daemon=True)
        self._reader.start()

    def send(self, message):
        self.process.stdin.write((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self._lines.get(timeout=20))

    def ask(self, message):
        self.send(message)
        return self.receive()

    def finish(self):
        """Close the input; returns the exit status, the messages not yet received, and stderr."""
        self.process.stdin.close()
        status = self.process.wait(10)
        self._reader.join()
        return status, [json.loads(line) for line in self._lines.queue], self.process.stderr.read()


@contextmanager
def http_process(env, *flags):
    with subprocess.Popen(
        [*SERVE, "-t", "http", "-p", "0", *flags], env=env, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def connect(url):
    return http.client.HTTPConnection(urlsplit(url).netloc, timeout=20)


def send(url, message=None, headers=None, method="POST", path="/mcp"):
    """Returns the response, with its body in `text`."""
    connection = connect(url)
    body = message if isinstance(message, bytes | None) else json.dumps(message)
    connection.request(method, path, body, {"Accept": "application/json, text/event-stream", **(headers or {})})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response
