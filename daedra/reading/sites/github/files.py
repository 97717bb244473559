"""A repository's README, files and folders, and gists."""

from __future__ import annotations

import base64
import re
from contextlib import suppress
from urllib.parse import unquote

from .... import markdown
from ....backends.common.failures import rate_limited
from ....backends.common.fields import Record, iso_date, number, records, text
from ....errors import DaedraError, HttpError, InvalidInputError
from ....formats.registry import BY_EXTENSION, FORMATS
from ....formats.sniffing import sniff
from ....models.source import MAX_BODY_BYTES
from ....net.messages import Reply, Request
from ....text.decoding import decode
from ..base import ApiCall, FinalError, SiteContext, SiteDocument, Steps, check_status
from ..common.bodies import below_heading
from ..common.thread import Post, Thread
from ..services import GitHubRaw
from .api import NOT_FOUND, Repository, add_pages, api_call, author_of, refuse_if_private, required
from .flavored_markdown import from_markdown

LINE_RANGE = r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?"
_RAW_HOST = "https://raw.githubusercontent.com"
_RAW_COOLDOWN = 1800.0
_MAX_LISTED = 1000
# How many slashes the name of a branch may have.
_MAX_SLASHES_IN_REF = 3
_MARKDOWN_EXTENSIONS = FORMATS["markdown"].extensions
# GitHub shows these as source. Converting them would drop a template's code.
_FORMATS_SHOWN_AS_SOURCE = ("html", "feed")


def read_readme(repository: Repository, _: str, context: SiteContext) -> Steps[SiteDocument | None]:
    try:
        reply = yield api_call(f"/repos/{repository}/readme")
    except HttpError as error:
        if error.status != 404:
            raise
        # The repository may exist without a README.
        reply = yield api_call(f"/repos/{repository}/contents", not_found=NOT_FOUND)
        return (yield from _listing(str(repository), reply, context))
    readme = reply.json()
    if not text(readme, "content"):  # The API leaves out the content of a large file.
        return None
    source = decode(base64.b64decode(text(readme, "content")), None).text
    name = text(readme, "name")
    note = f"This is the repository's {name}. Its files are listed at {repository.url}/tree/HEAD"
    if _extension(name) not in _MARKDOWN_EXTENSIONS:
        return SiteDocument(source, "text/plain; charset=utf-8", title=str(repository), notes=(note,))
    body = from_markdown(source, context, link_base=text(readme, "html_url"), image_base=text(readme, "download_url"))
    return SiteDocument(body, title=str(repository), notes=(note,))


def read_file(repository: Repository, ref_and_path: str, context: SiteContext) -> Steps[SiteDocument | None]:
    raw_url = f"{_RAW_HOST}/{repository}/{ref_and_path}"
    try:
        reply = yield _raw_call(raw_url)
    except HttpError as error:
        if error.status != 404:
            raise
        # GitHub redirects /blob/ to /tree/ for a folder, and the relative links of a README rely on that.
        yield from refuse_if_private(repository, context)
        return (yield from read_folder(repository, ref_and_path, context))
    title = f"{repository}: {unquote(ref_and_path)}"
    extension = _extension(ref_and_path)
    if reply.body.startswith(b"version https://git-lfs"):
        # The raw host has only a pointer to a large file. The site's own address redirects to its content.
        reply = yield ApiCall(None, Request(f"{repository.url}/raw/{ref_and_path}"))
    if not reply.body.strip():
        return SiteDocument("The file is empty.", title=title)
    known_format = BY_EXTENSION.get(extension)
    is_text = b"\0" not in reply.body[:8000] and not (known_format and known_format.has_signature)
    if is_text and re.fullmatch(LINE_RANGE, context.fragment):
        return _line_range(decode(reply.body, None).text, context.fragment, title, extension)
    if is_text and extension in _MARKDOWN_EXTENSIONS:
        link_base = f"{repository.url}/blob/{ref_and_path}"
        body = from_markdown(decode(reply.body, None).text, context, link_base=link_base, image_base=raw_url)
        return SiteDocument(body, title=title)
    if is_text and _is_shown_as_source(reply.body, extension):
        return SiteDocument(markdown.fence(decode(reply.body, None).text, extension), title=title)
    # With a generic type, the file's name and content decide its format.
    return SiteDocument(reply.body, "text/plain" if is_text else None, title=title)


def read_folder(repository: Repository, ref_and_path: str, context: SiteContext) -> Steps[SiteDocument | None]:
    """The address does not say where a branch's name ends, so longer names are tried in turn."""
    segments = ref_and_path.split("/")
    for length in range(1, min(len(segments), _MAX_SLASHES_IN_REF + 1) + 1):
        ref, path = unquote("/".join(segments[:length])), "/".join(segments[length:])
        try:
            reply = yield api_call(f"/repos/{repository}/contents/{path}".rstrip("/"), ref=ref)
        except HttpError as error:
            if error.status != 404:
                raise
            continue
        if isinstance(reply.json(), dict):  # It is a file, which the plain page redirects to.
            return None
        return (yield from _listing(f"{repository}: {unquote(ref_and_path)}", reply, context))
    raise FinalError(HttpError(f"{NOT_FOUND} (HTTP 404)", 404))


