"""What `search_site` answers, from an address and from a folder."""

import json
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import Client, Settings
from daedra.crawling.options import CrawlOptions
from daedra.crawling.store.site_store import MIRROR_FOLDER, SiteStore
from daedra.crawling.stored_crawl import StoredCrawl
from daedra.errors import InvalidInputError, RefusedError
from daedra.mcp.toolbox import Toolbox
from daedra.runtime.deadline import Deadline
from tests.crawling.changing_site import ChangingSite
from tests.crawling.site import page
from tests.support.web import environment, run_daedra

FILLER = "<p>The wheel turns slowly while the pond empties, and the miller waits for the water to return.</p>"


def article(title, body):
    return f"<html><title>{title}</title><main><h1>{title}</h1>{body}</main></html>"


@pytest.fixture
def manual(serve, tmp_path):
    """`manual(path=body)` serves those pages, and has `ask`."""

    def manual(bodies):
        routes = {path: article(f"Page {path}", body + FILLER) for path, body in bodies.items()}
        web = ChangingSite(serve, {"/": page("home", *routes), **routes}, store_dir=str(tmp_path / "store"))
        web.ask = lambda query, **options: web.client.search_site(web.url, query, **options)
        web.found = lambda query: [result.url.removeprefix(web.url) for result in web.ask(query).results]
        return web

    return manual


def test_a_result_has_its_headings_and_a_fragment_that_fetch_understands(manual):
    body = (
        f"<h2 id=a>Parts</h2>{FILLER}<h3 id=stones>The stones</h3><p>They grind <a href=/x>barley</a> to meal.</p>"
        "<h2>Sluice gates</h2><p>Elm lasts longest.</p>"
    )
    web = manual({"/mill": body})
    response = web.ask("What grinds the barley?")
    best = response.results[0]
    assert (response.pages, response.complete) == (2, True)
    assert (best.url, best.headings) == (f"{web.url}/mill#stones", ("Page /mill", "Parts", "The stones"))
    assert best.content == "They grind barley to meal."
    assert web.client.fetch(web.ask("elm").results[0].url).content.startswith("## Sluice gates")


def test_a_defined_term_beats_the_pages_that_mention_it(manual):
    entry = "<dl><dt id=st><code>statement_timeout</code></dt><dd>Aborts whatever takes too long.</dd></dl>"
    web = manual({"/a": "<p>A statement has a timeout. See statement_timeout for each statement.</p>", "/b": entry})
    best = web.ask("statement_timeout").results[0]
    assert best.url.endswith("/b#st")
    assert "statement_timeout" in best.content


@pytest.mark.parametrize(
    ("query", "wanted", "decoy"),
    [
        ("--force-with-lease", "Pass <code>--force-with-lease</code> to be safe.", "Force the lease, with force."),
        ("C++", "It is written in C++ throughout.", "C is C, and C# is not C."),
        ("C#", "It is written in C# throughout.", "C is C, and C++ is not C."),
        (":=", "Write <code>:=</code> to assign.", "Write = to assign."),
        ("the ->> operator?", "Use <code>a ->> b</code> for text.", "This operator is an operator."),
        ("Ha Noi", "Chào mừng đến Hà Nội.", "Hanover"),
        ("Łódź", "A mill in Lodz.", "A lodge."),
        ("καφες", "Ο καφές είναι έτοιμος.", "Ο κήπος."),
        ("水车", "这座磨坊的水车很大。", "这座房子很大。"),
        ("车", "这座磨坊的水车很大。", "这座房子很大。"),
        ("น้ำขึ้น", "โรงสีใช้พลังน้ำขึ้นน้ำลง", "โรงเรียน"),
        ("चक्की", "यह चक्की पुरानी है।", "यह घर पुराना है।"),
    ],
)
def test_identifiers_accents_and_unspaced_scripts_are_found(manual, query, wanted, decoy):
    assert manual({"/decoy": f"<p>{decoy}</p>", "/wanted": f"<p>{wanted}</p>"}).found(query)[0] == "/wanted"


