"""Building a backend's request and parsing its reply, with no network."""

import json
from datetime import datetime, timezone

from daedra.backends import REGISTRY, Context, Reply
from daedra.searching.parsing import parse_query

BACKENDS = {backend.name: backend for backend in REGISTRY}
NOW = datetime(2026, 3, 10, 12, tzinfo=timezone.utc)
HITS = [
    ("Tide mills & <b>ponds</b>", "https://mill.example/a?x=1&y=%2F", "How List<T> tide mills work"),
    ("Tide mill über alles", "http://www.other.example/b", "Another tide mill"),
]


def request_of(name, text="tide mill", key=None, **options):
    return BACKENDS[name].build_request(parse_query(text, **options), Context("daedra/test", NOW, key))


def parsed(name, body, status=200, *, headers=None, text="tide mill", key=None, request=None, url=None, **options):
    query, context = parse_query(text, **options), Context("daedra/test", NOW, key)
    request = request or BACKENDS[name].build_request(query, context)
    raw = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    return BACKENDS[name].parse(Reply(request, url or request.url, status, headers or {}, raw), query, context)
