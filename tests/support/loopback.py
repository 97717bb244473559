"""A real HTTP server on loopback that records what it is asked and can misbehave on request."""

import json
import socket
import struct
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Exchange(BaseHTTPRequestHandler):
    """One request. `respond` reads `path`, `route`, `params`, `headers` and `body`, then answers."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        target = urlsplit(self.path)
        self.route, self.params = target.path, dict(parse_qsl(target.query, keep_blank_values=True))
        if self.server.record:
            self.server.requests.append(Seen(self))
        self.server.respond(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, body=b"", content_type="text/html; charset=utf-8", *, status=200, headers=None):
        """Send bytes or text as they are, and anything else as JSON."""
        if not isinstance(body, bytes | str):
            body, content_type = json.dumps(body), "application/json"
        payload = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(payload), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def redirect(self, location, status=302):
        self.reply(status=status, headers={"Location": location})

    def pause(self, seconds):
        """Wait; true if the server was stopped meanwhile."""
        return self.server.stopped.wait(seconds)

    def hang(self):
        self.pause(60)
        self.close_connection = True

    def drip(self, start, byte=b"x"):
        """Send the raw bytes `start`, then one byte at a time without end."""
        self.close_connection = True
        self.wfile.write(start)
        while not self.pause(0.05):
            self.wfile.write(byte)

    def reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()

    def log_message(self, *args):
        pass


class Seen:
    """A copy of a request, since a kept-alive connection reuses its Exchange."""

    def __init__(self, exchange):
        self.method, self.path, self.route = exchange.command, exchange.path, exchange.route
        self.params, self.headers, self.body = exchange.params, exchange.headers, exchange.body
        self.port = exchange.client_address[1]


class LoopbackServer(ThreadingHTTPServer):
    """`with LoopbackServer(respond) as server:` serves at `server.url`; `server.requests` lists what came."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self, respond, *, record=True, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.respond, self.record, self.requests = respond, record, []
        self.stopped = threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    @property
    def connections(self):
        return len({request.port for request in self.requests})

    def handle_error(self, request, client_address):
        # Clients here hang up on purpose.
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)