def test_a_query_is_text_and_the_answer_keeps_to_its_length(manual):
    web = manual({"/a": "<p>Near the mill, or not.</p>" + FILLER * 20})
    syntax = st.sampled_from(['"', "*", " NEAR(", " OR ", "text:", "-", "^", "{", "\0", "\ud800", "mill ", "_", " é"])

    @given(st.lists(syntax | st.text(max_size=3), max_size=6), st.integers(1, 1500))
    def check(pieces, max_length):
        for query in ("".join(pieces) + "'", "wheel " + "".join(pieces)):
            results = web.ask(query, max_length=max_length).results
            assert sum(len(result.content) for result in results) <= max_length
        assert results

    check()
    assert web.found('NOT "mill') == ["/a"]


def test_no_match_and_unknown_words_are_said(manual):
    web = manual({"/a": "<p>Barley.</p>"})
    assert (web.ask("zeppelin").results, web.ask("zeppelin").notes) == ((), ('No page matches "zeppelin".',))
    assert web.ask("barley zeppelin").notes == ("No page has these words: zeppelin.",)


def test_a_table_or_code_block_is_whole_if_it_fits_and_else_stays_valid(manual):
    rows = "".join(f"<tr><td>grain{n}</td><td>{n} sacks of the finest sort</td></tr>" for n in range(60))
    code = "\n".join(f"step{n} = turn(wheel, {n}, slowly=True)" for n in range(90))
    web = manual({"/t": f"<table><tr><th>Grain</th><th>Sacks</th></tr>{rows}</table>", "/c": f"<pre>{code}</pre>"})
    assert len(re.findall(r"grain\d", web.ask("grain40").results[0].content)) == 60
    assert code in web.ask("step50").results[0].content
    rows_only = web.ask("grain40", max_length=900).results[0].content
    assert rows_only.startswith("| Grain | Sacks |")
    assert "grain40" in rows_only
    lines_only = web.ask("step50", max_length=900).results[0].content
    assert (lines_only.count("```"), "step50" in lines_only) == (2, True)


def test_contents_release_notes_and_older_versions_do_not_crowd_out_the_page(manual):
    text = "<p>To dress a millstone, cut its furrows again with a bill, working from the eye outwards.</p>"
    links = "".join(f"<li><a href=/v3/stones#{n}>Dress a millstone, part {n}</a></li>" for n in range(9))
    web = manual(
        {
            "/overview": f"<ul>{links}</ul>",
            "/changelog": "<p>Fixed how to dress a millstone.</p>",
            **{f"/v{number}/stones": text for number in (1, 3, 2)},
        }
    )
    found = web.found("dress a millstone")
    assert found[0] == "/v3/stones"
    assert not {"/v1/stones", "/v2/stones"} & set(found)
    assert web.found("dress a millstone in v1")[0] == "/v1/stones"


@pytest.mark.parametrize(
    "arguments", [{"query": " "}, {"query": 3}, {"max_length": 0}, {"root": None}, {"root": "./missing"}]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InvalidInputError):
        Client(Settings()).search_site(**{"root": "http://127.0.0.1/", "query": "mill"} | arguments)


@pytest.fixture
def mirror(manual, tmp_path):
    """A folder with stored pages, but no index yet."""
    web = manual({"/a": "<p>Barley is ground.</p>"})
    with SiteStore(tmp_path / "mirror" / MIRROR_FOLDER) as store, store.writing():
        list(StoredCrawl(web.client._reader, CrawlOptions(web.url), Deadline(30), store).changes())
    web.forget_requests()
    yield tmp_path / "mirror"
    assert web.server.requests == []


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_read_only_mirror_is_searched_and_left_as_it_is(mirror, monkeypatch, is_indexed):
    client = Client(Settings())
    if is_indexed:
        client.search_site(mirror, "barley")
    before = {path: path.read_bytes() for path in (mirror / MIRROR_FOLDER).iterdir()}
    # Permissions do not stop the superuser, whom tests may run as.
    monkeypatch.setattr(os, "access", lambda path, mode: mode == os.R_OK)
    response = client.search_site(str(mirror), "barley")
    assert (response.complete, response.results[0].content[:17]) == (True, "Barley is ground.")
    assert {path: path.read_bytes() for path in (mirror / MIRROR_FOLDER).iterdir()} == before


