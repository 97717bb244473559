"""Recognising that a site sent us to its sign-in form in place of the page."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from ..errors import SignInRequiredError
from ..net.messages import Reply
from ..text.urls import host_of

HOW_TO_AUTHENTICATE = (
    "to use your own login, pass --header or --cookies (`headers=` in Python); "
    "an MCP server's operator sets DAEDRA_HEADERS or DAEDRA_COOKIES"
)
LOGIN_WITHHELD = (
    "your login was not sent, because another site chose this address; if you trust it, ask for that address itself"
)
_SIGN_IN_PATH = re.compile(
    r"/(?:wp-|service|user)?(?:log[-_]?[io]n|sign[-_]?in|sso|saml2?|auth|authorize|authwall|session/new|anmeld(?:en|ung)"
    r"|connexion)(?:[/.;]|$)",
    re.IGNORECASE,
)
_SIGN_IN_HOST = re.compile(r"(?:login|signin|sso|auth|accounts?|idp?)\.")
_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,1000}?\btype\s*=\s*["']?password""", re.IGNORECASE)
_SIGN_IN_TITLE = re.compile(rb"<title[^<>]{0,200}>[^<]{0,100}\b(?:log|sign) ?-?in\b", re.IGNORECASE)
_PARAGRAPH = re.compile(rb"<p[\s>]", re.IGNORECASE)
_PARAGRAPHS_OF_ARTICLE = 10
# OAuth and SAML carry the way back in these parameters, in a form that cannot be compared with the address.
_RETURN_PARAMETERS = ("redirect_uri", "SAMLRequest")


def check_not_sign_in(requested_url: str, reply: Reply) -> None:
    """Raise SignInRequiredError if a redirect ended at a sign-in form.

    One sign alone is common on ordinary pages, such as a password field in the site's header, so two are needed.
    """
    if "html" not in reply.media_type or _is_sign_in_address(requested_url) or _same_page(requested_url, reply.url):
        return
    names = [_is_sign_in_address(reply.url), bool(_SIGN_IN_TITLE.search(reply.body))]
    workings = [_leads_back(reply.url, requested_url), bool(_PASSWORD_FIELD.search(reply.body))]
    # A manual's page about signing in has the same address and title as a form, but it has more text.
    if not any(workings) and len(_PARAGRAPH.findall(reply.body)) >= _PARAGRAPHS_OF_ARTICLE:
        return
    if (names + workings).count(True) >= 2:
        form = host_of(reply.url) + urlsplit(reply.url).path
        advice = LOGIN_WITHHELD if reply.login_withheld else HOW_TO_AUTHENTICATE
        raise SignInRequiredError(f"the site redirects to its sign-in form at {form}; {advice}")


def _is_sign_in_address(url: str) -> bool:
    return bool(_SIGN_IN_PATH.search(urlsplit(url).path) or _SIGN_IN_HOST.match(host_of(url)))


def _same_page(first: str, second: str) -> bool:
    """Whether the two differ at most in the scheme, `www.`, the query or a final slash."""
    hosts = {host_of(url).removeprefix("www.") for url in (first, second)}
    paths = {urlsplit(url).path.rstrip("/") for url in (first, second)}
    return len(hosts) == 1 and len(paths) == 1


def _leads_back(url: str, requested_url: str) -> bool:
    path = unquote(urlsplit(requested_url).path)
    parameters = parse_qsl(urlsplit(url).query)
    return any(
        name in _RETURN_PARAMETERS or unquote(value).partition("?")[0].endswith(path) for name, value in parameters
    )
