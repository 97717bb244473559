"""`chunks` and `--format chunks`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import Client, Settings
from daedra.errors import InvalidInputError
from tests.crawling.changing_site import ChangingSite
from tests.support.web import environment, run_daedra

CLIENT = Client(Settings())


def chunks(text, max_length=1500, name="a.md"):
    return CLIENT.chunks(CLIENT.extract(text.encode(), url=f"https://example.org/{name}"), max_length)


def test_a_chunk_has_its_address_and_headings():
    first, second = chunks("# Mill\n\nIt is old.\n\nIt is wet.\n\n## The stones\n\nThey grind.")
    assert (first.content, first.title, first.page) == ("It is old.\n\nIt is wet.", "Mill", None)
    assert (second.url, second.headings) == ("https://example.org/a.md#the-stones", ("Mill", "The stones"))


def test_a_chunk_lies_on_one_page():
    found = chunks("<!-- page 1 -->\n\nOats.\n\n<!-- page 2 -->\n\nRye.")
    assert [(each.url[-7:], each.page, each.content) for each in found] == [
        ("#page=1", 1, "Oats."),
        ("#page=2", 2, "Rye."),
    ]


@pytest.mark.parametrize(
    ("name", "head", "row", "end"),
    [
        ("a.md", "| Grain | Sacks |\n| --- | --- |", "| rye | {} |", ""),
        ("a.csv", "grain,sacks", "rye,{}", ""),
        ("a.md", "```python", "grind({})", "\n```"),
    ],
)
def test_each_part_of_a_table_or_of_code_stands_alone(name, head, row, end):
    rows = [row.format(number) for number in range(100)]
    found = [each.content for each in chunks("\n".join([head, *rows]) + end, 200, name)]
    assert len(found) > 2
    assert all(each.startswith(f"{head}\n") and each.endswith(end) for each in found)
    assert [line for each in found for line in each.removeprefix(head).removesuffix(end).split("\n")[1:]] == rows


BLOCKS = ["{} " * 40, "## {}", "`{}`", "**{} {} {} {} {} {} {} {} {} {} {} {}**", "- {}\n- {}", "```\n{}\n{}\n```"]


@given(
    st.lists(st.sampled_from([*BLOCKS, "| {} | {} |\n|---|---|" + "\n| {} | {} |" * 9]), min_size=1),
    st.integers(50, 400),
)
def test_no_word_is_lost_and_no_chunk_is_too_long(blocks, max_length):
    template = "\n\n".join(blocks)
    words = [f"w{number}x" for number in range(template.count("{}"))]
    found = chunks(template.format(*words), max_length)
    assert all(0 < len(each.content) <= max_length for each in found)
    everything = "".join("".join(each.headings) + each.content for each in found)
    assert [word for word in words if word not in everything] == []


@pytest.mark.parametrize("arguments", [("text",), (None,), (CLIENT.extract(b"Rye."), 0)])
def test_wrong_arguments_are_named(arguments):
    with pytest.raises(InvalidInputError):
        CLIENT.chunks(*arguments)


def test_a_folder_gives_its_chunks_and_names_what_it_leaves_out(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("Rye.")
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4 cut off")
    assert [(each.url, each.content) for each in CLIENT.chunks(tmp_path)] == [((tmp_path / "a.txt").as_uri(), "Rye.")]
    assert "b.pdf is left out" in caplog.text


def test_the_library_and_the_commands_give_the_same_chunks(serve):
    web = ChangingSite(serve, {"/": "<html><main><h1>Mill</h1><h2 id=s>Stones</h2><p>They grind barley.</p></main>"})
    expected = [each.to_dict() for each in web.client.chunks(web.client.crawl(web.url))]
    assert expected[-1]["url"] == f"{web.url}/#s"
    for command in ("fetch", "crawl"):
        run = run_daedra(environment(web.url), command, web.url, "--allow-private", "--format", "chunks")
        assert list(map(json.loads, run.stdout.splitlines())) == expected


def test_a_heading_without_text_is_a_chunk_only_if_nothing_is_below_it():
    found = chunks("# Mill\n\n## Closed\n\n## Stones\n\nThey grind.")
    assert [each.content for each in found] == ["## Closed", "They grind."]
