import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import daedra
from daedra.excerpts.passages import best_passages
from daedra.excerpts.view import View, narrow
from daedra.markdown.page_markers import read_page_markers
from daedra.reading.top_results import passages_by_relevance

FILLER = "Plain words fill this paragraph, and say nothing that anyone asks about. " * 7 + "\n\n"
PIECES = ["\n", "\n\n", "\r\n", "# Otter\n", "## Sub\n", "```\n", "| a |\n| --- |\n", "| otter |\n", "otter ", FILLER]


def test_passages_come_in_page_order_under_their_headings_with_gaps_marked():
    text = (
        f"# Zoo\n\n{FILLER}## Birds\n\nA heron eats fish.\n\n## Shop\n\n{FILLER}"
        f"## Mammals\n\n### River\n\nOtters eat fish.\n\n## Exit\n\n{FILLER}"
    )
    assert best_passages(text, "What do otters eat?", 1000) == (
        "# Zoo\n\n[…]\n\n## Birds\n\nA heron eats fish.\n\n[…]\n\n## Mammals\n\n### River\n\nOtters eat fish.\n\n[…]"
    )


def test_a_rare_word_outranks_a_common_one():
    text = "".join(f"## Part\n\nThe cache, the cache and the cache {number}.\n\n" for number in range(30))
    assert "evicted" in best_passages(f"{text}## Part\n\nOld entries are evicted.", "cache eviction", 80)


def test_a_heading_speaks_for_its_text():
    assert "Ten a month." in best_passages(f"## Intro\n\n{FILLER}## Pricing\n\nTen a month.", "price", 100)


def test_a_passage_keeps_the_signature_that_it_describes():
    text = f"## API\n\n`copy(a)`  \n{FILLER}`move(a)`  \n{FILLER * 4}It is atomic.\n\n`which(a)`  \n{FILLER}"
    found = best_passages(text, "atomic", 400)
    assert found.startswith("## API\n\n[…]\n\n`move(a)`\n\n[…]")
    assert found.endswith("It is atomic.\n\n[…]")


def test_rows_keep_the_head_of_their_table():
    rows = "".join(f"| town{number} | {number} |\n" for number in range(500))
    lines = best_passages(f"| Name | Size |\n| --- | --- |\n{rows}", "town250", 400).splitlines()
    assert lines[:3] == ["| Name | Size |", "| --- | --- |", "[…]"]
    assert "| town250 | 250 |" in lines


def test_a_piece_of_long_code_stays_fenced():
    code = "".join(f"    name{number} = {number}\n" for number in range(500))
    found = best_passages(f"```py\n{code}```\n\n{FILLER}", "name250", 400)
    assert found.startswith("```py\n[…]\n    name")
    assert "\n    name250 = 250\n" in found
    assert "\n[…]\n```" in found


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("東京の天気", "明日の東京は晴れです。"),
        ("ha noi", "Hà Nội is a city."),
        (":=", "Use `:=` here."),
        ("кэш", "Размер кэша."),
    ],
)
def test_other_scripts_and_operators_are_found(query, answer):
    assert answer in best_passages(f"{FILLER * 5}## More\n\n{answer}", query, 200)


@pytest.mark.parametrize("query", ["walrus", "", "example", "graph"])
def test_nothing_is_returned_if_no_word_of_the_text_matches(query):
    assert best_passages(f"{FILLER}[link](https://example.org)", query, 500) == ""


def test_a_tiny_budget_still_shows_the_match():
    assert "otter" in best_passages(f"# A long heading above it\n\n{FILLER.strip()} An otter swims.", "otter", 20)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.integers(1, 1500))
def test_the_budget_holds_and_a_match_is_never_lost(pieces, budget):
    found = best_passages("".join(pieces) + "\notter", "otter", budget)
    assert 0 < len(found) <= budget


def test_a_passage_of_a_pdf_keeps_the_marker_of_its_own_page():
    text = f"<!-- page 1 -->\n\nHerons wade.\n\n{FILLER * 2}<!-- page 2 -->\n\n{FILLER * 4}## Otters\n\nThey swim."
    excerpt = best_passages(text, "herons otters", 700, read_page_markers(text))
    assert "Herons wade." in excerpt.partition("<!-- page 2 -->")[0]
    assert "They swim." in excerpt.partition("<!-- page 2 -->")[2]


