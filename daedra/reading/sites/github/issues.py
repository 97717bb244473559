"""Issues and pull requests, with their comments and reviews."""

from __future__ import annotations

from .... import markdown
from ....backends.common.fields import Record, counted, iso_date, number, records, text
from ....errors import BlockedError, DaedraError, HttpError
from ....net.messages import Request
from ...http_errors import is_gone
from ..base import ApiCall, FinalError, SiteContext, SiteDocument, Steps
from ..common.bodies import picture_notice
from ..common.thread import Post, Thread, listed_facts
from .api import NOT_FOUND, Repository, add_pages, api_call, author_of, required
from .flavored_markdown import from_markdown

# A hunk ends at the line that a comment is about. This much of its end shows the place.
_HUNK_LINES = 6
#: The fragment of a link to one comment or review.
COMMENT_LINK = r"(?:issuecomment-|discussion_r|pullrequestreview-)\d+"
_LINKED = "the linked comment"
_VERDICTS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes requested", "DISMISSED": "dismissed"}
# Other authors have no part in the project that a reader of the thread needs to know.
_ROLES = {"OWNER": "owner", "MEMBER": "member", "COLLABORATOR": "collaborator"}


def _plain_page(repository: Repository, issue_number: str) -> Steps[SiteDocument]:
    """For a number that the API does not know. It may be a discussion's, to which the issue's page redirects."""
    try:
        reply = yield ApiCall(None, Request(f"{repository.url}/issues/{issue_number}"))
    except (BlockedError, HttpError) as error:
        if error.status in (404, 410):
            raise FinalError(HttpError(f"{NOT_FOUND} (HTTP {error.status})", error.status)) from None
        message = f"GitHub's API has no such issue, and its page, which may be a discussion, failed: {error}"
        raise FinalError(HttpError(message, transient=error.transient)) from None
    return SiteDocument(reply.body, reply.headers.get("content-type"), url=reply.url)


def read_issue(repository: Repository, issue_number: str, context: SiteContext) -> Steps[SiteDocument]:
    try:
        reply = yield api_call(f"/repos/{repository}/issues/{issue_number}")
    except HttpError as error:
        if error.status not in (404, 410):
            raise
        return (yield from _plain_page(repository, issue_number))
    issue = reply.json()
    if issue.get("pull_request"):
        pull = (yield api_call(f"/repos/{repository}/pulls/{issue_number}", not_found=NOT_FOUND)).json()
        return (yield from _pull_request_thread(pull, repository, issue_number, context))
    reason = text(issue, "state_reason").replace("_", " ")
    state = f"closed as {reason}" if text(issue, "state") == "closed" and reason else text(issue, "state")
    thread = _opened("Issue", issue, repository, [f"{state} {iso_date(text(issue, 'closed_at')) or ''}"], context)
    comments = []
    if issue.get("comments") != 0:
        comments = yield from _listed(thread, "comments", f"/repos/{repository}/issues/{issue_number}/comments")
    for position, comment in enumerate(comments, 1):
        thread.posts.append(_post(f"Comment {position}", comment, repository, context))
    _note_linked_comment(thread, context)
    return thread.document(context)


def read_pull_request(repository: Repository, pull_number: str, context: SiteContext) -> Steps[SiteDocument]:
    try:
        pull = (yield api_call(f"/repos/{repository}/pulls/{pull_number}")).json()
    except HttpError as error:
        if not is_gone(error):
            raise
        # Issues and pull requests share their numbers, and the site redirects from either address to the other.
        return (yield from read_issue(repository, pull_number, context))
    return (yield from _pull_request_thread(pull, repository, pull_number, context))


def _pull_request_thread(
    pull: Record, repository: Repository, pull_number: str, context: SiteContext
) -> Steps[SiteDocument]:
    path = f"/repos/{repository}/pulls/{pull_number}"
    thread = _opened("Pull request", pull, repository, _pull_facts(pull, repository, pull_number), context)
    comments, line_comments = [], []
    if pull.get("comments") != 0:
        comments = yield from _listed(thread, "comments", f"/repos/{repository}/issues/{pull_number}/comments")
    if pull.get("review_comments") != 0:
        line_comments = yield from _listed(thread, "comments on lines", f"{path}/comments")
    reviews = yield from _listed(thread, "reviews", f"{path}/reviews")
    # A review without words or a verdict only groups comments on lines. A pending one is its author's private draft.
    reviews = [
        review
        for review in reviews
        if text(review, "state") in _VERDICTS or (text(review, "body") and text(review, "state") != "PENDING")
    ]

    known_ids = {comment.get("id") for comment in line_comments}
    replies: dict[object, list[Record]] = {}
    for comment in line_comments:
        parent = comment.get("in_reply_to_id")
        replies.setdefault(parent if parent and parent in known_ids else None, []).append(comment)
    for entry in sorted([*comments, *reviews, *replies.pop(None, [])], key=_time_of):
        position = len(thread.posts)
        label = "Review" if "submitted_at" in entry else "Comment"
        thread.posts.append(_post(f"{label} {position}", entry, repository, context))
        for answer in replies.get(entry.get("id"), []) if "diff_hunk" in entry else []:
            thread.posts.append(_post(f"Comment {len(thread.posts)}", answer, repository, context, reply_to=position))
    _note_linked_comment(thread, context)
    return thread.document(context)


