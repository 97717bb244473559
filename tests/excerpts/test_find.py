import json
import random

import pytest

import daedra
from daedra.errors import InvalidInputError
from tests.support.pdf import pdf
from tests.support.pdf import text as drawn


def find(text, wanted, kind="text/markdown", **options):
    return daedra.extract(text.encode(), content_type=kind, find=wanted, **options)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The TIDE Mill", "tide mill"),
        ("He said “it’s ours” twice", 'said "it\'s ours" twice'),
        ("He said «it is ours»", "said it is ours"),
        ("the tide\r\nmill", "tide mill"),
        ("> the tide\n> mill", "tide mill"),
        ("a water-\nwheel", "waterwheel"),
        ("a water\xadwheel", "waterwheel"),
        ("a waterwheel", "water-wheel"),
        ("a water-wheel", "water wheel"),
        ("a waterwheel", "water-\nwheel"),
        ("the mill—a ruin", "mill - a ruin"),
        ("from 1790–1820", "1790-1820"),
        ("the **tide** [`mill`](https://example.org/a_(b)), now", "the tide mill, now"),
        ("max\\_wal\\_size", "max_wal_size"),
        ("fish &amp; chips", "fish & chips"),
        ("the ﬁrst ﬂoor", "first floor"),
        ("Mu\u0308llerstraße", "MÜLLERSTRASSE"),
        ("10\xa0000 sacks", "10 000 sacks"),
        ("这是潮汐\n磨坊。", "潮汐磨坊"),
        ("Приливная МЕЛЬНИЦА", "приливная мельница"),
        ("the tide\n\n<!-- page 2 -->\n\nmill", "tide mill"),
        ("use `--force` or C++", "--force or c++"),
        ("```\nf(*args, **more)\n```", "f(*args, **more)"),
    ],
)
def test_words_are_found_however_they_are_set(text, wanted):
    page = find(f"First.\n\n{text}\n\nLast.", wanted)
    assert (page.matches, page.content.replace("\n\n[…]", "")) == (1, text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("the miller", "mill"),
        ("3.5 and 1,500 and 15", "5"),
        ("35 or 3 5", "3.5"),
        ("5 degrees", "-5"),
        ("C and C#", "C++"),
        ("we'll see", "well"),
        ("tide. Mill", "tide mill"),
        ("[here](https://example.org/mill)", "mill"),
        ("<!-- page 2 -->\n\nText", "page 2"),
    ],
)
def test_other_words_are_not_found(text, wanted):
    page = find(text, wanted)
    assert (page.matches, page.content, page.to_dict()["matches"]) == (0, "", 0)
    assert "does not occur in the text." in page.notes[0]


def test_the_outline_of_large_json_leaves_a_count_definite():
    page = find(json.dumps([{"name": f"mill {number}"} for number in range(500)]), "sluice", "application/json")
    assert page.notes[0].startswith("Outline") and page.notes[1] == '"sluice" does not occur in the text.'


def test_a_misquotation_points_to_query():
    text = "The mill is named after the creek."
    assert find(text, "it is named after the creek").notes[0].endswith("give it as query.")
    assert "query" not in find(text, "river").notes[0]


def test_a_longer_word_is_pointed_out():
    assert 'Not counted: 1 inside a longer word or number, such as "Millers".' in find("Two Millers.", "mill").notes[0]


def test_each_place_is_under_its_headings_and_a_long_paragraph_is_cut():
    filler = "Nothing happens here at all. " * 40
    page = find(f"# Mill\n\n## Gate\n\n{filler}Tar it, tar it. {filler}\n\n## Roof\n\nDry.\n\n## Boat\n\nTar.", "tar")
    assert page.matches == 3
    assert [line for line in page.content.splitlines() if line.startswith("#")] == ["# Mill", "## Gate", "## Boat"]
    assert "Tar it, tar it." in page.content and len(page.content) < 500


@pytest.mark.parametrize("first", [0, 1])
def test_a_table_gives_its_head_and_the_matching_rows_as_one_table(first):
    rows = [f"| {number} | {'Oslo' if number % 2 == first else 'Bergen'} |" for number in range(300)]
    head = ["| Berth | Port |", "| --- | --- |"]
    page = find("\n".join(head + rows), "oslo")
    assert (page.matches, page.content.splitlines()) == (150, head + rows[first::2])


@pytest.mark.parametrize("above", [[], ["Berths of 2024;;", ";;"], ["sep=;"], ["Place;;Size"]])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_csv_gives_its_head_and_whole_rows(above, newline):
    wanted = ['2;"Pier 2\nOslo\nNorway";1,5', "4;Oslo;2,5"]
    rows = ["Berth;Port;Depth", '1;5" pipe;3,0', wanted[0], "3;Bergen;1,0", wanted[1]]
    page = find(newline.join(above + rows), "oslo", "text/csv")
    assert (page.matches, page.content.splitlines()) == (2, "\n".join([*above, rows[0], *wanted]).splitlines())


def test_a_phrase_does_not_run_from_one_row_into_the_next():
    assert find("a,b\n1,New\nYork,2\n", "new york", "text/csv").matches == 0


def test_colour_codes_in_a_log_are_no_part_of_a_word():
    assert find("\x1b[1;31mERROR\x1b[0m disk full\nINFO ready\n", "error disk", "text/plain").matches == 1


def test_many_places_come_in_parts_that_join():
    text = "n,port\n" + "".join(f"{number},Oslo\n" for number in range(500))
    first = find(text, "oslo", "text/csv", max_length=3000)
    second = find(text, "oslo", "text/csv", start_index=first.part.next_index)
    assert (first.matches, second.matches, first.content + second.content) == (500, 500, text.strip())


def test_a_place_in_a_pdf_names_its_page():
    page = daedra.extract(pdf(drawn("Otters swim."), drawn("Voles dig."), drawn("Moles dig.")), find="dig")
    assert page.content == "<!-- page 2 -->\n\nVoles dig.\n\n<!-- page 3 -->\n\nMoles dig."
    assert page.notes[-1] == "This text is from pages 2, 3."


def test_json_is_found_through_its_escapes_with_each_pointer():
    piers = [{"pier": f"Steg {number}", "berth": number} for number in range(50)]
    piers[7]["pier"] = "Müllerstraße"
    text = json.dumps({"a/b": piers, "log": "x " * 900 + "to\nMüllerstraße " + "y " * 900}, indent=2)
    page = find(text, "müllerstraße", "application/json")
    record, long_text = page.content.splitlines()
    assert (page.matches, record) == (2, '/a~1b/7/pier in { "pier": "Müllerstraße", "berth": 7 }')
    assert long_text.startswith("/log: …") and "to\\nMüllerstraße" in long_text
    assert find(text, "müllerstraße", "application/json", selector="/a~1b").content == record


def test_any_words_of_any_text_are_found_again():
    generator = random.Random(1)
    pieces = ["tide", "Mill", "é", "潮", "3.5", "-", "a-b", "“q”", "it's", "(x)", "ß", "--y", "+", "1-2", "\n", "İ"]
    for _ in range(300):
        words = generator.choices(pieces, k=12)
        wanted = " ".join(words[4:7]).strip()
        if wanted:
            assert find("a " + " ".join(words), wanted, "text/plain").matches >= 1, words


def test_find_and_query_exclude_each_other():
    with pytest.raises(InvalidInputError, match="either query"):
        find("Tide", "tide", query="tide")
