import pytest

from daedra.text.fitting import byte_length, cut, fit, share


@pytest.mark.parametrize("letter", ["a", "潮"])
def test_a_reply_nearly_fills_its_limit_in_few_attempts(letter):
    amounts = []

    def build(amount):
        amounts.append(amount)
        return "header " * 50 + letter * amount

    assert 7600 < byte_length(fit(build, 1_000_000, 8000, byte_length)) <= 8000
    assert len(amounts) <= 3


def test_a_reply_that_fits_is_whole_and_one_that_cannot_keeps_one_entry():
    entries = ["tide", "mill", "pond"]
    assert fit(lambda count: "".join(entries[:count]), 3, 12, len) == "tidemillpond"
    assert fit(lambda count: "".join(entries[:count]), 3, 2, len) == "tide"


def test_what_a_short_text_leaves_goes_to_the_others():
    assert share([10, 1000, 1000], [1, 1, 2], 310) == [10, 100, 200]
    assert share([0, 5], [1, 1], 100) == [0, 5]


def test_a_cut_splits_no_character_and_is_marked():
    assert cut("潮の満ち引き", 11, "…") == "潮の…"
    assert cut("潮の", 6, "…") == "潮の"
