"""A manual whose pages can be edited, and the outages that can befall it."""

import hashlib
import itertools
import random
from functools import cached_property

from tests.mirror.mirrors import MirroredSite

SYLLABLES = ["ba", "ke", "lo", "mi", "nu", "ra", "so", "ti", "vu", "wen", "dor", "gal"]
NOTICES = {
    "de": ("Wartungsarbeiten", "Wir sind in Kürze wieder für Sie da. Bitte versuchen Sie es später noch einmal."),
    "ja": (
        "メンテナンス中",
        "ただいまシステムのメンテナンスを行っております。しばらくしてから再度アクセスしてください。",
    ),
    "ru": ("Технические работы", "Сайт временно недоступен. Приносим извинения за неудобства и скоро вернёмся."),
}
_REQUEST_NUMBERS = itertools.count()


def prose(seed, sentences=6):
    """Words of no language, which differ for each seed."""
    choices = random.Random(str(seed))

    def word():
        return "".join(choices.choices(SYLLABLES, k=3))

    return " ".join(" ".join(word() for _ in range(10)).capitalize() + "." for _ in range(sentences))


def html(title, text, links=(), more=""):
    menu = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    head = f"<head><meta charset=utf-8><title>{title}</title></head>"
    return f"<html>{head}<nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p>{more}</main></html>"


class Manual(MirroredSite):
    """`pages` maps a path to its title and text. `outage(exchange)` answers the requests that `is_hit` chooses."""

    def __init__(self, serve, folder, size=9, **settings):
        super().__init__(serve, {}, folder, **settings)
        paths = ["/docs/", *(f"/docs/p{number}" for number in range(1, size))]
        self.pages = {path: (f"Part {number}", prose(path)) for number, path in enumerate(paths)}
        self.redirects = {}
        self._serve = serve
        self.recover()

    @cached_property
    def elsewhere(self):
        return self._serve(lambda exchange: exchange.reply(html("For sale", prose("parked", 30), ["/buy"])))

    def fail(self, outage, is_hit=lambda path: True):
        self.outage, self.is_hit = outage, is_hit

    def recover(self):
        self.fail(None, lambda path: False)

    def mirror(self, root="/docs/", **options):
        return super().mirror(root, **options)

    def statuses(self, result):
        return {change.url.removeprefix(self.url): change.status for change in result.changes}

    def _respond(self, exchange):
        path = exchange.path
        if path.startswith("/docs/") and self.is_hit(path):
            return self.outage(self, exchange)
        if path in self.redirects:
            return exchange.redirect(self.redirects[path], 301)
        if path in ("/docs/down", "/down"):
            return notice(self, exchange)
        return self._send(exchange, html(*self.pages[path], self.pages) if path in self.pages else None)

    def _send(self, exchange, body):
        if body is None:
            return exchange.reply(status=404)
        etag = f'"{hashlib.sha256(body.encode()).hexdigest()}"'
        if exchange.headers.get("If-None-Match") == etag:
            return exchange.reply(status=304)
        self.bodies_sent.append(exchange.path)
        return exchange.reply(body, headers={"ETag": etag})


def _varying(exchange):
    number = next(_REQUEST_NUMBERS)
    request_id = hashlib.sha256(str(number).encode()).hexdigest()[:16]
    return f"{exchange.path} 2031-05-06 12:{number // 60 % 60:02}:{number % 60:02} UTC, ID 7{request_id}"


def notice(site, exchange):
    exchange.reply(html(*NOTICES["de"]), headers={"ETag": '"notice"'})


def notice_in_navigation(site, exchange):
    title, text = NOTICES["ja"]
    exchange.reply(html(title, f"{text} {_varying(exchange)}", site.pages))


def notice_under_own_title(site, exchange):
    title = site.pages.get(exchange.path, NOTICES["ru"])[0]
    exchange.reply(html(title, f"{NOTICES['ru'][1]} {_varying(exchange)}", site.pages))


def template_without_text(site, exchange):
    exchange.reply(html(site.pages.get(exchange.path, ["Part"])[0], "", site.pages))


def sign_in_form(site, exchange):
    form = "<form method=post><input name=u><input type=PASSWORD name=p></form>"
    exchange.reply(html("Connexion", f"Identifiez-vous pour lire {exchange.path}.", more=form))


def parked_domain(site, exchange):
    exchange.reply(html("For sale", f"{prose('parked', 30)} {_varying(exchange)}", ["/docs/buy", "/docs/offers"]))


def redirect_to_notice(site, exchange):
    if exchange.path == "/docs/down":
        return notice(site, exchange)
    return exchange.redirect("/docs/down", 302)


def redirect_out_of_folder(site, exchange):
    exchange.redirect("/down", 302)


def redirect_to_another_host(site, exchange):
    exchange.redirect(site.elsewhere.url + "/", 302)


def _below_root(respond):
    def outage(site, exchange):
        if exchange.path == "/docs/":
            return site._send(exchange, html(*site.pages["/docs/"], site.pages))
        return respond(site, exchange)

    return outage


not_found = _below_root(lambda site, exchange: exchange.reply(status=404))
redirect_to_root = _below_root(lambda site, exchange: exchange.redirect("/docs/", 302))
root_everywhere = _below_root(lambda site, exchange: exchange.reply(html(*site.pages["/docs/"], site.pages)))
empty_page = _below_root(lambda site, exchange: exchange.reply("<html><body></body></html>"))

#: Those that put other text in the place of a page.
NOTICE_OUTAGES = [
    notice,
    notice_in_navigation,
    notice_under_own_title,
    sign_in_form,
    parked_domain,
    redirect_to_notice,
    redirect_out_of_folder,
    redirect_to_another_host,
]
OUTAGES = {outage.__name__: outage for outage in NOTICE_OUTAGES} | {
    "not_found": not_found,
    "redirect_to_root": redirect_to_root,
    "root_everywhere": root_everywhere,
    "empty_page": empty_page,
    "template_without_text": template_without_text,
}
