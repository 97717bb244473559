"""Cached searches from 64 clients at once over Streamable HTTP, alone and beside slow and idle connections."""

import json
import selectors
import socket
import sys
import time
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

from tests.mcp.servers import call, http_process, send
from tests.support.loopback import LoopbackServer
from tests.support.web import environment, site_of_engines, unpaced

CLIENTS, CALLS_EACH, STALLED = 64, 300, 300


class Caller:
    """One kept-alive connection with a query of its own. One thread drives them all, to leave the server a core."""

    def __init__(self, address, number):
        self.socket, self.query, self.done, self._received = (
            socket.create_connection(address),
            f"tides {number}",
            0,
            b"",
        )

    def ask(self):
        body = json.dumps(call("web_search", f"{self.query}/{self.done}", query=self.query)).encode()
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        self.socket.sendall(f"{head}\r\n\r\n".encode() + body)

    def has_answer(self):
        self._received += self.socket.recv(65_536) or sys.exit("the server closed a connection")
        head, ended, body = self._received.partition(b"\r\n\r\n")
        if not ended or len(body) < int(head.partition(b"Content-Length: ")[2].split()[0]):
            return False
        answer, self._received = json.loads(body), b""
        if (
            answer["id"] != f"{self.query}/{self.done}"
            or f'"query":"{self.query}"' not in answer["result"]["content"][0]["text"]
        ):
            sys.exit(f"a failed or crossed answer: {answer}")
        self.done += 1
        return True


def rate(address):
    with selectors.DefaultSelector() as selector:
        started = time.perf_counter()
        for caller in [Caller(address, number) for number in range(CLIENTS)]:
            selector.register(caller.socket, selectors.EVENT_READ, caller)
            caller.ask()
        while selector.get_map():
            for key, _ in selector.select(30) or sys.exit("no answer in 30 s"):
                if not key.data.has_answer():
                    continue
                if key.data.done < CALLS_EACH:
                    key.data.ask()
                else:
                    selector.unregister(key.fileobj).fileobj.close()
        return CLIENTS * CALLS_EACH / (time.perf_counter() - started)


def main():
    # Results that miss a word of the query would bring in `parallel`, whose answers are never cached.
    respond = partial(site_of_engines, about=f"tides {' '.join(map(str, range(CLIENTS)))}")
    with LoopbackServer(respond) as engines, http_process(environment(engines.url, **unpaced())) as (_, url):
        address = ("127.0.0.1", urlsplit(url).port)
        for number in range(CLIENTS):
            send(url, call("web_search", query=f"tides {number}"))
        engines.requests.clear()
        print(f"{CLIENTS} clients: {rate(address):.0f} searches a second, none failed or crossed")
        with ExitStack() as stack:
            for number in range(STALLED):
                stack.enter_context(socket.create_connection(address)).sendall(
                    b"POST /mcp HTTP/1.1\r\nX: " * (number % 2)
                )
            print(f"Beside {STALLED} slow or idle connections: {rate(address):.0f} a second")
        if engines.requests:
            sys.exit("some searches were not answered from the cache")


if __name__ == "__main__":
    main()
