"""search_site: the passages of a whole site that answer a question."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...text.fitting import byte_length, fit
from ...text.printable import printable_line
from ..framing import header_lines, several_texts
from ..tool import MAX_SECONDS, Tool, ToolCall, boolean, integer, phrasings_list, string

if TYPE_CHECKING:
    from ...models.site import SiteResponse, SiteResult

MAX_LENGTH = 20_000


def run(call: ToolCall) -> str:
    from ..sources import source_of

    arguments = dict(call.arguments)
    root = source_of(call.client, arguments.pop("root_url"))
    timeout = call.client.settings.timeout
    response = call.client.search_site(
        root,
        **arguments,
        timeout=min(timeout, MAX_SECONDS) if timeout else None,
        cancel=call.cancel,
        on_progress=call.progress,
    )
    return fit(lambda count: _reply(response, count), len(response.results), call.max_bytes, byte_length)


def _reply(response: SiteResponse, count: int) -> str:
    whole = "the whole site" if response.root.startswith(("http://", "https://")) else "the whole folder"
    extent = whole if response.complete else f"not {whole}"
    header = [f"Pages searched: {response.pages} ({extent})"]
    header += header_lines(("Note", note) for note in response.notes)
    if left_out := len(response.results) - count:
        header.append(f"Note: The last {left_out} results are left out, because the reply would be too large.")
    return several_texts(header, "passage", [_passage(result) for result in response.results[:count]])


def _passage(result: SiteResult) -> str:
    return f"{printable_line(result.place)}\n{printable_line(result.url)}\n\n{result.content}"


TOOL = Tool(
    name="search_site",
    description=(
        "Answer a question from a whole site or manual: its best passages, with URLs. "
        "Calls take up to 30 s until the site is read, then are instant."
    ),
    properties={
        "root_url": string("The site, or a folder of it"),
        "query": string("The question. Matches words, not meaning"),
        "phrasings": phrasings_list(),
        "max_length": integer("Characters of passages; default 6000", minimum=1, maximum=MAX_LENGTH),
        "refresh": boolean("Check the site for changes first"),
    },
    required=("root_url", "query"),
    run=run,
    names_folders=True,
    aliases={"url": "root_url", "root": "root_url", "question": "query"},
)
