"""GitHub: a repository, file, folder, issue, pull request, release or gist. Other pages are left to the plain route."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from ..base import Address, SiteContext, SiteDocument, SiteReader, Steps
from .api import Repository, refuse_if_private
from .files import LINE_RANGE, read_file, read_folder, read_gist, read_readme
from .issues import COMMENT_LINK, read_issue, read_pull_request, read_pull_request_files
from .releases import read_release, read_releases

_ReadPart = Callable[[Repository, str, SiteContext], Steps[SiteDocument | None]]

# What follows /<owner>/<repository>. The group, if there is one, is passed to the function.
_PARTS: dict[str, _ReadPart] = {
    r"": read_readme,
    r"/(?:blob|raw)/([^/]+/.+)": read_file,
    r"/tree/(.+)": read_folder,
    r"/issues/(\d+)": read_issue,
    r"/pull/(\d+)": read_pull_request,
    r"/pull/(\d+)/(?:files|changes)": read_pull_request_files,
    r"/releases": read_releases,
    r"/releases/(latest|tag/.+)": read_release,
}
# GitHub's own pages, whose addresses look like those of a repository.
_NOT_OWNERS = frozenset(
    """about account advisories apps codespaces collections contact copilot customer-stories education enterprise
    enterprises events explore features git-guides github-copilot industries issues login marketplace mcp models new
    newsroom notifications open-source organizations orgs partners premium-support pricing pulls readme resources search
    security sessions settings signup site solutions sponsors stars team topics trending trust-center user-attachments
    users""".split()  # noqa: SIM905
)


class _RepositoryLink(NamedTuple):
    repository: Repository
    read_part: _ReadPart
    argument: str


class _GistLink(NamedTuple):
    id: str


class GitHubReader(SiteReader):
    name = "github"
    examples = (
        "https://github.com/octo/tides",
        "https://github.com/octo/tides/blob/main/src/tides.py",
        "https://github.com/octo/tides/tree/main/src",
        "https://github.com/octo/tides/issues/12",
        "https://github.com/octo/tides/pull/12",
        "https://github.com/octo/tides/pull/12/files",
        "https://github.com/octo/tides/releases",
        "https://github.com/octo/tides/releases/tag/v1.0",
        "https://gist.github.com/octo/0123456789abcdef0123",
    )
    fragment_pattern = f"{LINE_RANGE}|{COMMENT_LINK}"

    def match(self, address: Address) -> _RepositoryLink | _GistLink | None:
        path = address.path.rstrip("/")
        if address.host == "gist.github.com":
            gist = re.fullmatch(r"(?:/[\w-]+)?/([0-9a-f]{20,40}|[0-9]+)", path)
            return _GistLink(gist[1]) if gist else None
        found = re.fullmatch(r"/([\w-]+)/([\w.-]+?)(?:\.git)?(/.*)?", path) if address.host == "github.com" else None
        # A later page of a list, and a tab such as the licence, are not what the API would give.
        if not found or found[1].lower() in _NOT_OWNERS or _shows_other_view(address):
            return None
        # Dot segments would lead a request, and its token, to another part of the API.
        if re.search(r"(?i)/(?:\.|%2e){1,2}(?:/|$)", path):
            return None
        for pattern, read_part in _PARTS.items():
            part = re.fullmatch(pattern, found[3] or "")
            if part:
                return _RepositoryLink(Repository(found[1], found[2]), read_part, "".join(part.groups()))
        return None

    def read(self, target: _RepositoryLink | _GistLink, context: SiteContext) -> Steps[SiteDocument | None]:
        if isinstance(target, _GistLink):
            return (yield from read_gist(target.id, context))
        if target.read_part is not read_file:  # Files come from a host that is never sent the token.
            yield from refuse_if_private(target.repository, context)
        return (yield from target.read_part(target.repository, target.argument, context))


def _shows_other_view(address: Address) -> bool:
    query = address.query
    return query.get("page", "1") != "1" or "q" in query or not query.get("tab", "readme").startswith("readme")
