"""Keenable, a search API for programs, with an index of its own. It needs no key."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..errors import DaedraError, HttpError
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure, no_credit, rate_limited
from .common.fields import Record, iso_date, records, text
from .common.query_text import excluded_hosts, hosts, range_start, text_or_site
from .common.snippets import best_snippet, without_markdown

_API = "https://api.keenable.ai/v1/search"
_MAX_RESULTS = 50
# Longer than a description, so that there is a choice of passages.
_EXCERPT_LENGTH = 1000
_OVERLOADED = 529
_HOURLY_LIMIT_COOLDOWN = 900


class Keenable(Backend):
    name = "keenable"
    quota = Quota(1000, "hour")
    filters = frozenset({"safe_search", "time_range"})
    metered_with_key = True
    key_variable = "KEENABLE_API_KEY"

    def applied_filters(self, query: Query) -> frozenset[str]:
        included = hosts(query.include_domains)
        # It refuses a suffix such as `ru` in place of a host.
        has_one_host = len(included) == 1 and "." in included[0]
        return self.filters | {"domains"} if has_one_host else self.filters

    def build_request(self, query: Query, context: Context) -> Request:
        body: dict[str, Any] = {
            "query": text_or_site(query),
            "mode": "pro",
            "max_results": min(query.limit, _MAX_RESULTS),
            "snippet_max_length": _EXCERPT_LENGTH,
            # Cards are results that the service writes itself. Their addresses expire in a day.
            "disable_cards": True,
        }
        if query.safe_search != "off":
            body["moderation"] = query.safe_search
        if "domains" in self.applied_filters(query):
            body["site"] = query.include_domains[0].host
        if excluded := [host for host in excluded_hosts(query) if "." in host]:
            body["exclude_domains"] = excluded
        if query.time_range:
            body["published_after"] = f"{range_start(query.time_range, context.now):%Y-%m-%d}"
        # It refuses a keyless request that does not name the application.
        headers = {"X-Keenable-Title": "daedra"}
        if context.key:
            return Request(_API, headers=headers | {"X-API-Key": context.key}, json=body)
        return Request(f"{_API}/public", headers=headers, json=body)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer | Request:
        if not reply.ok:
            if body := _body_for_another_try(reply, query):
                return replace(reply.request, json=body)
            raise self._failure(reply, context)
        is_unfiltered = query.safe_search != "off" and "moderation" not in (reply.request.json or {})
        note = "it refused moderate safe_search, so this went without it" if is_unfiltered else ""
        return Answer([_hit(result, query) for result in records(reply.json(), "results")], note)

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        body = error_body(reply)
        message = text(body, "message") or text(body, "error") or text(body, "detail")
        if reply.status == 429:
            is_hourly = b"rate_limit_hourly" in reply.body
            return rate_limited(reply, "hourly limit", _HOURLY_LIMIT_COOLDOWN) if is_hourly else rate_limited(reply)
        if reply.status == _OVERLOADED:
            if reply.retry_after is not None:
                return rate_limited(reply, "overloaded")
            return HttpError(f"the service is overloaded (HTTP {reply.status})", reply.status, transient=True)
        if context.key and (reply.status == 401 or (reply.status == 403 and message)):
            return bad_key(reply, self.key_variable, context.key, message)
        if context.key and reply.status == 402:
            return no_credit(reply, self.key_variable, message)
        return failure(reply, message if reply.status == 400 else "")


def _body_for_another_try(reply: Reply, query: Query) -> dict[str, Any] | None:
    """The request's body without the field that the service seems to have refused, if there is one."""
    body = dict(reply.request.json or {})
    blames_moderation = reply.status in (400, 401, 402, 403, 422) and b"moderation" in reply.body.lower()
    blames_only_moderation = blames_moderation and b"site" not in reply.body
    # The service has announced that `include_domains` will replace `site`.
    if reply.status == 400 and "site" in body and not blames_only_moderation:
        body["include_domains"] = [body.pop("site")]
        return body
    # It is not confirmed that `moderation` is allowed without a key.
    if (reply.status == 400 or blames_moderation) and "moderation" in body and query.safe_search != "strict":
        del body["moderation"]
        return body
    return None


def _hit(result: Record, query: Query) -> Hit:
    excerpt = without_markdown(text(result, "snippet") or text(result, "description"))
    published = iso_date(text(result, "published_at"))
    return Hit(text(result, "title"), text(result, "url"), best_snippet(excerpt, query.text), published)
