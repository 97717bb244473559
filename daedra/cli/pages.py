"""What fetch and extract share: their reading options, and showing a page."""

from __future__ import annotations

import argparse
from typing import Any

from ..models.page import Page
from .console import Console

_OPTIONS = ("selector", "include_images", "full", "pages", "section", "query", "start_index", "max_length", "timeout")


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-s", "--selector", metavar="CSS", help="read only what this selector matches")
    add("--include-images", action="store_true", help="keep images as Markdown")
    add("--full", action="store_true", help="the whole page, not only its main text")
    add("--no-links", action="store_true", help="leave out where links lead")
    add("--pages", metavar="RANGE", help="pages of a PDF, such as 3 or 1,4-6")
    add("--section", metavar="HEADING", help="only the text under this heading")
    add("--query", metavar="WORDS", help="only the passages that best match these words")
    add("--start-index", type=int, metavar="N", help="begin at this character")
    add("--max-length", type=int, metavar="N", help="at most this many characters, cut between blocks")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole call (30)")


def add_render_flag(parser: argparse.ArgumentParser) -> None:
    help_text = "when a browser runs a page's scripts: auto (if it needs that), always or never"
    parser.add_argument("--render", default="auto", metavar="WHEN", help=help_text)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _OPTIONS} | {"links": not args.no_links}


def show_page(page: Page, console: Console) -> None:
    """Stdout gets the text alone, so that it can be redirected to a file; the facts about it go to stderr."""
    if not console.pretty:
        console.json(page.to_dict())
        return
    facts = (page.title, page.url, page.author, page.published, f"{page.word_count:,} words")
    console.note(" | ".join(filter(None, facts)) + "\n")
    console.write(page.content.rstrip("\n"))
    for note in page.notes:
        console.write(f"\n[Note: {note}]", "yellow")
    if page.part and page.part.next_index is not None:
        of_total = f"{page.part.next_index:,} of {page.part.total_length:,} characters"
        if page.partial:
            of_total += " read so far"
        console.write(f"\n[Shown up to {of_total}; go on with --start-index {page.part.next_index}]", "yellow")
