"""What fetch and extract share: their reading options, and showing a page."""

from __future__ import annotations

import argparse
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import DaedraError, InvalidInputError
from ..excerpts.chunks import checked_chunk_length, chunks_of
from ..models.chunk import DEFAULT_CHUNK_LENGTH
from ..models.page import Page
from ..models.picture import Picture
from ..text.printable import printable, printable_line
from .console import Console

_OPTIONS = (
    "selector",
    "include_images",
    "full",
    "pages",
    "section",
    "query",
    "phrasings",
    "find",
    "start_index",
    "max_length",
    "timeout",
)
# How the command's own lines on stdout begin: the one that starts a page, a note, and the one that ends a part.
_OWN_LINE = re.compile(r"==>.*<==|\[(?:Note:|Shown up to)")


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-s",
        "--selector",
        metavar="CSS",
        help="read only what this selector matches; in JSON, a pointer such as /items/0",
    )
    add("--include-images", action="store_true", help="keep images as Markdown")
    add("--full", action="store_true", help="the whole page, not only its main text")
    add("--no-links", action="store_true", help="leave out where links lead")
    add("--pages", metavar="RANGE", help="pages of a PDF, such as 3 or 1,4-6")
    add("--section", metavar="HEADING", help="only the text under this heading")
    add("--query", metavar="WORDS", help="only the passages that best match these words")
    add_phrasing_flag(parser)
    add("--find", metavar="TEXT", help="every place that has exactly these words, and how many there are")
    add("--picture", metavar="FILE", help="save a picture in place of the text; --pages picks the page")
    add("--start-index", type=int, metavar="N", help="begin at this character")
    add("--max-length", type=int, metavar="N", help="at most this many characters, in all or in each chunk")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole call (30)")


def add_phrasing_flag(parser: argparse.ArgumentParser) -> None:
    help_text = "another wording of the query, as the text might put it; may be repeated"
    parser.add_argument("--phrasing", dest="phrasings", action="append", default=[], metavar="TEXT", help=help_text)


def add_render_flag(parser: argparse.ArgumentParser) -> None:
    help_text = "when a browser runs a page's scripts: auto (if it needs that), always or never"
    parser.add_argument("--render", default="auto", metavar="WHEN", help=help_text)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in _OPTIONS} | {"links": not args.no_links}
    return options | {"max_length": None} if args.format == "chunks" else options


def chunk_length(args: argparse.Namespace) -> int:
    """With --format chunks, --max-length is the length of each chunk, and not of the page."""
    is_given = args.format == "chunks" and args.max_length is not None
    return checked_chunk_length(args.max_length) if is_given else DEFAULT_CHUNK_LENGTH


def show_chunks(page: Page, notes: Iterable[str], console: Console, max_length: int = DEFAULT_CHUNK_LENGTH) -> None:
    for chunk in chunks_of(page, max_length):
        console.json(chunk.to_dict())
    for note in notes:
        console.note(printable_line(f"{page.url}: {note}"))


def show_pages(outcomes: Iterable[tuple[str, Page | DaedraError]], console: Console, max_chunk_length: int) -> int:
    """Each comes with the address that was asked for. Returns the exit status: 1 if any failed."""
    documents = []
    failures = 0
    for url, outcome in outcomes:
        failures += isinstance(outcome, DaedraError)
        if console.prints_document:
            documents.append({"url": url, **outcome.to_dict()})
        elif isinstance(outcome, DaedraError):
            console.error(DaedraError(printable_line(f"{url}: {outcome}")))
        elif console.pretty:
            show_page_start(url, console)
            show_page(outcome, console)
            console.write()
        else:
            show_page(outcome, console, max_chunk_length)
    if console.prints_document:
        metadata = {"requested": len(documents), "failed": failures}
        console.json({"type": "pages", "data": documents, "metadata": metadata})
    return 1 if failures else 0


def show_page(page: Page, console: Console, max_chunk_length: int = DEFAULT_CHUNK_LENGTH) -> None:
    """Stdout gets the text alone, so that it can be redirected to a file; the facts about it go to stderr."""
    if console.format == "chunks":
        show_chunks(page, page.notes, console, max_chunk_length)
        return
    if console.prints_document:
        console.json(page.to_dict())
        return
    facts = (page.title, page.url, page.author, page.published, f"{page.word_count:,} words")
    console.note(printable_line(" | ".join(filter(None, facts))) + "\n")
    show_text(page.content, page.notes, console)
    if page.part and page.part.next_index is not None:
        of_total = f"{page.part.next_index:,} of {page.part.total_length:,} characters"
        if page.partial:
            of_total += " read so far"
        console.write(f"\n[Shown up to {of_total}; go on with --start-index {page.part.next_index}]", "yellow")


def save_picture(picture: Picture, file: str, console: Console) -> None:
    try:
        Path(file).write_bytes(picture.body)
    except OSError as error:
        raise InvalidInputError(f"cannot write {file}: {error.strerror}") from error
    if console.pretty:
        size = f"{picture.content_type}, {picture.width} x {picture.height} pixels"
        show_text(f"Saved {printable_line(file)} ({size})", picture.notes, console)
    else:
        facts = {"file": file, "content_type": picture.content_type, "width": picture.width, "height": picture.height}
        console.json({"type": "picture", **facts, "notes": list(picture.notes)})


def show_page_start(url: str, console: Console) -> None:
    """The line before each of several pages."""
    console.write(f"==> {printable_line(url)} <==", "blue")


def show_text(text: str, notes: Iterable[str], console: Console) -> None:
    """A page's text, then the notes on it. A line of the text that could pass for one of ours gets a backslash.

    The MCP server marks its own lines at random instead. Here the same pages must give the same output, for `diff`.
    """
    lines = printable(text).rstrip("\n").splitlines(keepends=True)
    console.write("".join(f"\\{line}" if _looks_like_own_line(line) else line for line in lines))
    for note in notes:
        console.write(f"\n[Note: {printable_line(note)}]", "yellow")


def _looks_like_own_line(line: str) -> bool:
    if not line.isascii():
        # Characters that show nothing, or that are other forms of ASCII, must not hide the likeness.
        line = unicodedata.normalize("NFKD", line).encode("ascii", "ignore").decode()
    return bool(_OWN_LINE.match(line))
