"""One loopback server stands in for every host: https://HOST/PATH is asked of it as /HOST/PATH."""

from dataclasses import replace

import pytest

from daedra import Client, Settings
from daedra.net.adapter import Adapter
from tests.support.resolver import fake_resolver
from tests.support.web import unpaced


class Web:
    def __init__(self, serve):
        self.replies = {}
        self.server = serve(self._respond)
        self.clients = []

    def add(self, route, body=b"", content_type="text/html; charset=utf-8", **options):
        """`route` is the host and path. `body` may be a function of the request. Any other route is a 404."""
        self.replies[route] = body, content_type, options

    def _respond(self, exchange):
        body, content_type, options = self.replies.get(exchange.route[1:], (b"none", "text/plain", {"status": 404}))
        body = body(exchange) if callable(body) else body
        if body is not None:
            exchange.reply(body, content_type, **options)

    @property
    def asked(self):
        return [request.route[1:] for request in self.server.requests]

    def client(self, extra_readers=(), **variables):
        settings = Settings.from_env(unpaced() | {"DAEDRA_ALLOW_PRIVATE": "1"} | variables)
        self.clients.append(Client(settings, extra_readers=extra_readers))
        return self.clients[-1]

    def fetch(self, url, **options):
        return self.client().fetch(url, **options)


@pytest.fixture
def web(serve, monkeypatch):
    web = Web(serve)
    exchange = Adapter.exchange

    def exchange_on_loopback(adapter, request, *args, **options):
        local = replace(request, url=f"{web.server.url}/{request.url.partition('://')[2]}")
        return replace(exchange(adapter, local, *args, **options), url=request.full_url, request=request)

    monkeypatch.setattr(Adapter, "exchange", exchange_on_loopback)
    fake_resolver(monkeypatch, {"gone.example": ["93.184.216.34"], "inside.example": ["10.0.0.5"]})
    yield web
    for client in web.clients:
        client.close()
