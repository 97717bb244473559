"""visit_page: one page or document as Markdown."""

from __future__ import annotations

import re

from ...errors import InvalidInputError
from ...runtime.arguments import RENDER_MODES, picture_page, shown
from ...runtime.deadline import Deadline
from ...text.printable import printable_line
from ..tool import PictureReply, Tool, ToolCall, boolean, integer, phrasings_list, string, string_list

DEFAULT_MAX_LENGTH = 20_000
MAX_URLS = 10
_SCALING_SECONDS = 15.0


def run(call: ToolCall, *, fallback: bool = False) -> str | PictureReply:
    from ..page_replies import batch_reply, page_reply

    arguments = {**call.arguments, "fallback": fallback, "cancel": call.cancel}
    entries = [arguments.pop("url", None), *arguments.pop("urls", [])]
    urls = list(dict.fromkeys(url for entry in entries for url in _addresses_in(entry)))
    if not urls:
        raise InvalidInputError("this tool needs the argument url (or urls), which is missing or empty")
    if len(urls) > MAX_URLS:
        raise InvalidInputError(f"urls has {len(urls)} addresses; the limit is {MAX_URLS}")
    if arguments.pop("picture", False):
        return _picture_reply(call, urls)
    # For a query on one page, the library chooses a length that suits the passages.
    if len(urls) > 1 or "query" not in arguments:
        arguments.setdefault("max_length", DEFAULT_MAX_LENGTH)
    if len(urls) == 1:
        return page_reply(call.client, urls[0], arguments, call.max_bytes)
    return batch_reply(call.client, urls, arguments, call.max_bytes)


def _picture_reply(call: ToolCall, urls: list[str]) -> PictureReply:
    from ...formats.drawing import scaled_for_model
    from ...reading.local_files import is_local, permitted_path
    from ...text.urls import page_for_picture

    if len(urls) > 1:
        raise InvalidInputError("picture takes one url; make a call for each")
    (url,) = urls
    source = permitted_path(url, call.client.settings.folders) if is_local(url) else url
    whole = call.client.picture(source, page=page_for_picture(url, picture_page(call.arguments)), cancel=call.cancel)
    picture = scaled_for_model(whole, Deadline(_SCALING_SECONDS, call.cancel))
    size = f"A picture of {picture.width} x {picture.height} pixels"
    if picture.width * picture.height < whole.width * whole.height:
        size += f", scaled down from {whole.width} x {whole.height}"
    return PictureReply(printable_line(" ".join([f"{size}.", *picture.notes])), picture)


def _addresses_in(entry: object) -> list[str]:
    """Models sometimes send a list as one text, which would be read as one long address."""
    if entry is None:
        return []
    if not isinstance(entry, str):
        raise InvalidInputError(f"urls must be a list of strings, but holds {shown(entry)}")
    # In a query, a comma without a space may separate addresses that belong to this one.
    separator = r",?\s+" if "?" in entry else r"(?:,?\s+|,)"
    return [url for url in re.split(rf"{separator}(?=https?://|file:/)", entry.strip()) if url]


TOOL = Tool(
    name="visit_page",
    description="Read a web page, PDF or Office file as Markdown. Long ones come in parts.",
    properties={
        "url": string(),
        "urls": string_list(f"In place of url: up to {MAX_URLS}, sharing max_length"),
        "query": string(
            "A question: only the passages that match its words best. Omit it for a whole recipe, product or list"
        ),
        "phrasings": phrasings_list(),
        "find": string(
            "In place of query: every place, table row or JSON record with these exact words, and the count. "
            "Checks a quotation"
        ),
        "section": string("Only the text under this heading"),
        "start_index": integer("Where the next part starts"),
        "max_length": integer(f"Characters; default {DEFAULT_MAX_LENGTH}"),
        "pages": string("Of a PDF, such as 2-5; not the printed numbers"),
        "selector": string("CSS; in JSON a pointer, such as /items/0"),
        "full": boolean("All visible text. Use it if a price, date, author or list seems to be missing"),
        "links": boolean("False leaves out link targets"),
        "archive": boolean("Read a copy if it is gone"),
        "render": string("Run JavaScript", enum=list(RENDER_MODES)),
        "picture": boolean("See an image, chart or layout. pages picks one page or screen"),
        "include_images": boolean(),
    },
    required=(),
    run=run,
    names_folders=True,
    aliases={"question": "query"},
)
