"""A question of any Stack Exchange site, with its answers."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

from ... import markdown
from ...backends.common.fields import Record, counted, date_of_timestamp, number, records, text, texts, value_at
from ...backends.stackexchange import checked_cooldown, with_key
from ...errors import DaedraError, HttpError, QueryRejectedError
from ...net.messages import Request
from ...text.urls import host_matches
from .base import Address, ApiCall, FinalError, SiteContext, SiteDocument, SiteReader, Steps
from .common.bodies import from_html, picture_notice
from .common.thread import Post, Thread, listed_facts

_DOMAINS = (
    "stackoverflow.com",
    "stackexchange.com",
    "superuser.com",
    "serverfault.com",
    "askubuntu.com",
    "mathoverflow.net",
    "stackapps.com",
)
# The last number of a share link (/q/ and /a/) is the user who shared it.
_PATH = r"/(?:questions/(?P<question>\d+)(?:/[^/]*(?:/(?P<linked>\d+))?)?|(?P<kind>[qa])/(?P<shared>\d+)(?:/\d+)?)/?"
_MAX_ANSWER_PAGES = 3


class QuestionLink(NamedTuple):
    site: str
    #: Empty if the address names only an answer.
    question: str
    answer: str


class StackExchangeReader(SiteReader):
    name = "stackexchange"
    examples = (
        "https://stackoverflow.com/questions/12/how-do-tides-work",
        "https://unix.stackexchange.com/a/34/56",
        "https://meta.superuser.com/q/12",
    )
    fragment_pattern = r"(?:answer-)?\d+"

    def match(self, address: Address) -> QuestionLink | None:
        if not any(host_matches(address.host, domain) for domain in _DOMAINS):
            return None
        found = re.fullmatch(_PATH, address.path)
        if not found:
            return None
        if found["kind"] == "a":
            return QuestionLink(address.host, "", found["shared"])
        return QuestionLink(address.host, found["question"] or found["shared"], found["linked"] or "")

    def read(self, target: QuestionLink, context: SiteContext) -> Steps[SiteDocument]:
        question_id, linked_id = target.question, target.answer or context.fragment.removeprefix("answer-")
        if not question_id:
            answer = yield from _post_record(target.site, f"answers/{target.answer}")
            question_id = str(int(answer["question_id"]))
        question = yield from _post_record(target.site, f"questions/{question_id}")
        base_url = f"https://{target.site}/"
        closed = text(question, "closed_reason")
        facts = [
            markdown.link("Stack Exchange", text(question, "link") or base_url),
            listed_facts("tags", texts(question, "tags")),
            counted(question, "answer_count", "answer"),
            markdown.escape(f"closed: {html.unescape(closed)}", part=True) if closed else "",
        ]
        thread = Thread(html.unescape(text(question, "title")), facts, [_post("Question", question, base_url, context)])

        answers: list[Record] = []
        answer_count = number(question, "answer_count")
        try:
            if answer_count != 0:
                yield from _add_answers(answers, target.site, question_id)
        except DaedraError as error:
            thread.missed(f"The answers after the first {len(answers)}" if answers else "The answers", error)
        else:
            if len(answers) < (answer_count or 0):
                thread.notes.append(f"Of {answer_count:.0f} answers, the {len(answers)} with the most votes are given.")

        def is_linked(answer: Record) -> bool:
            return str(answer.get("answer_id")) == linked_id

        if linked_id not in ("", question_id) and not any(map(is_linked, answers)):
            thread.point_to(None, f"answer {linked_id}")

        # The sort is stable, so the other answers stay in the order of their votes.
        answers.sort(key=lambda answer: not is_linked(answer))
        for position, answer in enumerate(answers, 1):
            mark = "the linked answer" if is_linked(answer) else ""
            thread.posts.append(_post(f"Answer {position}", answer, base_url, context, mark))
        licences = sorted({text(post, "content_license") for post in (question, *answers)} - {""})
        thread.notes.append(f"Comments are not included. Licence of the posts: {', '.join(licences) or 'CC BY-SA'}.")
        return thread.document(context)


def _call(site: str, path: str, **parameters: str | int) -> ApiCall:
    query = {"site": site, "filter": "withbody", **parameters}
    request = Request(f"https://api.stackexchange.com/2.3/{path}", query)
    return ApiCall("stackexchange-reader", request, check=checked_cooldown, add_key=with_key)


def _post_record(site: str, path: str) -> Steps[Record]:
    try:
        reply = yield _call(site, path)
    except QueryRejectedError as error:
        raise HttpError(f"the API of Stack Exchange does not know this site or post: {error}", 400) from None
    found = records(reply.json(), "items")
    if not found:
        raise FinalError(HttpError(f"{site} has no such post; it may have been deleted", 404))
    return found[0]


def _add_answers(answers: list[Record], site: str, question_id: str) -> Steps[None]:
    """`answers` grows page by page, so that the caller keeps them if a later page fails."""
    for page in range(1, _MAX_ANSWER_PAGES + 1):
        reply = yield _call(
            site, f"questions/{question_id}/answers", sort="votes", order="desc", pagesize=100, page=page
        )
        document = reply.json()
        answers += records(document, "items")
        if not value_at(document, "has_more"):
            return


def _post(label: str, record: Record, base_url: str, context: SiteContext, mark: str = "") -> Post:
    created = date_of_timestamp(number(record, "creation_date"))
    edited = date_of_timestamp(number(record, "last_edit_date"))
    facts = [
        counted(record, "score", "vote"),
        "accepted" if record.get("is_accepted") else "",
        f"edited {edited}" if edited and edited != created else "",
        mark,
    ]
    author = html.unescape(text(record, "owner", "display_name"))
    body = from_html(text(record, "body"), base_url, context) or picture_notice(text(record, "body"))
    return Post(label, author, created, body, facts)
