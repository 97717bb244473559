"""A diff shows what a reader would notice, in short lines."""

import random

import pytest

from daedra.markdown.diff import page_diff, readable_diff, reads_the_same


def changed_lines(old, new):
    return [line for line in readable_diff(old, new, "page").splitlines()[2:] if line[0] in "+-"]


def test_it_is_a_unified_diff():
    diff = readable_diff("# Tides\n\nFive hours.\n", "# Tides\n\nSix hours.\n", "page")
    assert diff == "--- page\n+++ page\n@@ -1,2 +1,2 @@\n # Tides\n-Five hours.\n+Six hours.\n"


@pytest.mark.parametrize(("sentence", "space"), [("The gate {} is tarred.", " "), ("水門{}は春に塗ります。", "")])
def test_of_a_long_paragraph_only_the_changed_sentence_is_shown(sentence, space):
    old = space.join(sentence.format(number) for number in range(100))
    assert changed_lines(old, old.replace("50", "fifty")) == [f"-{sentence.format(50)}", f"+{sentence.format('fifty')}"]


def test_tracking_parameters_and_spacing_do_not_count_outside_code():
    old, new = (
        "[Shop](https://example.org/?a=1&utm_source=x)  now\n\n\nEnd",
        "[Shop](https://example.org/?a=1) now\nEnd",
    )
    assert (readable_diff(old, new, "page"), reads_the_same(old, new)) == ("", True)
    assert not reads_the_same(old, new.replace("a=1", "a=2"))
    assert not reads_the_same("```\nif a:\n  b\n```", "```\nif a:\nb\n```")


def test_a_new_title_is_shown():
    assert "-Title: Old\n+Title: New\n" in page_diff("page", ("Old", "Text"), ("New", "Text"))


@pytest.mark.parametrize("distinct_lines", [3, 30, 100_000])
def test_applying_the_diff_gives_the_new_text(distinct_lines):
    choices = random.Random(distinct_lines)
    for length in (0, 1, 20, 20, 20, 2000):
        old = [f"line {choices.randrange(distinct_lines)}" for _ in range(length)]
        new = [line if choices.random() < 0.9 else "other" for line in old if choices.random() < 0.9] + ["end"]
        patched, position = [], 0
        for line in readable_diff("\n".join(old), "\n".join(new), "page").splitlines()[2:]:
            if line.startswith("@@"):
                start = max(int(line[4:].partition(",")[0]) - 1, 0)
                patched, position = patched + old[position:start], start
                continue
            if line[0] != "+":
                assert old[position] == line[1:]
                position += 1
            if line[0] != "-":
                patched.append(line[1:])
        assert patched + old[position:] == new
