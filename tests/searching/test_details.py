"""Details of results, and hits that are one result although their addresses differ."""

import json
import pickle
from itertools import permutations

import pytest

from daedra import Client
from daedra.backends import REGISTRY, Answer, Backend, Hit, Request
from daedra.searching.duplicates import group_duplicates
from daedra.searching.merge import merge_details
from daedra.searching.relevance import Judge
from tests.backends.offline import parsed
from tests.support.engines import JSON, atom
from tests.support.simulation import Simulation, hits
from tests.support.web import backend_of, environment, run_daedra, settings_for

TITLE = "Tide mills of the Atlantic coast"
PAPER_REPLIES = {
    "openalex": {
        "results": [
            {
                "title": TITLE,
                "doi": "https://doi.org/10.5555/mill",
                "cited_by_count": 1200,
                "authorships": [{"author": {"display_name": "Ada Weir"}}],
                "best_oa_location": {"pdf_url": "https://arxiv.org/pdf/2601.00001"},
            }
        ]
    },
    "crossref": {
        "message": {
            "items": [
                {"title": [TITLE], "DOI": "10.5555/MILL", "container-title": ["Tides"], "is-referenced-by-count": 9}
            ]
        }
    },
    "europepmc": {"resultList": {"result": []}},
}
PREPRINT = "<entry><id>http://arxiv.org/abs/2601.00001v2</id><title>Tide mills</title><summary>Ponds</summary></entry>"


def paper_services(exchange):
    name = backend_of(exchange)
    exchange.reply(atom(PREPRINT, 1) if name == "arxiv" else json.dumps(PAPER_REPLIES[name]), JSON)


def paper(url, title=TITLE, author="Ada Weir", **identifiers):
    return Hit(title, f"https://{url}.example/", details={"authors": (author,), **identifiers})


def test_one_paper_from_three_services_is_one_result(serve):
    with Client(settings_for(serve(paper_services).url)) as client:
        response = client.search("tide mills", backends=["openalex", "crossref", "arxiv"], strategy="all")
    (result,) = response.results
    assert set(result.backends) == {"openalex", "crossref", "arxiv"}
    assert (result.type, result.description) == ("article", "Ponds")
    assert result.details == {
        "authors": ("Ada Weir",),
        "venue": "Tides",
        "citations": 1200,
        "doi": "10.5555/mill",
        "arxiv_id": "2601.00001",
        "pdf_url": "https://arxiv.org/pdf/2601.00001",
    }
    assert result.to_dict()["details"]["authors"] == ["Ada Weir"]
    assert pickle.loads(pickle.dumps(result)) in {result}


def test_a_key_adds_semantic_scholar_to_the_other_services_for_papers():
    script = {name: (0.1, hits(name)) for name in ("semantic-scholar", "openalex", "crossref", "arxiv", "europepmc")}
    run = Simulation(script, providers=["semantic-scholar"], registry=REGISTRY).search(category="papers")
    assert run.asked == ["semantic-scholar", "openalex", "crossref", "arxiv"]
    assert len({result.backends for result in run.response.results}) == 4


def test_the_terminal_shows_details(serve):
    env = environment(serve(paper_services).url)
    done = run_daedra(env, "--format", "pretty", "search", "--backend", "openalex", "tide mills")
    assert "    Ada Weir\n    1,200 citations\n    PDF: https://arxiv.org/pdf/2601.00001\n" in done.stdout


def test_identifiers_join_hits_in_any_order():
    found = [paper("a", "A", doi="10.1/x"), paper("b", "B", arxiv_id="1"), paper("c", "C", doi="10.1/x", arxiv_id="1")]
    for order in permutations(found):
        assert group_duplicates(order) == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (paper("a", doi="10.1/x"), paper("b", TITLE.upper() + ".", "Weir A", arxiv_id="1"), True),
        (paper("a", doi="10.1/x"), paper("b", doi="10.1/y"), False),
        (paper("a", doi="10.1/x"), paper("b", author="B. Ford", arxiv_id="1"), False),
        (paper("a", "Editorial", doi="10.1/x"), paper("b", "Editorial", arxiv_id="1"), False),
        (paper("a"), paper("b"), False),
        (paper("a", image_url="https://p.example/a%2Cb.jpg"), paper("b", image_url="https://p.example/a,b.jpg"), True),
    ],
)
def test_hits_without_a_common_identifier(first, second, same):
    assert group_duplicates([first, second]) == ([[0, 1]] if same else [[0], [1]])


def test_a_licence_never_gets_another_licences_address():
    other = {"license": "CC BY", "license_url": "https://l.example/by", "year": 2020}
    assert merge_details([{"license": "CC0"}, other]) == {"license": "CC0", "year": 2020}


def test_details_of_any_backend_are_made_safe(serve):
    class Own(Backend):
        name = "own"

        def build_request(self, query, context):
            return Request(server.url)

        def parse(self, reply, query, context):
            details = {"venue": "A\x1b\nB", "pdf_url": "file:///x", "tags": ["a", ""], "year": None, "shelf": 0}
            return Answer([Hit("Mill", "https://a.example/", details=details)])

    server = serve(lambda exchange: exchange.reply(""))
    with Client(settings_for(server.url), extra_backends=[Own()]) as client:
        (result,) = client.search("mill", backends=["own"]).results
    assert result.details == {"venue": "A B", "tags": ("a",), "shelf": 0}


@pytest.mark.parametrize(
    ("name", "body", "details", "described"),
    [
        (
            "stackexchange",
            {"items": [{"score": -2, "answer_count": 1, "tags": ["c#"]}]},
            {"votes": -2, "answers": 1, "accepted": False, "tags": ("c#",)},
            "-2 votes, 1 answer · c#",
        ),
        (
            "github",
            {"items": [{"stargazers_count": 5, "language": "C", "topics": ["tide"]}]},
            {"stars": 5, "language": "C", "tags": ("tide",)},
            "C · 5 stars · tide",
        ),
        (
            "hackernews",
            {"hits": [{"objectID": "1", "points": 3, "num_comments": 0}]},
            {"votes": 3, "comments": 0, "discussion_url": "https://news.ycombinator.com/item?id=1"},
            "3 points, 0 comments on Hacker News",
        ),
    ],
)
def test_figures_are_details_and_stay_in_the_description(name, body, details, described):
    (hit,) = parsed(name, body).hits
    assert (hit.details, hit.description) == (details, described)


def test_relevance_counts_authors_and_tells_languages_apart():
    assert Judge("weir tide")(paper("a")).on_topic
    titles = ["C++ lambdas", "C# lambdas", "C lambdas", "Lambdas in cpp"]
    on_topic = [title for title in titles if Judge("c++ lambdas")(Hit(title, "https://a.example/")).on_topic]
    assert on_topic == ["C++ lambdas", "Lambdas in cpp"]