def read_gist(gist_id: str, context: SiteContext) -> Steps[SiteDocument]:
    reply = yield api_call(f"/gists/{gist_id}", not_found=NOT_FOUND)
    gist = reply.json()
    base_url = f"https://gist.github.com/{gist_id}"
    files: dict[str, Record] = gist["files"]
    thread = Thread(text(gist, "description") or ", ".join(files))
    if gist.get("truncated"):
        thread.notes.append(f"GitHub gives only the first {len(files)} files of this gist.")
    for name, file in files.items():
        source = text(file, "content")
        if file.get("truncated"):
            thread.notes.append(f"{name} is cut short. The whole file is at {text(file, 'raw_url')}")
        if _extension(name) in _MARKDOWN_EXTENSIONS:
            body = from_markdown(source, context, link_base=base_url)
        else:
            body = markdown.fence(source, text(file, "language").lower())
        thread.posts.append(Post(name, author_of(gist), iso_date(text(gist, "created_at")), body))
    comments: list[Record] = []
    try:
        if number(gist, "comments"):
            yield from add_pages(comments, f"/gists/{gist_id}/comments")
    except DaedraError as error:
        thread.missed("Some comments" if comments else "The comments", error)
    for position, comment in enumerate(comments, 1):
        body = from_markdown(text(comment, "body"), context, link_base=base_url)
        thread.posts.append(
            Post(f"Comment {position}", author_of(comment), iso_date(text(comment, "created_at")), body)
        )
    return thread.document(context)


def _raw_call(url: str) -> ApiCall:
    return ApiCall(GitHubRaw.name, Request(url), check=_check_raw, max_bytes=MAX_BODY_BYTES)


def _check_raw(reply: Reply) -> None:
    if reply.status == 429:
        raise rate_limited(reply, wait=_RAW_COOLDOWN)
    check_status(reply)


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def _is_shown_as_source(body: bytes, extension: str) -> bool:
    return sniff(body, media_type="", charset=None, name=f".{extension}").name in _FORMATS_SHOWN_AS_SOURCE


def _line_range(source: str, fragment: str, title: str, language: str) -> SiteDocument:
    # Only line feeds count, as on the site. `splitlines` would also split at a form feed.
    lines = source.replace("\r\n", "\n").removesuffix("\n").split("\n")
    numbers = [int(digits) for digits in re.findall(r"(?:^L|-L?)(\d+)", fragment)]
    first, last = max(1, min(numbers)), min(max(1, *numbers), len(lines))
    if first > len(lines):
        message = (
            f"the address names line {first}, but the file ends at line {len(lines)}; remove #{fragment} to read it"
        )
        raise FinalError(InvalidInputError(message))
    shown = f"line {first} is" if first == last else f"lines {first} to {last} are"
    note = f"Of {len(lines):,} lines, only {shown} given. Remove #{fragment} from the address to read the whole file."
    return SiteDocument(markdown.fence("\n".join(lines[first - 1 : last]) + "\n", language), title=title, notes=(note,))


def _listing(title: str, reply: Reply, context: SiteContext) -> Steps[SiteDocument]:
    """The folder's entries, and its README as the site shows it below them."""
    entries = sorted(records(reply.json()), key=lambda entry: entry.get("type") != "dir")
    items = [markdown.Item(_entry(entry)) for entry in entries]
    blocks = [markdown.heading(1, markdown.escape(title)), markdown.nested_list(items)]
    notes = [f"GitHub lists only the first {_MAX_LISTED:,} entries of a folder."] if len(entries) >= _MAX_LISTED else []
    readme = next((entry for entry in entries if text(entry, "name").lower() == "readme.md"), None)
    raw_url = text(readme, "download_url")
    if raw_url.startswith(f"{_RAW_HOST}/"):
        with suppress(DaedraError):  # The list still links to it.
            source = decode((yield _raw_call(raw_url)).body, None).text
            body = from_markdown(source, context, link_base=text(readme, "html_url"), image_base=raw_url)
            blocks += [markdown.heading(2, "README"), below_heading(body, 2, context)]
    return SiteDocument(markdown.document(blocks), title=title, notes=tuple(notes))


def _entry(entry: Record) -> str:
    is_folder = entry.get("type") == "dir"
    name = required(entry, "name") + ("/" if is_folder else "")
    link = markdown.link(markdown.escape(name), text(entry, "html_url"))
    size = number(entry, "size")
    return f"{link} ({size:,.0f} bytes)" if size else link
