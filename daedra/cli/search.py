"""daedra search"""

from __future__ import annotations

import argparse
import textwrap

from ..client import Client
from ..models.details import Details, byline
from ..models.results import SearchResponse
from ..searching.categories import CATEGORIES
from ..settings import Settings
from ..text.printable import printable, printable_line
from .console import Console

_INDENT = "    "
_COUNTED = {
    "citations": "citation",
    "editions": "edition",
    "votes": "vote",
    "answers": "answer",
    "comments": "comment",
    "stars": "star",
}
_LINKS = {"pdf_url": "PDF", "image_url": "Image", "thumbnail_url": "Thumbnail", "discussion_url": "Discussion"}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="+", metavar="QUERY")
    add("-n", "--num-results", type=int, default=10, metavar="N", help="1 to 100 (10)")
    add("-r", "--region", default="wt-wt", help="such as us-en, en-US or de (none)")
    add("-s", "--safe-search", default="moderate", metavar="LEVEL", help="off, moderate (default) or strict")
    add("-t", "--time-range", metavar="d|w|m|y", help="only the past day, week, month or year")
    add("--backend", action="append", default=[], metavar="NAME", help="ask only this backend; repeatable")
    add("--exclude", action="append", default=[], metavar="NAME", help="leave this backend out; repeatable")
    add("--page", type=int, default=1, metavar="N", help="which page of results (1)")
    add("--category", default="web", help=f"{', '.join(CATEGORIES)} (default: web)")
    add("--site", action="append", default=[], metavar="DOMAIN", help="only results from this site; repeatable")
    add("--exclude-site", action="append", default=[], metavar="DOMAIN", help="no results from this site; repeatable")
    add("--strategy", help="auto (default), chain or all")
    add("--read", type=int, default=0, metavar="N", help="add the best passages of the top N results, at most 5")
    add("--max-length", type=int, metavar="N", help="characters for all the passages of --read (12000)")
    add("--timeout", type=float, metavar="SECONDS", help="for the whole search (15, or 30 with --read)")
    parser.set_defaults(repeated_argument="query")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    with Client(settings) as client:
        response = client.search(
            " ".join(args.query),
            limit=args.num_results,
            page=args.page,
            region=args.region,
            safe_search=args.safe_search,
            time_range=args.time_range,
            category=args.category,
            include_domains=args.site,
            exclude_domains=args.exclude_site,
            backends=args.backend,
            exclude=args.exclude,
            strategy=args.strategy,
            read=args.read,
            max_length=args.max_length,
            timeout=args.timeout,
        )
    if console.pretty:
        _show(response, console)
    else:
        console.json(response.to_dict())
    return 0


def _show(response: SearchResponse, console: Console) -> None:
    if not response.results:
        console.write(f"No {'more ' if response.page > 1 else ''}results for: {response.query}")
    first_number = (response.page - 1) * response.limit + 1
    for number, result in enumerate(response.results, first_number):
        console.write(f"{number:>2}. {printable_line(result.title)}", "bold")
        console.write(_INDENT + printable_line(result.url), "blue")
        if result.description:
            console.write(textwrap.fill(result.description, 100, initial_indent=_INDENT, subsequent_indent=_INDENT))
        for line in _detail_lines(result.details, result.description):
            console.write(_INDENT + printable_line(line))
        facts = (result.source, (result.published_date or "")[:10], f"via {', '.join(result.backends)}")
        console.write(_INDENT + printable_line(" | ".join(filter(None, facts))), "dim")
        if result.content:
            console.write(textwrap.indent(printable(result.content), f"{_INDENT}> ", lambda line: True))
        for note in result.notes:
            console.write(f"{_INDENT}[Note: {printable_line(note)}]", "dim")
        if result.read_error:
            console.write(f"{_INDENT}not read: {printable_line(result.read_error)}", "yellow")
        console.write()
    if response.page > 1 and response.results and not response.has_more:
        console.note("There are no more results.")
    console.note("Backends: " + ", ".join(f"{report.name} {report.status}" for report in response.backends))
    for report in response.backends:
        if report.results and report.detail:
            console.note(f"{report.name}: {report.detail}")


def _detail_lines(details: Details, description: str) -> list[str]:
    """One line of facts, unless the description has them all, and then a line for each link."""
    facts = [
        "RETRACTED" if details.get("retracted") else "",
        "" if byline(details) == description else byline(details),
        *(str(details.get(name, "")) for name in ("creator", "publisher", "language")),
        f"{details['width']}x{details['height']}" if "width" in details and "height" in details else "",
        *(_counted(details.get(name), noun) for name, noun in _COUNTED.items()),
        "one accepted" if details.get("accepted") else "",
        details.get("license", ""),
        ", ".join(details.get("tags", ())),
    ]
    links = [f"{label}: {details.get(name)}" for name, label in _LINKS.items() if name in details]
    if all(fact in description for fact in facts):
        return links
    return [" | ".join(fact for fact in facts if fact), *links]


def _counted(count: object, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if isinstance(count, int) else ""
