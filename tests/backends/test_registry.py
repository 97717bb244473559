"""What holds for every backend."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import Client, DaedraError
from daedra.backends import REGISTRY, Answer, Request
from daedra.errors import QueryRejectedError, SearchFailedError
from tests.backends.offline import BACKENDS, HITS, parsed, request_of
from tests.support.engines import DOCUMENTS, empty_reply, results_reply
from tests.support.web import ROOT, settings_for

each_backend = pytest.mark.parametrize("name", BACKENDS)


def report_on(serve, name, body, content_type="text/html", status=200, timeout=10):
    server = serve(lambda exchange: exchange.reply(body, content_type, status=status))
    try:
        with Client(settings_for(server.url, providers=[name])) as client:
            response = client.search("tide mill", backends=[name], timeout=timeout)
    except SearchFailedError as error:
        return error.backends[0], ()
    return response.backends[0], response.results


def test_the_order_is_the_fallback_chain():
    assert " ".join(BACKENDS) == (
        "searxng exa serper tavily brave-api keenable mwmbl brave marginalia bing-rss bing yahoo bing-news google-news "
        "hackernews google wikipedia stackexchange github mdn wiby ddg-instant duckduckgo parallel exa-mcp "
        "opencorporates courtlistener firecrawl semantic-scholar openalex crossref arxiv europepmc openverse commons "
        "openlibrary"
    )


def test_front_ends_of_one_index_are_known_as_such():
    shared = {backend.name: backend.index for backend in REGISTRY if backend.index}
    assert shared == {
        "serper": "google",
        "brave-api": "brave",
        "bing-rss": "bing",
        "yahoo": "bing",
        "duckduckgo": "bing",
        "exa-mcp": "exa",
    }


def test_the_manual_lists_the_registry():
    rows = re.findall(r"^\| \d+ \| (.*) \|$", (ROOT / "docs/backends.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert len(rows) == len(REGISTRY)
    for row, backend in zip(rows, REGISTRY, strict=True):
        name, categories, index, variables, pace, ttl = row.split(" | ")
        assert name == f"`{backend.name}`" + (" $" if backend.metered else "")
        assert (categories, index) == (", ".join(backend.categories), backend.index or "own")
        assert (pace, ttl) == (str(backend.pace), str(300 if backend.ttl is None else backend.ttl))
        assert re.findall("`(.*?)`", variables) == [v for v in (backend.key_variable, backend.url_variable) if v]
        assert ("optional" in variables) == bool(backend.key_variable and not backend.provider)


@each_backend
def test_a_backend_is_one_module_with_tests_of_its_own_and_imports_no_other(name):
    module = name.replace("-", "_")
    source = (ROOT / f"daedra/backends/{module}.py").read_text(encoding="utf-8")
    assert {found.partition(".")[0] for found in re.findall(r"from \.(\w\S*)", source)} <= {"base", "common"}
    assert any(f"def test_{module}_" in path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.py"))


@each_backend
def test_results_arrive_as_the_text_they_were(serve, name):
    report, results = report_on(serve, name, *results_reply(name, HITS))
    # These three services have markup in their titles.
    title = "Tide mills & ponds" if name in ("openalex", "crossref", "europepmc") else HITS[0][0]
    assert (report.status, results[0].title) == ("ok", title)
    assert HITS[0][2] in results[0].description
    assert len(results) == len(HITS)
    # The others build the address from a title or an identifier.
    if name not in ("wikipedia", "crossref", "arxiv", "europepmc", "semantic-scholar"):
        assert [result.url for result in results] == [url for _, url, _ in HITS]


@each_backend
def test_only_the_service_itself_can_say_empty(serve, name):
    # Yahoo has no known way to say it.
    assert report_on(serve, name, *empty_reply(name))[0].status == ("blocked" if name == "yahoo" else "empty")


@each_backend
@pytest.mark.parametrize("body", ["", "{}", "null", '{"results": 3}', "<html><p>No results found</p></html>", "<rss>"])
def test_an_unknown_reply_is_never_empty(name, body):
    with pytest.raises(DaedraError):
        follow_up = parsed(name, body)
        assert isinstance(follow_up, Request)
        parsed(name, body, request=follow_up)


@each_backend
@pytest.mark.parametrize(("status", "expected"), [(403, "blocked"), (429, "rate_limited"), (502, "error")])
def test_refusals_and_outages_are_told_apart(serve, name, status, expected):
    # A short timeout leaves no room for retries, which keeps the test quick. A busy machine may need a longer one.
    for timeout in (0.35, 10):
        report, _ = report_on(serve, name, "<html>Sorry</html>", status=status, timeout=timeout)
        if report.status != "timeout":
            break
    assert report.status == ("error" if (name, status) == ("searxng", 403) else expected)


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def damaged(document, draw):
    if draw(st.integers(0, 5)) == 0:
        return draw(any_json)
    if isinstance(document, dict):
        return {name: damaged(value, draw) for name, value in document.items()}
    return [damaged(entry, draw) for entry in document] if isinstance(document, list) else document


@given(st.sampled_from(sorted(DOCUMENTS)), st.sampled_from([200, 400, 403]), st.data())
def test_a_field_of_any_type_gives_an_answer_or_a_typed_error(name, status, data):
    with suppress(DaedraError):
        answer = parsed(name, json.dumps(damaged(DOCUMENTS[name](HITS), data.draw)), status)
        # A backend may answer a refusal with another request.
        if status != 200 and isinstance(answer, Request):
            return
        assert isinstance(answer, Answer)
        assert all(isinstance(hit.title + hit.url + hit.description, str) for hit in answer.hits)


@given(st.text("ab !\\\"'/?#&:<-.é語", min_size=1, max_size=20).filter(str.strip), st.sampled_from(["", " site:a.org"]))
def test_a_query_never_changes_where_a_request_goes(text, site):
    for name in BACKENDS:
        with suppress(QueryRejectedError):
            url, usual = request_of(name, text + site).url, request_of(name).url
            if name == "marginalia":
                (url, _, terms), usual = url.rpartition("/"), usual.rpartition("/")[0]
                assert terms.strip(".") and not set(terms) & set("?# ")
            assert url == usual


# Stack Exchange takes its key as a parameter.
@pytest.mark.parametrize("name", [name for name in BACKENDS if name != "stackexchange"])
def test_a_key_travels_in_a_header_only(name):
    request = request_of(name, key="secret-key")
    assert "secret-key" not in f"{request!r} {request.full_url}"
    assert ("secret-key" in str(dict(request.headers))) == bool(BACKENDS[name].key_variable)
