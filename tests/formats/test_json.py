import json

import pytest

import daedra
from daedra.errors import ExtractionError, InvalidInputError
from daedra.text.json_text import on_one_line

TEXT = '{"a/b": {"m~n": [1.10, 12345678901234567890.5, "M\\u00fcller \\\\u00fc"]}, "": 0, "no": null, "none": []}'


def read(text, **options):
    return daedra.extract(text.encode(), content_type="application/json", **options)


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("/a~1b/m~0n/0", "1.10"),
        ("#/a~1b/m%7E0n/1", "12345678901234567890.5"),
        ("/a~1b/m~0n/2", '"Müller \\\\u00fc"'),
        ("/", "0"),
        ("/no", "null"),
        ("/none", "[]"),
    ],
)
def test_a_pointer_gives_the_value_as_it_is_written(pointer, value):
    assert read(TEXT, selector=pointer).content == value


def test_a_value_loses_the_indentation_of_its_depth():
    assert read(json.dumps({"a": {"b": [1]}}, indent=2), selector="/a/b").content == "[\n  1\n]"


def test_json_lines_are_an_array():
    assert read('{"n": 1}\r\n\r\n{"n": 2}\r\n', selector="/1/n").content == "2"


@pytest.mark.parametrize(
    ("pointer", "words"),
    [
        ("/b", "nothing at '/b'; the top has the keys a~1b, , no, none"),
        ("/a~1b/m~0n/3/x", "/a~1b/m~0n has the items 0 to 2"),
        ("/no/x", "/no is a single value"),
        ("main > p", "selector is a JSON Pointer such as /items/0/name, not 'main > p'; the top has the keys"),
    ],
)
def test_a_wrong_pointer_says_what_is_there(pointer, words):
    with pytest.raises(InvalidInputError, match=words):
        read(TEXT, selector=pointer)


@pytest.mark.parametrize("text", ['{"tide": 1,', "[" * 200_000 + '"tide"'])
def test_broken_json_has_no_pointers_but_can_be_searched(text):
    with pytest.raises(ExtractionError, match="needs valid JSON"):
        read(text, selector="/tide")
    assert (read(text).content, read(text, find="tide").matches) == (text, 1)


def test_large_json_is_unchanged_and_has_an_outline():
    text = json.dumps({"total": 400, "items": [{"id": number, "tags": ["a"]} for number in range(400)]})
    page = read(text)
    assert page.content == text
    assert page.notes[0].endswith(
        "the top has the keys total, items; /items has the items 0 to 399; /items/0 has the keys id, tags; "
        "/items/0/tags has the items 0 to 0."
    )
    assert read(TEXT).notes == ()


def test_a_query_sees_through_escapes_and_gives_pointers():
    piers = [{"pier": "Brücke" if number == 70 else "Steg", "berth": number} for number in range(200)]
    page = read(json.dumps({"piers": piers}), query="Brücke", max_length=500)
    assert '/piers/70: {"pier": "Brücke", "berth": 70}' in page.content.splitlines()


def test_escapes_that_hide_text_or_steer_a_terminal_stay_escapes():
    text = json.dumps({"a": "tide \x1b\x9b\u202e\ud800 \U000e0041"})
    assert all(read(text, **option).content.isascii() for option in ({"find": "tide"}, {"query": "tide"}))


def test_a_long_run_of_spaces_is_read_once():
    spaces = " " * 1_000_000
    assert on_one_line(f'[1,{spaces}"a  b", \n  2]') == f'[1,{spaces}"a  b", 2]'
