"""The site and the search results that the manual's examples show as `example.org`."""

import io
import re
import subprocess
import sys
from datetime import datetime

import docx
from PIL import Image

from daedra.backends import REGISTRY

from .engines import results_reply
from .web import backend_of, environment, unpaced


def _page(title, body):
    menu = "<nav><a href='/mill/'>Home</a> <a href='/mill/tides'>Tides</a> <a href='/mill/repairs'>Repairs</a></nav>"
    main = f"<main><h1>{title}</h1>{body}</main>"
    return f"<!doctype html><html lang='en'><title>{title}</title>{menu}{main}<footer>Open daily</footer></html>"


PAGES = {
    "/mill/": _page(
        "The tide mill",
        "<p>A tide mill stores the rising sea in a pond, and lets it out over a wheel when the tide falls.</p>"
        "<h2>A day's work</h2><p>The wheel turns for about five hours on each tide, by day or by night.</p>"
        "<h2>The stones</h2><p>Barley is ground between two granite stones, which weigh a tonne each.</p>",
    ),
    "/mill/tides": _page(
        "Tides",
        "<p>Spring tides fill the pond to the top, so the wheel runs longest at new and full moon.</p>"
        "<table><tr><th>Tide<th>Range<th>Milling<tr><td>Spring<td>4.2 m<td>6 hours"
        "<tr><td>Neap<td>2.1 m<td>3 hours</table>",
    ),
    "/mill/repairs": _page(
        "Repairs",
        "<p>Salt water wears out every wooden part, so the mill closes for two weeks in January.</p>"
        "<h2>The sluice gate</h2><p>Tar the sluice gate every spring, and replace its seals every third year.</p>",
    ),
    "/today": (
        "<html><title>Today</title><div id='root'></div><script>document.getElementById('root').innerHTML ="
        " '<h1>Today</h1><p>High water is at noon, and milling starts at two.</p>'</script></html>"
    ),
    "/app/": "<html><title>App</title><div id='app'></div><script>window.$docsify = {}</script></html>",
}
APP_TEXT = "# Quick start\n\nOpen the sluice gate two hours after high water.\n"
GITHUB_FILE = "# Usage\n\nRun `tides` with the name of a harbour.\n"
RESULTS = [
    ("The tide mill", "/mill/", "How a tide mill grinds barley."),
    ("Tides", "/mill/tides", "When a tide mill can work."),
    ("Repairs", "/mill/repairs", "How a tide mill is kept in order."),
]


def _price_list():
    document = docx.Document()
    document.core_properties.author = ""
    document.core_properties.created = datetime(2026, 3, 1)
    document.add_heading("Prices")
    rows = [("Flour", "Price of a sack"), ("Barley", "12.00"), ("Rye", "14.50")]
    table = document.add_table(len(rows), 2)
    for row, texts in zip(table.rows, rows, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _chart():
    file = io.BytesIO()
    Image.linear_gradient("L").save(file, "PNG")
    return file.getvalue()


def respond(exchange, url):
    """Answers as the site, or as the backend that the request is for. `url` is the server's own address."""
    route = exchange.route
    if exchange.command == "CONNECT":
        exchange.reply(status=502)
    elif route in PAGES:
        exchange.reply(PAGES[route])
    elif route == "/mill/prices.docx":
        exchange.reply(_price_list(), "application/octet-stream")
    elif route == "/mill/chart.png":
        exchange.reply(_chart(), "image/png")
    elif route == "/app/quickstart.md":
        exchange.reply(APP_TEXT, "text/markdown")
    elif route == "/staff/rota":
        if exchange.headers.get("Authorization") == "Bearer TOKEN":
            exchange.reply(_page("Rota", "<p>The night tide is worked in turns, one week at a time.</p>"))
        else:
            exchange.reply(status=401, headers={"WWW-Authenticate": "Bearer"})
    elif route.startswith("/github-raw/"):
        exchange.reply(GITHUB_FILE, "text/plain")
    elif route == "/api":
        exchange.reply({"results": [{"title": title, "url": url + path} for title, path, _ in RESULTS]})
    elif route.startswith(("/mill/", "/app/")) or re.search("robots|sitemap|llms", route):
        exchange.reply(status=404)
    else:
        _respond_as_backend(exchange, url)


def _respond_as_backend(exchange, url):
    name = backend_of(exchange)
    probe = next(backend.probe for backend in REGISTRY if backend.name == name)
    is_health_check = probe.split()[0].lower() in f"{exchange.path} {exchange.body}".lower()
    if name == "brave":
        exchange.reply(status=403)
    elif is_health_check:
        exchange.reply(*results_reply(name, [(probe, "https://probe.example/", probe)]))
    else:
        hits = [(title, url + path, description) for title, path, description in RESULTS]
        exchange.reply(*results_reply(name, hits))


def run_example(url, folder, program, *args):
    """Runs `daedra` or `python` against the server at `url`. Its `stdout` has both streams, as a terminal does."""
    # Wikipedia's results have addresses of its own making, which `read` would ask for.
    hosts = {"DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_ALLOW_HOSTS": "127.0.0.1,github.com,raw.githubusercontent.com"}
    # The server is also the proxy, so that no example can reach the real GitHub.
    proxy = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
    env = environment(url, **hosts, **proxy, **unpaced(), DAEDRA_STORE_DIR=f"{folder}/sites", PYTHONUNBUFFERED="1")
    command = {"daedra": [sys.executable, "-m", "daedra"], "python": [sys.executable]}[program]
    command += [re.sub(r"https://(?:search\.)?example\.org", url, arg) for arg in args]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command, env=env, cwd=folder, timeout=60, **streams)
    done.stdout = done.stdout.replace(url, "https://example.org").replace("127.0.0.1", "example.org")
    return done
