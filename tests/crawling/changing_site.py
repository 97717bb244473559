"""A loopback site that answers conditional requests."""

import hashlib

from tests.crawling.site import Site


class ChangingSite(Site):
    """Change `routes` between crawls. `bodies_sent` lists the paths of the pages that were sent whole."""

    def __init__(self, serve, routes, **settings):
        self.bodies_sent = []
        super().__init__(serve, routes, **settings)

    def _respond(self, exchange):
        body = self.routes.get(exchange.path)
        if not (isinstance(body, str) and body.startswith("<html>")):
            return super()._respond(exchange)
        etag = f'"{hashlib.sha256(body.encode()).hexdigest()}"'
        if exchange.headers.get("If-None-Match") == etag:
            return exchange.reply(status=304)
        self.bodies_sent.append(exchange.path)
        return exchange.reply(body, headers={"ETag": etag})

    def forget_requests(self):
        self.bodies_sent.clear()
        self.server.requests.clear()


def status(code):
    return lambda exchange: exchange.reply(status=code)


def redirect(target):
    return lambda exchange: exchange.redirect(target, 301)
