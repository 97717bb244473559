"""One interface over the library and both MCP transports: `call(tool, arguments)` gives (succeeded, text)."""

import http.client
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import Future

from daedra import Client, DaedraError, Settings

SERVE = [sys.executable, "-m", "daedra", "serve"]
LOST_AFTER_SECONDS = 30


class LibraryCaller:
    def __init__(self, env):
        self.pid = os.getpid()
        self._client = Client(Settings.from_env(env))

    def call(self, tool, arguments):
        method = {
            "web_search": self._client.search,
            "visit_page": self._client.fetch,
            "crawl_site": self._client.crawl,
        }[tool]
        try:
            return True, json.dumps(method(**arguments).to_dict())
        except DaedraError as error:
            return False, str(error)

    def close(self):
        self._client.close()


class McpCaller:
    _ids = itertools.count()

    def call(self, tool, arguments):
        request = {
            "jsonrpc": "2.0",
            "id": next(self._ids),
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        answer = self._exchange(request)
        if answer["id"] != request["id"]:
            raise AssertionError("the answer has another request's id")
        return not answer["result"].get("isError"), answer["result"]["content"][0]["text"]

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

    def _read(self):
        for answer in map(json.loads, self._process.stdout):
            self._waiting.pop(answer["id"]).set_result(answer)

    def _exchange(self, request):
        future = self._waiting[request["id"]] = Future()
        with self._lock:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        return future.result(LOST_AFTER_SECONDS)


class HttpCaller(McpCaller):
    def __init__(self, env):
        self._process = subprocess.Popen([*SERVE, "-t", "http", "-p", "0"], env=env, stderr=subprocess.PIPE, text=True)
        self._port = int(re.search(r"127\.0\.0\.1:(\d+)", self._process.stderr.readline())[1])
        threading.Thread(target=sys.stderr.writelines, args=(self._process.stderr,), daemon=True).start()

    def _exchange(self, request):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=LOST_AFTER_SECONDS)
        try:
            headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
            connection.request("POST", "/mcp", json.dumps(request), headers)
            return json.load(connection.getresponse())
        finally:
            connection.close()
