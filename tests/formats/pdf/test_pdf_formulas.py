"""Formulas are put on their line, or else reported. The positions are those that TeX gives."""

import pytest

from tests.support.pdf import HEIGHT, pdf, read, text


def formula(*parts):
    """A part is its text, x, its baseline's distance below the line, and maybe its size."""
    return b"".join(text(part, x, 200 + y, size=[*size, 10][0], font="Any") for part, x, y, *size in parts)


def bar(left, right, y):
    return f"{left} {HEIGHT - 200 - y} m {right} {HEIGHT - 200 - y} l S\n".encode()


CELLS = [("1", 95, -6), ("2", 110, -6), ("3", 95, 6), ("4", 110, 6)]
FRACTION = formula(("x =", 72, 0), ("a", 90, -7), ("2", 90, 7))
JOINED = {
    "S = ∑_(i=1)^n x": formula(("S =", 72, 0), ("n", 94, -12, 7), ("∑", 93, -9), ("i=1", 90, 12, 7), ("x", 103, 0)),
    "∑_i^n ∑_j^m x": formula(
        *[("n", 73, -12, 7), ("∑", 72, -9), ("i", 73, 12, 7), ("m", 80, -12, 7), ("∑", 79, -9), ("j", 80, 12, 7)],
        ("x", 86, 0),
    ),
    "∫₀^∞ f": formula(("∫", 72, -13), ("∞", 81, -11, 7), ("0", 77, 9, 7), ("f", 87, 0)),
    "lim_(n→9) a": formula(("lim", 72, 0), ("n→9", 74, 6, 7), ("a", 89, 0)),
    "A = (1, 2; 3, 4)": formula(("A =", 72, 0), ("(", 90, -14), *CELLS, (")", 115, -14)),
    "A = [1, 2; 3, 4]": formula(
        ("A =", 72, 0), ("\uf8ee", 90, -14), ("\uf8f0", 90, 2), *CELLS, ("⎤", 115, -14), ("⎦", 115, 2)
    ),
    "r = √(x+1) here": formula(("r =", 72, 0), ("√", 90, -8), ("x+1 here", 95, 0)) + bar(95, 110, -8),
    "a ≠ b": formula(("a ⁄= b", 72, 0)),
    "((a) b)": formula(("((", 72, -11), ("a", 82, 0), (")", 87, -11), ("b", 95, 0), (")", 100, -11)),
    "(a/2)": formula(("(", 85, -11), ("a", 91, -7), ("2", 91, 7), (")", 97, -11)) + bar(91, 96, -2.5),
    "x = a/2": FRACTION + b"q 5 0 0 .4 90 594.3 cm BI /IM true /W 1 /H 1 /BPC 1 ID \0\nEI Q\n",
    "y = 1/√2": formula(("y =", 72, 0), ("1", 92.5, -7), ("√", 90, 0), ("2", 95, 8))
    + bar(90, 100, -2.5)
    + bar(95, 100, 0),
}
REPORTED = {
    "cases": formula(("f =", 72, 0), ("{", 90, -14), ("1 if x", 95, -7), ("0 else", 95, 7)),
    "a fraction without its bar": FRACTION,
    "a fraction by itself": formula(("a", 72, -7), ("+ b", 80, -7), ("c", 81, 7)) + bar(72, 95, -2.5),
}


@pytest.mark.parametrize("expected", JOINED)
def test_a_formula_is_put_on_its_line(expected):
    result = read(pdf(JOINED[expected]))
    assert (result.content, result.notes) == (expected, ())


@pytest.mark.parametrize("name", REPORTED)
def test_a_formula_that_stays_stacked_is_reported(name):
    assert "A formula on page 1" in read(pdf(REPORTED[name])).notes[0]


def test_brackets_around_wrapped_prose_are_no_matrix():
    page = formula(("See", 72, 0), ("(", 92, 0), ("the", 97, 0), ("old maps", 72, 12), (")", 112, 12))
    result = read(pdf(page))
    assert (result.content, result.notes) == ("See (the old maps)", ())
