"""One interface over the library and both MCP transports.

`call(tool, arguments, cancel_after)` gives an Answer, or None if the call was cancelled after that many seconds. Beside
the MCP tools, the library has `chunks` and `watch`, and the HTTP server the paths of Firecrawl and SearXNG.
"""

import http.client
import itertools
import json
import os
import re
import select
import subprocess
import sys
import threading
from concurrent.futures import Future, wait
from typing import NamedTuple
from urllib.parse import urlencode

from daedra import CancelToken, Client, DaedraError, Settings
from daedra.errors import CancelledError

SERVE = [sys.executable, "-m", "daedra", "serve"]
LOST_AFTER_SECONDS = 30


class Answer(NamedTuple):
    succeeded: bool
    text: str


class LibraryCaller:
    def __init__(self, env):
        self.pid = os.getpid()
        self._client = Client(Settings.from_env(env))

    def call(self, tool, arguments, cancel_after):
        method = {
            "web_search": lambda **options: self._client.search(**options).to_dict(),
            "visit_page": self._visit,
            "crawl_site": lambda **options: self._client.crawl(**options).to_dict(),
            "search_site": lambda root_url, **options: self._client.search_site(root_url, **options).to_dict(),
            "chunks": lambda **options: [each.content for each in self._client.chunks(self._client.fetch(**options))],
            "watch": self._watch,
        }[tool]
        token = CancelToken()
        timer = threading.Timer(cancel_after, token.cancel)
        if cancel_after is not None:
            timer.start()
        try:
            text = json.dumps(method(**arguments, cancel=token))
        except DaedraError as error:
            if isinstance(error, CancelledError) and not token.cancelled:
                raise AssertionError("the call got another call's cancellation") from error
            return None if token.cancelled else Answer(False, str(error))
        finally:
            timer.cancel()
        # A cancelled crawl returns the pages that it has, which may be none.
        return None if token.cancelled else Answer(True, text)

    def _visit(self, url, picture=False, **options):
        if picture:
            image = self._client.picture(url, **options)
            return f"{image.width} x {image.height}"
        return self._client.fetch(url, **options).to_dict()

    def _watch(self, url, cancel):
        (change,) = self._client.watch([url], cancel=cancel)
        if change.status == "failed":
            raise DaedraError(change.reason)
        return change.to_dict()

    def close(self):
        self._client.close()


class McpCaller:
    _ids = itertools.count()

    def call(self, tool, arguments, cancel_after):
        request = {
            "jsonrpc": "2.0",
            "id": next(self._ids),
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        answer = self._exchange(request, cancel_after)
        if answer is None:
            return None
        if answer["id"] != request["id"]:
            raise AssertionError("the answer has another request's id")
        text = "".join(part.get("text", "") for part in answer["result"]["content"])
        return Answer(not answer["result"].get("isError"), text)

    @property
    def pid(self):
        return self._process.pid

    def close(self):
        self._process.terminate()
        self._process.wait()


class StdioCaller(McpCaller):
    def __init__(self, env):
        self._process = subprocess.Popen(SERVE, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._waiting = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        # As with the HTTP server, calls are timed only once the program has started.
        self._exchange({"jsonrpc": "2.0", "id": next(self._ids), "method": "ping"}, None)

    def _read(self):
        for answer in map(json.loads, self._process.stdout):
            self._waiting.pop(answer["id"]).set_result(answer)

    def _exchange(self, request, cancel_after):
        future = self._waiting[request["id"]] = Future()
        self._send(request)
        if cancel_after is not None and not wait([future], cancel_after).done:
            self._send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request["id"]}})
            return None
        return future.result(LOST_AFTER_SECONDS)

    def _send(self, message):
        with self._lock:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()


class HttpCaller(McpCaller):
    def __init__(self, env):
        self._process = subprocess.Popen([*SERVE, "-t", "http", "-p", "0"], env=env, stderr=subprocess.PIPE, text=True)
        self._port = int(re.search(r"127\.0\.0\.1:(\d+)", self._process.stderr.readline())[1])
        threading.Thread(target=sys.stderr.writelines, args=(self._process.stderr,), daemon=True).start()

    def call(self, tool, arguments, cancel_after):
        if not tool.startswith("/"):
            return super().call(tool, arguments, cancel_after)
        reply = self._post(tool, urlencode(arguments) if tool == "/search" else json.dumps(arguments), cancel_after)
        if reply and "a fault in daedra" in reply.get("error", ""):
            raise AssertionError(reply["error"])
        return reply and Answer("error" not in reply, json.dumps(reply))

    def _exchange(self, request, cancel_after):
        return self._post("/mcp", json.dumps(request), cancel_after)

    def _post(self, path, body, cancel_after):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=LOST_AFTER_SECONDS)
        try:
            headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
            connection.request("POST", path, body, headers)
            if cancel_after is not None and not select.select([connection.sock], [], [], cancel_after)[0]:
                return None  # Hanging up is all that this transport has.
            return json.load(connection.getresponse())
        finally:
            connection.close()
