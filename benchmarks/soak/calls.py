"""The seeded mix of calls, and the judgement of each one's outcome."""

import os
import re
import time
from typing import NamedTuple

from . import web

# A call counts as late if it ends more than this long after its deadline, or after it was cancelled.
GRACE_SECONDS = 0.5
CANCELLED_SHARE = 0.05
REPEATED_SHARE = 0.2
#: The kinds of call that are drawn by chance, with their weights.
QUICK_KINDS = {
    "search": 42,
    "search and read": 5,
    "code search": 2,
    "page": 42,
    "crawl": 3,
    "forum": 5,
    "issue": 3,
    "question": 3,
    "site search": 3,
    "find": 3,
    "phrasings": 3,
    "JSON value": 2,
    "listing": 2,
    "PDF table": 1,
    "chunks": 1,
    "watch": 3,
    "Firecrawl search": 2,
    "Firecrawl scrape": 2,
    "Firecrawl map": 1,
    "SearXNG search": 2,
}
#: The kinds that only one of the callers can make.
CALLER_OF_KIND = {
    **dict.fromkeys(("chunks", "watch"), "library"),
    **dict.fromkeys(("Firecrawl search", "Firecrawl scrape", "Firecrawl map", "SearXNG search"), "http"),
}
#: These take seconds of CPU, so each caller gets a fixed number of them in a round.
SLOW_KINDS = ("render", "scan", "large page", "picture")
# The sites that are searched or watched are few, so that threads and processes meet in one store.
STORED_SITES = 25


class PlannedCall(NamedTuple):
    caller: object
    kind: str
    #: A word of this call's request. Its answer must hold this word, and not that of another call.
    token: str
    tool: str
    arguments: dict
    #: What a complete answer holds.
    expected: str
    cancel_after: float | None


class Outcome(NamedTuple):
    #: It starts with BROKEN if the call broke a promise.
    name: str
    seconds_late: float = 0


def plan_call(chance, caller, kind, number, base):
    """Some calls repeat a recent one, to exercise the cache and identical calls that overlap."""
    if chance.random() < REPEATED_SHARE:
        number = max(0, number - chance.randrange(40))
    if kind in ("site search", "watch"):
        number %= STORED_SITES
    token = f"tok{number}x"
    site = f"{base}/site/{token}/"
    tool, arguments, expected = {
        "search": ("web_search", {"query": f"tides {token}"}, token),
        "search and read": ("web_search", {"query": f"tides {token}", "read": 2}, token),
        "code search": ("web_search", {"query": f"tides {token}", "category": "code"}, token),
        "page": ("visit_page", {"url": site}, token),
        "crawl": ("crawl_site", {"root_url": site, "max_pages": 3}, token),
        "site search": ("search_site", {"root_url": site, "query": "creek"}, f"creek /site/{token}"),
        "forum": ("visit_page", {"url": f"{base}/site/{token}/t/12"}, f"Last post of {token}"),
        "issue": ("visit_page", {"url": f"http://github.com/harbour/{token}/issues/1"}, f"Last post of {token}"),
        "question": (
            "visit_page",
            {"url": f"http://stackoverflow.com/questions/{number}/{token}"},
            f"Last post of {token}",
        ),
        "render": ("visit_page", {"url": f"{site}app"}, f"Loaded {token}"),
        "scan": ("visit_page", {"url": f"{site}scan"}, web.scanned_words(token)),
        "large page": ("visit_page", {"url": f"{site}large"}, f"Table of {token}"),
        "find": ("visit_page", {"url": site, "find": "creek"}, f"creek /site/{token}"),
        "phrasings": ("visit_page", {"url": site, "query": "brook", "phrasings": ["creek"]}, f"creek /site/{token}"),
        "JSON value": ("visit_page", {"url": f"{site}data", "selector": "/text"}, f"Loaded {token}"),
        "listing": ("visit_page", {"url": f"{site}shop"}, f"Sack 7 of {token}"),
        "PDF table": ("visit_page", {"url": f"{site}table"}, f"| Rye | {token} | 3 |"),
        "picture": ("visit_page", {"url": f"{site}picture", "picture": True}, f"{web.picture_width(token)} x 40"),
        "chunks": ("chunks", {"url": site}, f"creek /site/{token}"),
        "watch": ("watch", {"url": f"{site}news"}, token),
        "Firecrawl search": ("/v2/search", {"query": f"tides {token}"}, f"Tides {token}"),
        "Firecrawl scrape": ("/v2/scrape", {"url": site}, f"creek /site/{token}"),
        "Firecrawl map": ("/v2/map", {"url": site, "limit": 3}, token),
        "SearXNG search": ("/search", {"q": f"tides {token}", "format": "json"}, f"Tides {token}"),
    }[kind]
    # Quick calls mostly end within milliseconds, so early cancellations are the likelier ones.
    is_cancelled = chance.random() < (4 * CANCELLED_SHARE if kind in SLOW_KINDS else CANCELLED_SHARE)
    cancel_after = 2 * chance.random() ** 3 if is_cancelled else None
    return PlannedCall(caller, kind, token, tool, arguments, expected, cancel_after)