def test_a_mirror_names_the_documents_that_it_does_not_search(mirror):
    (mirror / "lease.txt").write_text("Barley is the rent.")
    assert any(note.endswith("not: lease.txt") for note in Client(Settings()).search_site(mirror, "barley").notes)


def test_the_host_lists_apply_to_a_mirror(mirror):
    with pytest.raises(RefusedError, match="deny list"):
        Client(Settings(deny_hosts=["127.0.0.1"])).search_site(mirror, "barley")


def test_a_folder_with_only_markdown_files_is_searched_without_the_users_own(tmp_path):
    (tmp_path / "a.md").write_text('---\nurl: "https://example.org/a"\ntitle: "A"\n---\n\nBarley is ground.\n')
    (tmp_path / "mine.md").write_text("Buy barley.")
    (result,) = Client(Settings()).search_site(tmp_path, "barley").results
    assert (result.url, result.content) == ("https://example.org/a", "Barley is ground.")
    assert sorted(os.listdir(tmp_path)) == ["a.md", "mine.md"]


def test_the_tool_answers_in_text_and_opens_no_folder(manual, mirror):
    web = manual({"/a": "<h2 id=b>Meal</h2><p>Barley is ground.</p>"})
    toolbox = Toolbox(Settings(allow_private=True, allow_hosts=["127.0.0.1"], store_dir=web.client.settings.store_dir))
    reply = toolbox.call("search_site", {"root_url": web.url, "query": "barley"}, None, None)
    assert reply.text.startswith("Pages searched: 2 (the whole site)\n")
    assert f" ====\nPage /a > Meal\n{web.url}/a#b\n\nBarley" in reply.text
    assert toolbox.call("search_site", {"root_url": str(mirror), "query": "barley"}, None, None).failed


def test_the_commands_ask_list_and_remove(manual):
    web = manual({"/a": "<p>Barley is ground.</p>"})

    def run(*args):
        return json.loads(run_daedra(environment(web.url), "--allow-private", "-f", "json", *args).stdout)

    answer = run("search-site", web.url, "ground", "barley", "--max-length", "500")
    assert (answer["type"], answer["data"][0]["url"], answer["metadata"]["pages"]) == (
        "site_results",
        f"{web.url}/a",
        2,
    )
    assert [(site["root"], site["pages"]) for site in run("store")["data"]] == [(f"{web.url}/", 2)]
    assert run("store", "--remove", web.url)["data"] == []
    assert run("store", "--remove", web.url)["kind"] == "invalid_input"


def test_what_looks_like_a_link_in_code_stays(manual):
    web = manual({"/a": "<p>See <a href=/b>the sieve</a>.</p><pre>sieves[0](barley)</pre>"})
    assert web.ask("barley").results[0].content.startswith("See the sieve.\n\n```\nsieves[0](barley)\n```")


def test_lesser_passages_are_cut_to_their_best_sentences(manual):
    def passage(number):
        before = " ".join(f"Day{number}x{day} was calm and nothing happened at all." for day in range(7))
        return f"<h2>Log {number}</h2><p>{before} Barley came in sack{number}.</p>"

    results = manual({"/log": "".join(map(passage, range(12)))}).ask("barley", max_length=2000).results
    assert results[0].content.startswith("Day0x0 was calm")
    assert re.fullmatch(r"Barley came in sack\d+\.", results[-1].content)


def test_text_after_a_definition_is_not_quoted_under_its_term(manual):
    inner = "<p>One of:</p><dl><dt>fine</dt><dd>Makes flour.</dd></dl>"
    body = (
        f"<h2>Options</h2><p>See <a href=/x>the list</a>.</p><dl><dt>--grind</dt><dd>{inner}<p>It wears the stones.</p>"
        "</dd></dl><p>Any option may be abbreviated.</p>"
    )
    web = manual({"/mill": body})
    assert web.ask("wears").results[0].content == "**--grind**\n\n[…]\n\nIt wears the stones."
    assert web.ask("abbreviated").results[0].content.startswith("Any option")


