"""The services that site readers call.

They are apart from the readers because every client needs their names, while only a fetch needs the readers.

A reader does not use the address that is configured for a search backend. That may be another installation, such as
GitHub Enterprise, or a gateway that only searches, and its "not found" would say nothing about the page.
"""

from __future__ import annotations

from ...models.pace import Pace
from ...services.service import Service


class ReadingSide(Service):
    """The requests that readers send to a search backend's service."""

    def __init__(self, backend: str) -> None:
        self.name = f"{backend}-reader"
        self.key_from = backend
        self.limits_from = backend


class GitHubRest(Service):
    """GitHub counts its search apart from the rest of its API, so the two share only the key."""

    name = "github-reader"
    pace = Pace(10, 1)
    key_variable = "GITHUB_TOKEN"
    key_from = "github"


class OpenAlexWorks(Service):
    """Looking up one work by `doi:` is free, even when the allowance for searches is used up."""

    name = "openalex-reader"
    key_variable = "OPENALEX_API_KEY"
    key_from = "openalex"


class GitHubRaw(Service):
    name = "github-raw"
    pace = Pace(5, 1)


class HackerNewsFirebase(Service):
    name = "hackernews-firebase"
    pace = Pace(10, 1)


class Ncbi(Service):
    name = "ncbi"
    # With its burst this stays within three requests a second.
    pace = Pace(1, 0.4)
    key_variable = "NCBI_API_KEY"


class DataCite(Service):
    name = "datacite"


class YouTubeEmbeds(Service):
    name = "youtube"


class WaybackMachine(Service):
    name = "wayback"
    # The Archive allows 600 captures a minute. A read takes two or three, because of its redirects.
    pace = Pace(2, 1)


SERVICES: tuple[Service, ...] = (
    *map(ReadingSide, ("stackexchange", "hackernews", "crossref", "europepmc")),
    OpenAlexWorks(),
    GitHubRest(),
    GitHubRaw(),
    HackerNewsFirebase(),
    Ncbi(),
    DataCite(),
    YouTubeEmbeds(),
    WaybackMachine(),
)
