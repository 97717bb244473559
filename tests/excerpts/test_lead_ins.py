import pytest

import daedra
from daedra.excerpts.lead_ins import lead_in_before
from daedra.excerpts.passages import best_passages
from daedra.excerpts.passages.question import Question
from daedra.excerpts.passages.quote import best_sentences
from daedra.excerpts.passages.split import split_text
from daedra.markdown.outline import Layout

PROSE = "Plain words fill this paragraph, and say nothing that anyone asks about. "


def table(caption, number):
    rows = "".join(f"| {town} | {number} |\n" for town in [*(f"Town {n}" for n in range(90)), "Eling"])
    return f"{caption}\n\n| Place | Count |\n| --- | --- |\n{rows}\n"


def find(text, wanted):
    return daedra.extract(text.encode(), content_type="text/markdown", find=wanted).content


@pytest.mark.parametrize("line", ["For example:", "Table 2: Mills", "`grind` ( *`sacks`* ) → `void`", "例如："])
@pytest.mark.parametrize("before", ["", "A sentence.\n\n"])
def test_a_short_paragraph_that_ends_no_sentence_is_a_lead_in(before, line):
    assert lead_in_before(f"{before}{line}\n\nText", len(before + line) + 2) == (len(before), len(before + line))


@pytest.mark.parametrize(
    "block", ["It ends.", "**It ends.**", "## Heading", "- item", "| a |", "<!-- page 2 -->", "two\nlines", "a " * 200]
)
def test_other_blocks_are_not(block):
    assert lead_in_before(f"{block}\n\nText", len(block) + 2) is None


def test_a_late_row_is_chosen_by_its_tables_caption_and_quoted_under_it():
    text = table("Table 1: Windmills", 7) + table("Table 2: Sluices", 3)
    found = best_passages(text, "sluices in Eling", 420)
    assert "| Eling | 3 |" in found and "| Eling | 7 |" not in found
    assert found.index("Table 2: Sluices") < found.index("| Place | Count |")


def test_find_gives_each_row_under_its_caption():
    found = find(table("Table 1: Windmills", 7) + table("Table 2: Sluices", 3), "Eling")
    assert [line for line in found.splitlines() if "Table" in line or "Eling" in line] == [
        "Table 1: Windmills",
        "| Eling | 7 |",
        "Table 2: Sluices",
        "| Eling | 3 |",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("caption", ["Sluices", "Sluices of the river."])
def test_a_caption_is_found_however_it_and_its_line_end(caption, line_end):
    assert find(f"Some text.\n\n{table(caption, 3)}".replace("\n", line_end), "Eling").startswith(caption)


def test_a_caption_below_a_table_is_not_given_to_the_next():
    text = "".join(
        f"| Boat | Fee |\n| --- | --- |\n| boat{year} | 1 |\n\nFees {year}\n\n" for year in (2020, 2021, 2022)
    )
    assert "Fees" not in find(text, "boat2021") + find(text, "boat2022")


def test_a_long_caption_never_costs_a_table_its_head():
    text = table("Fees " * 50 + "due", 3)
    chunks = daedra.chunks(daedra.extract(text.encode(), content_type="text/markdown"), 400)
    assert all("| Place | Count |" in chunk.content for chunk in chunks if "| 3 |" in chunk.content)
    assert "| Place | Count |" in best_passages(text, "Eling", 400)


def test_a_description_is_never_parted_from_its_signature():
    text = "".join(f"`step{n}` ( `integer` ) → `void`\n\n{PROSE * 3}It turns wheel{n}.\n\n" for n in range(12))
    for n in range(12):
        found = best_passages(text, f"wheel{n}", 700)
        assert found[: found.index(f"wheel{n}.")].rpartition("`step")[2].startswith(f"{n}`")
        assert not found.removesuffix("\n\n[…]").endswith("`void`")


def test_a_passage_that_is_cut_to_a_sentence_keeps_the_name_above_it():
    [passage] = split_text(Layout(f"`stop` ( ) → `void`\n\n{PROSE * 2}It halts the wheel."), 600)
    question = Question("halts")
    pieces = best_sentences(passage, question, dict.fromkeys(question.words, 1)).pieces
    assert [piece.text for piece in pieces] == ["`stop` ( ) → `void`\n\n", "It halts the wheel."]


def test_find_marks_a_cut_at_its_end():
    assert find("The otter " + "swims and " * 50 + "rests.", "otter").endswith(" […]")
    assert find("The otter rests.\n\nSo does the heron.", "otter") == "The otter rests."
