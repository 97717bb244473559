"""Finding the parameters that a site fills anew for each visitor, and taking them out of its pages.

A name does not tell: `session_id` may be the number of a talk. So a page whose links have such a parameter is read
once more. It is a session id if the same links now have other values, and lead to the same page without it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ..markdown.inline_reader import without_addresses
from ..models.page import Page
from ..models.positions import Edits
from ..models.source import Anchor
from .scope import SESSION_FOLDER, Scope, without_session_in_path
from .state import CrawlState
from .visitor import Visit, Visitor

# Among the names of parameters, one in the path starts with `;`, and this one stands for ASP.NET's folder.
_FOLDER_NAME = "/session"
_SESSION_NAME = re.compile(r"[;/]?\w{0,8}(?:sid|sess(?:ion)?(?:_?(?:id|key))?|token)", re.IGNORECASE)
# A value that a program made up: a long run of letters and digits, a UUID, or a time in seconds.
_TOKEN = re.compile(r"(?=\D*\d)(?:[0-9A-Za-z]{12,}|[0-9a-f-]{36}|[\w-]{32,})|\d{9,}|0\.\d{6,}")
_IN_PATH = re.compile(rf"(?P<name>;\w+)=(?P<value>[^\s/?;#()<>\"]*)|{SESSION_FOLDER}")
_PARAMETERS = re.compile(rf"\?[\w.%-]+=[^\s#()<>\"]*|{_IN_PATH.pattern}")
# Each test costs a few requests.
_MAX_TESTS = 5
_LINKS_TRIED = 5


class SessionIds:
    def __init__(self, state: CrawlState, visitor: Visitor) -> None:
        self._state = state
        self._visitor = visitor
        self._names = state.crawl_pass.session_parameters
        self._tests_left = _MAX_TESTS

    def learn_from(self, visit: Visit, scope: Scope) -> bool:
        """Test the parameters of its links that may be session ids, each once in a pass. Returns whether any is."""
        if visit.not_modified or not self._tests_left:
            return False
        observations = self._state.observations
        links = [link for link in visit.anchors if _PARAMETERS.search(link.url) and scope.address(link.url)]
        suspects = {
            name
            for link in links
            for name, value in parameters(link.url)
            if _TOKEN.fullmatch(value) or (len(value) > 3 and _SESSION_NAME.fullmatch(name))
        }
        suspects = {name for name in suspects if name not in self._names and f"tested: {name}" not in observations}
        if not suspects:
            return False
        self._tests_left -= 1
        # A site may keep a session for as long as the address names it.
        again = self._visit(without_parameters(visit.url, {*suspects, *self._names}), scope)
        if not again.anchors:
            return False
        for name in suspects:
            observations.add(f"tested: {name}")
        fresh = {name for name in suspects if _has_other_values(name, links, again.anchors, {*suspects, *self._names})}
        if not (fresh and self._makes_no_difference(fresh, links, scope)):
            return False
        self._names.extend(sorted(fresh))
        return True

    def cleaned(self, visit: Visit) -> Visit:
        """The visit without the known session ids, in its address, its links and its text."""
        names, outcome = self._names, visit.outcome
        if not names:
            return visit
        anchors = tuple(dict.fromkeys(Anchor(without_parameters(url, names), text) for url, text in visit.anchors))
        if isinstance(outcome, Page):
            found = _PARAMETERS.finditer(outcome.content)
            edits = Edits((*each.span(), without_parameters(each[0], names)) for each in found)
            outcome = replace(
                outcome,
                url=without_parameters(outcome.url, names),
                content=edits.apply(outcome.content),
                positions=edits.move(outcome.positions),
                links=tuple(dict.fromkeys(without_parameters(link, names) for link in outcome.links)),
                canonical_url=outcome.canonical_url and without_parameters(outcome.canonical_url, names),
                anchors=anchors,
            )
            visit = visit._replace(url=outcome.url)
        return visit._replace(outcome=outcome, anchors=anchors)

    def _makes_no_difference(self, names: set[str], links: list[Anchor], scope: Scope) -> bool:
        """A link to a random article has a new value each time too, and some sites serve nothing without a session."""
        plain = {link.url: without_parameters(link.url, names) for link in links}
        plain = {url: without for url, without in plain.items() if without != url}
        # The first link may be one that robots.txt forbids, such as that of a login.
        for with_id, without_id in islice(plain.items(), _LINKS_TRIED):
            first = self._visit(with_id, scope).outcome
            if not isinstance(first, Page):
                continue
            second = self._visit(without_id, scope).outcome
            if not isinstance(second, Page) or first.title != second.title:
                return False
            # A forum's pages show the time and count their views, so less is asked if several have the parameter.
            if len(set(plain.values())) > 1:
                return abs(first.word_count - second.word_count) <= first.word_count / 10
            return without_addresses(first.content) == without_addresses(second.content)
        return False

    def _visit(self, url: str, scope: Scope) -> Visit:
        return self._visitor.visit(scope.address(url) or url, scope.check_redirect)


def parameters(url: str) -> Iterator[tuple[str, str]]:
    """Each name and value, as they are written."""
    path, _, query = url.partition("#")[0].partition("?")
    for match in _IN_PATH.finditer(path):
        yield match["name"] or _FOLDER_NAME, match["value"] or match[0]
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        yield name, value


def without_parameters(url: str, names: Collection[str]) -> str:
    address, hash_mark, fragment = url.partition("#")
    path, question_mark, query = address.partition("?")
    path = _IN_PATH.sub(lambda match: "" if (match["name"] or _FOLDER_NAME) in names else match[0], path)
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in names)
    return path + (question_mark if kept or not query else "") + kept + hash_mark + fragment


def without_session_ids(markdown: str) -> str:
    """For a single page, where nothing is tested: a parameter goes only if both its name and its value suggest it."""

    def cleaned(query: re.Match[str]) -> str:
        names = [
            name for name, value in parameters(query[0]) if _SESSION_NAME.fullmatch(name) and _TOKEN.fullmatch(value)
        ]
        return without_parameters(query[0], names)

    return _PARAMETERS.sub(cleaned, without_session_in_path(markdown))


def _has_other_values(name: str, first: Iterable[Anchor], second: Iterable[Anchor], ignored: set[str]) -> bool:
    """Whether two readings of a page have mostly the same links with this parameter, and no value of it in common."""

    def links_and_values(links: Iterable[Anchor]) -> tuple[set[tuple[str, str]], set[str]]:
        found = [(link, value) for link in links for each, value in parameters(link.url) if each == name]
        return {(without_parameters(url, ignored), text) for (url, text), _ in found}, {value for _, value in found}

    (old_links, old_values), (new_links, new_values) = links_and_values(first), links_and_values(second)
    return 2 * len(old_links & new_links) > len(old_links) and old_values.isdisjoint(new_values)
