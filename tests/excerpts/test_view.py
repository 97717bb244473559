import pytest

from daedra.errors import InvalidInputError
from daedra.excerpts.view import View, narrow
from tests.support.extracting import markdown_page, read

PAGE = markdown_page(
    "# Zoo\n\n## River\n\nOtters eat [fish](https://example.org/fish).\n\nThey sleep.\n\n"
    "## Sea\n\nOtters eat [clams](/clams).\n\n### Shop\n\nIt opens at nine.\n"
)


@pytest.mark.parametrize(
    "arguments",
    [
        {"start_index": -1},
        {"start_index": True},
        {"max_length": 0},
        {"max_length": "9"},
        {"section": 3},
        {"query": "x" * 2001},
    ],
)
def test_a_wrong_argument_is_named(arguments):
    with pytest.raises(InvalidInputError, match=next(iter(arguments))):
        View(**arguments)


def test_blank_arguments_change_nothing():
    assert narrow(PAGE, View(section=" ", query="")) is PAGE


def test_words_and_links_are_those_of_the_content_returned():
    page = narrow(PAGE, View(section="River"))
    assert (page.word_count, page.links, page.part) == (6, ("https://example.org/fish",), None)


def test_a_query_searches_only_the_section():
    page = narrow(PAGE, View(section="Sea", query="otter"))
    assert page.content == "## Sea\n\nOtters eat [clams](/clams).\n\n[…]"
    assert page.links == ("https://example.org/clams",)
    assert len(page.notes) == 2


def test_parts_count_from_the_start_of_the_section():
    first = narrow(PAGE, View(section="Sea", max_length=40))
    second = narrow(PAGE, View(section="Sea", start_index=first.part.next_index, max_length=40))
    assert first.content + second.content == narrow(PAGE, View(section="Sea")).content
    assert (first.part.outline[1].start_index, second.part.next_index) == (first.part.next_index, None)


def test_a_query_gives_a_tenth_of_the_page_unless_told_otherwise():
    page = read("".join(f"Line {number} is about otters.\n" for number in range(2000)))
    assert 0.08 < len(narrow(page, View(query="otters")).content) / len(page.content) <= 0.1
    assert 9000 < len(narrow(page, View(query="otters", max_length=10_000)).content) <= 10_000


def test_rows_of_csv_come_with_the_names_of_their_columns():
    page = read("town,size\n" + "".join(f"town{number},{number}\n" for number in range(2000)), "text/csv")
    content = narrow(page, View(query="town1500")).content
    assert content.startswith("town,size\n\n[…]")
    assert "town1500,1500" in content


def test_a_query_that_matches_nothing_says_so():
    page = narrow(PAGE, View(query="walrus"))
    assert page.notes[0].startswith('Nothing matches "walrus"')
    assert page.content.startswith("# Zoo")
