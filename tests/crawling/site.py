"""A loopback site made from a dictionary."""

from daedra import Client, Settings


def page(name, *links, head=""):
    """A link is an address, or (address, text). They go in the navigation, which the Markdown leaves out."""
    pairs = [link if isinstance(link, tuple) else (link, "link") for link in links]
    menu = "".join(f'<a href="{url}">{text}</a> ' for url, text in pairs)
    text = f"This is the page about {name}, and it says enough about {name} to be taken for the main text of a page."
    return f"<html><head><title>{name}</title>{head}</head><nav>{menu}</nav><main><h1>{name}</h1><p>{text}</p></main>"


def sitemap(*urls, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


class Site:
    """`routes` maps a path to a body, in which BASE is the site's address, or to a function of the exchange."""

    def __init__(self, serve, routes, default=None, **settings):
        self.routes, self.default = routes, default
        self.server = serve(self._respond)
        self.url = self.server.url
        self.client = Client(Settings(**{"allow_private": True} | settings))

    def _respond(self, exchange):
        found = self.routes.get(exchange.path, self.default)
        if found is None:
            exchange.reply("Not found", status=404)
        elif callable(found):
            found(exchange)
        else:
            body = found.replace("BASE", self.url) if isinstance(found, str) else found
            exchange.reply(body, "text/html" if body[:6] == "<html>" else "text/plain")

    def crawl(self, root="/", **options):
        return self.client.crawl(self.url + root, **options)

    def paths(self, result):
        return [found.url.removeprefix(self.url) for found in result.pages]

    def crawled(self, root="/", **options):
        return self.paths(self.crawl(root, **options))

    @property
    def asked(self):
        """The requests, without those for robots.txt, sitemaps and llms.txt."""
        lists = ("robots.txt", "sitemap", "llms.txt")
        return [seen.path for seen in self.server.requests if not any(name in seen.path for name in lists)]


def leaves(*paths):
    return {path: page(f"leaf {path}") for path in paths}
