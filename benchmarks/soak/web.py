"""Engines and a site that reset, hang, drip, truncate, send garbage and rate-limit, in a process of their own."""

import io
import json
import random
import re
import time
from collections import Counter, defaultdict
from urllib.parse import unquote_plus

from PIL import Image, ImageDraw, ImageFont

from tests.support import pdf
from tests.support.browser import app
from tests.support.engines import results_reply
from tests.support.loopback import LoopbackServer
from tests.support.sites import ARTICLE
from tests.support.web import backend_of

#: The backend that always has the answer. It is late in the chain, so that searches meet the faulty ones first.
HEALTHY = "wikipedia"
#: The services that count against the pace and quota of another.
LIMITS_FROM = {"stackexchange-reader": "stackexchange"}
TOKEN = re.compile(r"tok\d+x")
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
FAULT_SHARE = 0.2
FAULTS = {
    "reset": lambda exchange, noise: exchange.reset(),
    "hang": lambda exchange, noise: exchange.hang(),
    "drip headers": lambda exchange, noise: exchange.drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
    "drip body": lambda exchange, noise: exchange.drip(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"),
    "truncate": lambda exchange, noise: exchange.reply("half", headers={"Content-Length": 99, "Connection": "close"}),
    "garbage": lambda exchange, noise: exchange.reply(b"\0\1" + noise),
    "not HTTP": lambda exchange, noise: exchange.drip(noise + b"\r\n"),
    "rate limit": lambda exchange, noise: exchange.reply(status=429, headers={"Retry-After": 1}),
    "outage": lambda exchange, noise: exchange.reply(status=503),
}


def scanned_words(token):
    """OCR may misread digits and made-up words, so a scan spells out the token's number."""
    return f"Berth {' '.join(DIGITS[int(digit)] for digit in token[3:-1])} is free"


def scan(token):
    picture = Image.new("L", (1000, 120), 255)
    ImageDraw.Draw(picture).text((30, 30), f"{scanned_words(token)} tonight", font=ImageFont.load_default(40))
    file = io.BytesIO()
    picture.save(file, "PDF")
    return file.getvalue()


def picture_width(token):
    """A picture holds no text, so its width tells whose it is."""
    return 100 + int(token[3:-1]) % 1000


def picture(token):
    file = io.BytesIO()
    Image.new("L", (picture_width(token), 40)).save(file, "PNG")
    return file.getvalue()


def shop(token):
    """A list of records, with declared data."""
    declared = {"@type": "ItemList", "name": f"Flour {token}", "numberOfItems": 8}
    cards = "".join(f"<li><h3><a href='{n}'>Sack {n} of {token}</a></h3><p>{n}.50 €</p></li>" for n in range(1, 9))
    script = f"<script type='application/ld+json'>{json.dumps(declared)}</script>"
    return f"<html><head><title>Flour</title>{script}</head><body><main><h1>Flour</h1><ul>{cards}</ul></main></html>"


def pdf_table(token):
    """Its white text has a token that no call has, so showing it counts as another call's answer."""
    columns = (["Grain", "Oats", "Rye", "Wheat"], ["Lot", "first", token, "last"], ["Sacks", "12", "3", "40"])
    table = b"".join(pdf.lines(column, 72 + 120 * index) for index, column in enumerate(columns))
    return pdf.pdf(table + b"1 g " + pdf.text("Hidden tok00x", y=400))


def forum_posts(token, numbers):
    """A topic of 21 posts. The last one takes a further request."""
    posts = [
        {"id": n, "post_number": n, "username": "ann", "cooked": f"<p>{'Last post' if n == 21 else 'Post'} of {token}"}
        for n in numbers
    ]
    return {"title": f"Tides {token}", "post_stream": {"posts": posts, "stream": list(range(1, 22))}}


def respond_as_site(exchange, token):
    name = exchange.route.rpartition("/")[2]
    if name == "app":
        return exchange.reply(app("fetch('data').then(reply => reply.json()).then(data => show(data.text))"))
    if name == "data":
        return exchange.reply({"text": f"Loaded {token}"})
    if name == "scan":
        return exchange.reply(scan(token), "application/pdf")
    if name == "picture":
        return exchange.reply(picture(token), "image/png")
    if name == "shop":
        return exchange.reply(shop(token))
    if name == "table":
        return exchange.reply(pdf_table(token), "application/pdf")
    if name == "news":
        return exchange.reply(ARTICLE.replace("creek", f"creek of {token}, at {time.strftime('%X')},"))
    if name == "large":
        return exchange.reply(f"Table of {token}\n" + "high water,low water\n" * 80_000, "text/plain")
    if name == "12.json":
        return exchange.reply(forum_posts(token, range(1, 21)))
    if name == "posts.json":
        return exchange.reply(forum_posts(token, [21]))
    links = "".join(f"<a href='/site/{token}/{number}'>Part {number}</a>" for number in range(3))
    page = ARTICLE.replace("creek", f"creek {exchange.route}").replace("</nav>", f"{links}</nav>")
    return exchange.reply(page, headers={"X-Discourse-Route": "topics/show" if name == "12" else None})


def github_reply(route, token):
    """An issue, and in a further request its comments."""
    if route.endswith("/comments"):
        return [{"body": f"Last post of {token}", "user": {"login": "bob"}}]
    return {"number": 1, "title": f"Tides {token}", "body": "Why?", "state": "open", "comments": 1}


def stackexchange_reply(route):
    """A question, and in a further request its answers. The question's number is that of its token."""
    token = f"tok{re.search(r'/questions/([0-9]+)', route)[1]}x"
    if route.endswith("/answers"):
        return {"items": [{"answer_id": 1, "body": f"<p>Last post of {token}"}]}
    return {"items": [{"title": f"Tides {token}", "body": "<p>Why?", "answer_count": 1}]}


def run(pipe, seed):
    """Send the base URL; then, when asked, the faults served and the times at which each backend was asked."""
    chance = random.Random(seed)
    faults = Counter()
    arrivals = defaultdict(list)

    def respond(exchange):
        is_proxied = not exchange.path.startswith("/")
        name = "site" if is_proxied else backend_of(exchange)
        # A follow-up to DuckDuckGo lite belongs to the attempt before it.
        if name != "site" and "/lite" not in exchange.route:
            arrivals[LIMITS_FROM.get(name, name)].append(time.monotonic())
        if name != HEALTHY and exchange.route != "/robots.txt" and chance.random() < FAULT_SHARE:
            fault = chance.choice(list(FAULTS))
            faults[fault] += 1
            return FAULTS[fault](exchange, chance.randbytes(300))
        if name == "stackexchange-reader":
            return exchange.reply(stackexchange_reply(exchange.route))
        token = TOKEN.search(unquote_plus(exchange.path + exchange.body.decode()))
        if not token:
            return exchange.reply(status=404)
        if name == "site":
            return respond_as_site(exchange, token[0])
        if name == "github-reader":
            return exchange.reply(github_reply(exchange.route, token[0]))
        hits = [(f"Tides {token[0]} {n}", f"{server.url}/site/{token[0]}/{name}-{n}", "Tides") for n in range(10)]
        return exchange.reply(*results_reply(name, hits))

    with LoopbackServer(respond, record=False) as server:
        pipe.send(server.url)
        pipe.recv()
        pipe.send((faults, dict(arrivals)))