def test_a_bare_heading_is_no_result_beside_text_of_its_page(manual):
    web = manual({"/mill": "<h2>Sluices</h2><h3>Timber</h3><p>Sluices are of elm, and sluices rot.</p>"})
    contents = [result.content for result in web.ask("sluices elm").results]
    assert len(contents) == 1
    assert "of elm" in contents[0]


def test_spellings_of_a_root_share_one_store(serve, tmp_path):
    routes = {"/docs/": page("home", "/docs/a"), "/docs/a": article("Stones", f"<p>They grind barley.</p>{FILLER}")}
    web = ChangingSite(serve, routes, store_dir=str(tmp_path))
    web.client.search_site(f"{web.url}/docs/", "barley")
    web.forget_requests()
    for spelling in ("/docs", "/docs/index.html"):
        response = web.client.search_site(web.url + spelling, "barley")
        assert (response.results[0].url, response.complete) == (f"{web.url}/docs/a", True)
    assert len(list(tmp_path.iterdir())) == 1


def test_a_mistyped_folder_is_not_looked_up_as_a_host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInputError, match="mill-dosc"):
        Client(Settings(store_dir=str(tmp_path), allow_hosts=("127.0.0.1",))).search_site("mill-dosc", "barley")


def test_a_doubt_about_the_best_page_reaches_the_answer(manual):
    web = manual(
        {"/mill": "<p>They grind barley.</p><table aria-rowcount=90><tr><td>Rye<td>4<tr><td>Oats<td>5</table>"}
    )
    assert web.ask("barley").notes[0].startswith("On the first result's page: A table has 90 rows")


def test_a_phrasing_finds_what_the_question_alone_does_not(manual):
    web = manual({"/a": "<p>Abort signals are rare.</p>", "/b": "<p>Exit from the interpreter.</p>"})
    assert web.found("abort a script") == ["/a"]
    results = web.ask("abort a script", phrasings=["exit the interpreter", " "]).results
    assert [result.url.removeprefix(web.url) for result in results] == ["/a", "/b"]
    with pytest.raises(InvalidInputError, match="at most 8 texts"):
        web.ask("abort", phrasings=list("abcdefghi"))


def test_what_all_wordings_find_is_shown_before_a_near_miss_of_the_question(manual):
    web = manual({"/a": "<p>Abort signals stop a script.</p>", "/b": "<p>To quit a script, exit the interpreter.</p>"})
    assert web.found("abort a script") == ["/a", "/b"]
    results = web.ask("abort a script", phrasings=["exit the interpreter", "quit"]).results
    assert [result.url.removeprefix(web.url) for result in results] == ["/b", "/a"]


def test_the_words_around_a_link_lead_to_its_target(manual):
    entry = "<h2 id=other>Other</h2><p>Nothing.</p><h2 id=rev>rev</h2><p>Gives the items from last to first.</p>"
    web = manual({"/faq": "<p>To flip a list upside down, use <a href=/api#rev>rev</a>.</p>", "/api": entry})
    assert web.found("flip a list upside down") == ["/faq", "/api#rev"]


def test_a_word_that_no_page_has_brings_in_the_nearest(manual):
    web = manual({"/a": "<p>All permutations are tried.</p>"})
    response = web.ask("permutatoins zeppelin")
    assert "permutations" in response.results[0].content
    assert response.notes[-1].endswith('searched for too: "permutations" for "permutatoins".')


@pytest.mark.parametrize(("query", "text"), [("мельницу", "Это старые мельницы."), ("ανθρώπων", "Ο άνθρωπος.")])
def test_cyrillic_and_greek_words_match_in_their_other_forms(manual, query, text):
    web = manual({"/a": f"<p>{text}</p>"})
    response = web.ask(query)
    assert (text in response.results[0].content, response.notes) == (True, ())
    assert web.client.fetch(f"{web.url}/a", query=query).notes[0].startswith("Only the passages")


def test_a_link_whose_label_has_brackets_loses_its_address(manual):
    web = manual({"/a": "<p>Call <a href=/b#round><code>round(x[, n])</code></a> on a float.</p>"})
    assert web.ask("round").results[0].content.startswith("Call `round(x[, n])` on a float.")