def read_pull_request_files(repository: Repository, pull_number: str, context: SiteContext) -> Steps[SiteDocument]:
    path = f"/repos/{repository}/pulls/{pull_number}"
    pull = (yield api_call(path, not_found=NOT_FOUND)).json()
    thread = Thread(required(pull, "title"), [f"The changes of {markdown.escape(str(repository))}#{pull_number}"])
    for file in (yield from _listed(thread, "changed files", f"{path}/files")):
        patch = text(file, "patch")
        body = markdown.fence(patch, "diff") if patch else "GitHub gives no diff for this file."
        thread.posts.append(Post(text(file, "filename"), "", None, body, [text(file, "status"), _line_counts(file)]))
    return thread.document(context)


def _note_linked_comment(thread: Thread, context: SiteContext) -> None:
    if context.fragment:
        label = next((post.label for post in thread.posts if _LINKED in post.facts), None)
        thread.point_to(label, f"#{context.fragment}")


def _opened(label: str, record: Record, repository: Repository, facts: list[str], context: SiteContext) -> Thread:
    labels = [text(entry, "name") for entry in records(record, "labels")] if record.get("labels") else []
    name = markdown.escape(f"{repository}#{record.get('number')}", part=True)
    opening = _post(label, record, repository, context)
    return Thread(required(record, "title"), [name, *facts, listed_facts("labels", labels)], [opening])


def _listed(thread: Thread, what: str, path: str) -> Steps[list[Record]]:
    """As much of a list as can be read. The thread notes what is missing."""
    entries: list[Record] = []
    try:
        yield from add_pages(entries, path)
    except DaedraError as error:
        thread.missed(f"The {what} after the first {len(entries)}" if entries else f"The {what}", error)
    return entries


def _pull_facts(pull: Record, repository: Repository, pull_number: str) -> list[str]:
    if pull.get("merged"):
        state = f"merged {iso_date(text(pull, 'merged_at')) or ''}"
    elif text(pull, "state") == "closed":
        state = f"closed without merging {iso_date(text(pull, 'closed_at')) or ''}"
    else:
        state = "draft" if pull.get("draft") else "open"
    branches = f"{markdown.code_span(text(pull, 'head', 'label'))} into {markdown.code_span(text(pull, 'base', 'ref'))}"
    changes = f"{counted(pull, 'changed_files', 'file')} changed, {_line_counts(pull)}"
    return [state, branches, markdown.link(changes, f"{repository.url}/pull/{pull_number}/files")]


def _line_counts(record: Record) -> str:
    return f"+{number(record, 'additions') or 0:.0f} -{number(record, 'deletions') or 0:.0f}"


def _time_of(record: Record) -> str:
    return text(record, "created_at") or text(record, "submitted_at")


def _post(label: str, record: Record, repository: Repository, context: SiteContext, reply_to: int = 0) -> Post:
    source, link_base = text(record, "body"), text(record, "html_url") or repository.url
    body = from_markdown(source, context, link_base=link_base) or picture_notice(source)
    facts = [_ROLES.get(text(record, "author_association"), ""), _VERDICTS.get(text(record, "state"), "")]
    for reaction, words in (("+1", "thumbs up"), ("-1", "thumbs down")):
        count = number(record, "reactions", reaction)
        facts.append(f"{count:.0f} {words}" if count else "")
    if context.fragment and text(record, "html_url").endswith(f"#{context.fragment}"):
        facts.append(_LINKED)
    if reply_to:
        facts.append(f"reply to {reply_to}")
    elif text(record, "diff_hunk"):
        line = number(record, "line") or number(record, "original_line")
        facts.append(f"on {text(record, 'path')}" + (f", line {line:.0f}" if line else ""))
        hunk_end = "\n".join(text(record, "diff_hunk").split("\n")[-_HUNK_LINES:])
        body = markdown.document([markdown.fence(hunk_end, "diff"), body])
    return Post(label, author_of(record), iso_date(_time_of(record)), body, facts, depth=1 if reply_to else 0)