def test_a_printed_index_does_not_crowd_out_the_text():
    index = "".join(f"otter {name} … {number}\n\n" for number, name in enumerate(["dens", "food", "cubs"], 1))
    text = f"## Habits\n\nAn otter sleeps through most of the day, and hunts at dusk.\n\n## Index\n\n{index}"
    assert "hunts at dusk" in best_passages(text, "otter", 120)


OPTIONS = (
    '<h1>prune</h1><h2 id="options">Options</h2><p>See <a href="https://example.org/a">the guide</a>.{hidden}</p>'
    "<dl><dt><code>--force</code></dt><dd>Never ask.</dd>"
    "<dt>{term}</dt><dd><p>Only list them.</p><p><b>Example</b></p><p>Try it first.</p></dd></dl>"
    f"<p>Files are deleted permanently.</p><h2>More</h2><p>{FILLER * 4}</p>"
)


@pytest.mark.parametrize("options", [{}, {"section": "Options"}, {"links": False}])
@pytest.mark.parametrize("hidden", ["", "\U000e0041" * 30])
@pytest.mark.parametrize("term", ["<code>--dry-run</code>", "A term too long to be a heading. " * 12])
def test_the_paragraph_after_a_definition_list_is_not_under_its_last_term(options, hidden, term):
    body = OPTIONS.format(hidden=hidden, term=term).encode()
    page = daedra.Client(daedra.Settings()).extract(body, content_type="text/html", full=True)
    found = narrow(page, View(query="deleted permanently", **options)).content
    assert "## Options\n\n[…]\n\nFiles are deleted permanently." in found


def test_read_does_not_put_that_paragraph_under_the_term_either():
    body = OPTIONS.format(hidden="", term="<code>--dry-run</code>").encode()
    page = daedra.Client(daedra.Settings()).extract(body, content_type="text/html", full=True)
    [excerpt] = passages_by_relevance([page], "deleted permanently", 1000)
    assert "## Options\n\n[…]\n\nFiles are deleted permanently." in excerpt.content


def test_an_exact_name_outranks_its_words():
    text = "# Guide\n\n## One\n\nThe path to the os, the os and a path.\n\n## Two\n\nImport `os.path` for that.\n\n"
    assert "`os.path`" in best_passages(text, "os.path", 72)


@settings(max_examples=200)
@given(st.text("ab -_.:=+#é東京к`\\\n", max_size=12), st.text("ab -_.:=+#é東京к`\\\n\r", max_size=60))
def test_any_question_can_be_put_to_any_text(query, text):
    assert len(best_passages(text + query, query, 40)) <= 40


@pytest.mark.parametrize("links", [True, False])
def test_nor_does_a_crawl_that_is_shortened_for_a_query(serve, links):
    body = OPTIONS.format(hidden="", term="<code>--dry-run</code>").encode()
    server = serve(lambda exchange: exchange.reply(body, headers={"Content-Type": "text/html"}))
    with daedra.Client(daedra.Settings(allow_private=True)) as client:
        result = client.crawl(server.url, query="deleted permanently", max_pages=1, links=links)
    [page] = result.to_dict(max_chars=1500)["pages"]
    assert "## Options\n\n[…]\n\nFiles are deleted permanently." in page["markdown"]


def test_poor_phrasings_do_not_push_out_what_the_question_finds():
    topics = ["sluice gate", "sluice pond", "sluice race", *(f"weather {number}" for number in range(40))]
    text = "\n\n".join(f"## Part {number}\n\nOn the {topic}, at some length." for number, topic in enumerate(topics))
    page = daedra.Page("", "", text, 0, (), "", "markdown")
    phrasings = [f"weather {number}" for number in range(8)]
    content = narrow(page, View(query="sluice", phrasings=phrasings, max_length=300)).content
    assert (content.count("sluice"), "weather" in content) == (3, True)


def test_an_unrelated_phrasing_gets_only_its_best_sentences():
    filler = "The miller went about his work as on any other day of the long year. " * 3
    topics = [*(f"sluice {letter}" for letter in "abcdef"), "weather", "weather again"]
    parts = (f"## Part {number}\n\nOn the {topic}. {filler}End {number}." for number, topic in enumerate(topics))
    page = daedra.Page("", "", "\n\n".join(parts), 0, (), "", "markdown")
    content = narrow(page, View(query="sluice", phrasings=["weather"], max_length=1800)).content
    assert (content.count("sluice"), content.count("End "), "weather" in content) == (6, 6, True)