def plan_round(chance, callers, numbers, base, slow_kinds):
    """`callers` has each caller by its name."""
    kinds = chance.choices(list(QUICK_KINDS), list(QUICK_KINDS.values()), k=len(numbers))
    # Each kind must be answered at least once, and a short round may draw none of a rare one.
    kinds += [kind for kind in QUICK_KINDS if kind not in kinds]
    wanted = [(callers[CALLER_OF_KIND.get(kind) or chance.choice(list(callers))], kind) for kind in kinds]
    for caller in callers.values():
        for kind in slow_kinds:
            wanted.insert(chance.randrange(len(wanted) + 1), (caller, kind))
    return [
        plan_call(chance, caller, kind, numbers[index % len(numbers)], base)
        for index, (caller, kind) in enumerate(wanted)
    ]


def load_per_core():
    return os.getloadavg()[0] / len(os.sched_getaffinity(0))


def run_call(call, deadline, slowdown):
    """`slowdown` is how much other programs stretch this one's time. It stretches the grace as much."""
    started = time.monotonic()
    try:
        answer = call.caller.call(call.tool, call.arguments, call.cancel_after)
    except Exception as error:
        return Outcome(f"BROKEN {call.kind}: no answer, or an error that is not a DaedraError: {error!r}")
    seconds_late = time.monotonic() - started - (deadline if call.cancel_after is None else call.cancel_after)
    if seconds_late > GRACE_SECONDS * slowdown:
        since = "its deadline" if call.cancel_after is None else "it was cancelled"
        return Outcome(f"BROKEN {call.kind} by {type(call.caller).__name__} ended late after {since}", seconds_late)
    return Outcome(_judge(call, answer), seconds_late)


def _judge(call, answer):
    if answer is None:
        return f"{call.kind} was cancelled"
    if set(web.TOKEN.findall(answer.text)) - {call.token}:
        return f"BROKEN {call.kind} gave another call's answer"
    if not answer.succeeded:
        if call.tool in ("web_search", "/v2/search", "/search"):
            return f"BROKEN search failed although a backend was healthy: {answer.text!r}"
        ran_out_of_time = re.search("timed out|had not finished", answer.text)
        return f"{call.kind} {'timed out' if ran_out_of_time else 'gave a typed error'}"
    if call.expected in answer.text:
        return f"{call.kind} answered"
    # These can go on after a fault, with the plain page or with fewer pages.
    admits_gap = re.search(r"reader failed|could not be read|not the whole site|\"complete\": false", answer.text)
    if call.kind in ("forum", "issue", "question", "site search") and admits_gap:
        return f"{call.kind} answered in part, and said so"
    return f"BROKEN {call.kind} lacks its text: {answer.text[:400]!r}"
