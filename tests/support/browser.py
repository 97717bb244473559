"""Sites for the tests of pages that need JavaScript."""

import mimetypes
from contextlib import contextmanager
from unittest import mock

from daedra.formats.html.tree import parser

PROSE = "The tide rises twice a day, and the harbour fills with boats that wait for it."
SHOW = f"<script>const show = text => root.innerHTML = `<h1>Tides</h1><p>{PROSE}</p><p>${{text}}</p>`</script>"


def app(script, body=""):
    """A shell. Its script may call `show(text)`."""
    return f'<!doctype html><title>App</title><div id="root"></div>{body}{SHOW}<script>{script}</script>'


def site(files):
    """Serves text, JSON or a Path for each route. A function answers by itself."""

    def respond(exchange):
        found = files.get(exchange.route)
        if found is None:
            exchange.reply("Not found", status=404)
        elif callable(found):
            found(exchange)
        else:
            content_type = mimetypes.guess_type(exchange.route)[0] or "text/html"
            exchange.reply(found.read_bytes() if hasattr(found, "read_bytes") else found, content_type)

    return respond


SPECIFICATION = {
    "openapi": "3.0.0",
    "info": {"title": "Harbour API", "version": "1", "description": PROSE},
    "paths": {"/berths": {"get": {"summary": "List the free berths", "responses": {"200": {"description": "OK"}}}}},
}
DOCSIFY = {
    "/": '<!doctype html><div id="app"></div><script>window.$docsify = {loadSidebar: true}</script>'
    '<script src="/docsify.js"></script>',
    "/README.md": f"# Harbour\n\n{PROSE}\n\nSee [mooring](guide/mooring.md).\n",
    "/_sidebar.md": "- [Home](/)\n- [Fees](fees.md)\n",
    "/fees.md": "# Fees\n\nA berth costs twelve crowns a night, and water is included in that price.\n",
    "/guide/mooring.md": "# Mooring\n\nTie up with two lines at the bow and leave slack for the tide.\n\n"
    "## Knots\n\nUse a cleat hitch, which holds under load and is quick to undo.\n",
}


@contextmanager
def recorded_parses():
    """Yields a list of the texts that are parsed as HTML."""
    parsed, normalize = [], parser.normalize
    with mock.patch.object(parser, "normalize", lambda text: parsed.append(text) or normalize(text)):
        yield parsed
