import pytest

from daedra.text.decoding import decode

TEXT = "“Café” for 3 €"


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        (TEXT.encode(), None),
        (TEXT.encode(), "no-such-charset"),
        (TEXT.encode("utf-8-sig"), "iso-8859-1"),
        (TEXT.encode("utf-16"), None),
        (TEXT.encode("cp1252"), "iso-8859-1"),
        (TEXT.encode("mac-roman"), "macintosh"),
    ],
)
def test_a_stated_encoding_is_read_as_browsers_read_it(body, charset):
    decoded = decode(body, charset)
    assert (decoded.text, decoded.guessed) == (TEXT, False)


def test_a_guess_is_marked():
    assert decode("Приливная мельница стоит в устье реки".encode("cp1251")).guessed


def test_a_long_text_may_stop_being_ascii_late():
    text = "tide mill\n" * 200_000 + "Приливная мельница стоит в устье реки.\n" * 30_000
    decoded = decode(text.encode("cp1251"))
    assert decoded.guessed and decoded.text.endswith("устье реки.\n") and len(decoded.text) == len(text)
    assert not decode(text.encode()).guessed


@pytest.mark.parametrize("rows", ["Muñoz,crème\n", "García,São Paulo\nLefèvre,£4\n", "Søren,Århus\nMüller,più\n"])
@pytest.mark.parametrize("count", [1, 40])
def test_an_undeclared_western_file_is_read_as_windows_1252(rows, count):
    text = "name,item\n" + rows * count
    assert decode(text.encode("cp1252")).text == text


@pytest.mark.parametrize(("meta", "charset"), [("<meta charset=windows-1250>", None), ("", "windows-1250")])
def test_an_encoding_that_is_never_guessed_is_still_read_when_it_is_declared(meta, charset):
    text = f"{meta}<p>Młyn pływowy stoi u ujścia rzeki, příliš žluťoučký."
    assert decode(text.encode("cp1250"), charset, is_html=True) == (text, "windows-1250", False, False)


def test_a_file_that_fits_no_likely_encoding_is_marked_as_a_guess():
    assert decode("Młyn pływowy stoi u ujścia rzeki, příliš žluťoučký.".encode("cp1250")).guessed
