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
