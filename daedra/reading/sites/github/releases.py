"""A repository's releases and their notes."""

from __future__ import annotations

from dataclasses import replace

from .... import markdown
from ....backends.common.fields import Record, iso_date, joined, number, records, text
from ....errors import HttpError
from ..base import SiteContext, SiteDocument, Steps
from ..common.thread import Post, Thread
from .api import NOT_FOUND, Repository, api_call, author_of, next_page, required
from .flavored_markdown import from_markdown

# The API lists every file of each release, so a hundred releases can be tens of megabytes.
_MAX_RELEASES = 30


def read_releases(repository: Repository, _: str, context: SiteContext) -> Steps[SiteDocument]:
    reply = yield api_call(f"/repos/{repository}/releases", not_found=NOT_FOUND, per_page=_MAX_RELEASES)
    # A token shows its owner's drafts, which are not public.
    releases = [release for release in records(reply.json()) if not release.get("draft")]
    thread = Thread(f"Releases of {repository}", [] if releases else ["It has no releases."])
    thread.posts = [_post(release, repository, context) for release in releases]
    if next_page(reply):
        thread.notes.append(
            f"Only the newest {len(releases)} releases are given. Read another at {repository.url}/releases/tag/<tag>"
        )
    return replace(thread.document(context), author=None)


def read_release(repository: Repository, which: str, context: SiteContext) -> Steps[SiteDocument | None]:
    """`which` is `latest` or `tag/<name>`."""
    try:
        reply = yield api_call(f"/repos/{repository}/releases/{which.replace('tag/', 'tags/', 1)}")
    except HttpError as error:
        if error.status != 404:
            raise
        return None  # A tag that has no release still has a page.
    release = reply.json()
    thread = Thread(f"Release {release['tag_name']} of {repository}", posts=[_post(release, repository, context)])
    if release.get("assets"):
        items = [markdown.Item(_asset(asset)) for asset in records(release, "assets")]
        thread.posts.append(Post("Assets", "", None, markdown.nested_list(items)))
    return thread.document(context)


def _post(release: Record, repository: Repository, context: SiteContext) -> Post:
    tag, name = required(release, "tag_name"), text(release, "name")
    label = name if tag in name else joined(tag, name, separator=": ")
    body = from_markdown(text(release, "body"), context, link_base=f"{repository.url}/blob/{tag}/")
    facts = ["pre-release" if release.get("prerelease") else ""]
    return Post(label, author_of(release), iso_date(text(release, "published_at")), body, facts)


def _asset(asset: Record) -> str:
    link = markdown.link(markdown.escape(text(asset, "name")), text(asset, "browser_download_url"))
    return f"{link} ({number(asset, 'size') or 0:,.0f} bytes)"
