"""Recognise the pages that anti-bot services send in place of the one asked for.

Their wording is translated and restyled, and articles quote it. So a page counts only if it has almost no text and
also holds an element that the vendor puts on its challenge alone.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ....errors import DeadlineError
from ....runtime.deadline import Deadline
from ....text.decoding import decode
from ..tree.document import Document

# Every challenge seen shows under 800 characters; translations run longer.
_MAX_TEXT_LENGTH = 1500
# Inlined fonts and pictures make some challenges large, but none comes near this.
_MAX_BYTES = 1_000_000
_TIMEOUT_SECONDS = 5


class _Vendor(NamedTuple):
    name: str
    element_ids: tuple[str, ...] = ()
    #: In the address of a frame.
    frame: str | None = None
    #: In the text of an inline script.
    script: str | None = None
    #: The whole title, for a challenge that has no element of its own.
    title: str | None = None


_VENDORS = (
    _Vendor("Cloudflare", ("challenge-error-text", "cf-challenge-running"), script=r"\b_cf_chl_opt\s*="),
    _Vendor("Anubis", ("anubis_challenge", "anubis_version")),
    _Vendor("DataDome", frame=r"\.captcha-delivery\.com/", script=r"""host['"]\s*:\s*['"]\w+\.captcha-delivery\.com"""),
    _Vendor("PerimeterX", ("px-captcha",), script=r"/captcha\.px-cdn\.net/"),
    _Vendor("Imperva", frame=r"/_Incapsula_Resource\?"),
    _Vendor("AWS WAF", script=r"\bwindow\.gokuProps\s*="),
    _Vendor("Akamai", ("sec-if-cpt-container", "sec-cpt-if")),
    _Vendor("Fastly", title="Client Challenge"),
    # NCBI shows this page for PubMed and PMC.
    _Vendor("reCAPTCHA", title=r"Checking your browser\W+reCAPTCHA|Checking your browser .*\.nih\.gov\W*"),
)
_CLOUDFLARE_OUTAGE = re.compile(r"\b5\d\d\b")


def challenge_vendor(body: bytes, charset: str | None) -> str | None:
    """The name of the anti-bot service that made this reply, or None for any other reply."""
    if len(body) > _MAX_BYTES:
        return None
    try:
        return vendor_of(Document(decode(body, charset, is_html=True).text, Deadline(_TIMEOUT_SECONDS)))
    except DeadlineError:
        return None


def vendor_of(document: Document) -> str | None:
    if document.shows_more_than(_MAX_TEXT_LENGTH):
        return None
    ids = set(document.by_id)
    # Cloudflare reports an origin that is down with the same template as a block, with the status in the title.
    if "cf-error-details" in ids and not any(_CLOUDFLARE_OUTAGE.search(node.text()) for node in document.all("title")):
        return "Cloudflare"
    frames = " ".join(node.attrs.get("src", "") for node in document.all("iframe"))
    scripts = " ".join(node.text() for node in document.programs())
    titles = [node.text().strip() for node in document.all("title")]
    for vendor in _VENDORS:
        if (
            ids.intersection(vendor.element_ids)
            or (vendor.frame and re.search(vendor.frame, frames))
            or (vendor.script and re.search(vendor.script, scripts))
            or (vendor.title and titles and re.fullmatch(vendor.title, titles[0]))
        ):
            return vendor.name
    return None
