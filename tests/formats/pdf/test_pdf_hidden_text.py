"""Only what the page shows is read, and whatever may be visible stays."""

import pytest

from tests.support.pdf import HEIGHT, IMAGE, Builder, markdown, read, stream, text

SHOWN = text("Shown", y=100)
WORDS = text("Some words")


def box(colour, left=60, top=188, width=200, height=16, paint="f"):
    return f"q {colour} {left} {HEIGHT - top - height} {width} {height} re {paint} Q\n".encode()


def within(setup, content):
    return b"q %s\n%s Q\n" % (setup.encode(), content)


def page_with(content, resources=b"", catalog=b"", entries=b"", objects=()):
    """The objects get the numbers from 1."""
    builder = Builder()
    for body in objects:
        builder.add(body)
    every = builder.resources({}, {})[:-2] + resources + b" >>"
    tree = builder.page_tree([SHOWN + content], b"/MediaBox [0 0 612 792] /Resources " + every, entries, stream)
    return read(builder.save(b"/Root " + builder.add(b"<< /Type /Catalog /Pages %s %s >>" % (tree, catalog)))).content


RESOURCES = (
    b"/ExtGState << /Clear << /ca 0 >> /Half << /ca 0.5 >> /Multiply << /BM /Multiply >> >> "
    b"/ColorSpace << /Spot [/Separation /Blue /DeviceRGB null] >>"
)
WHITE_WORDS = within("1 g", WORDS)
HIDDEN = {
    "white": WHITE_WORDS,
    "white in CMYK": within("0 0 0 0 k", WORDS),
    "white in a named space": within("/DeviceRGB cs 1 1 1 sc", WORDS),
    "white in a frame": box("", paint="S") + WHITE_WORDS,
    "white on white over a picture": IMAGE + box("1 g") + WHITE_WORDS,
    "blue on blue": box("0 0 1 rg") + within("0 0 1 rg", WORDS),
    "unpainted": within("3 Tr", WORDS),
    "transparent": within("/Clear gs", WORDS),
    "tiny": text("Some words", size=1),
    "covered": WORDS + box("0.9 g"),
    "turned and covered": text("Some words", direction="0 1 -1 0") + box("1 g", top=100, left=62, height=110, width=11),
    "clipped": within("0 0 100 100 re W n", WORDS),
    "clipped to nothing": within("0 0 300 700 re W n 400 0 100 700 re W n", WORDS),
}
VISIBLE = {
    "white on dark": box("0.2 g") + WHITE_WORDS,
    "white partly on dark": box("0.2 g", width=30) + WHITE_WORDS,
    "white on a picture": IMAGE + WHITE_WORDS,
    "white on a gradient": b"/Any sh " + WHITE_WORDS,
    "white on a pattern": box("/Pattern cs /Any scn") + WHITE_WORDS,
    "white on a thick line": within("20 w 60 595 m 200 595 l S", b"") + WHITE_WORDS,
    "white on hatching": b"".join(b"60 %d m 200 %d l S " % (y, y) for y in range(588, 604)) + WHITE_WORDS,
    "white on a curve": b"60 560 m 60 660 200 660 200 560 c f " + WHITE_WORDS,
    "white with an outline": within("1 g 2 Tr", WORDS),
    "a spot colour": within("/Spot cs 1 scn", WORDS),
    "the text of a scan": IMAGE + within("3 Tr", WORDS),
    "below its scan": WORDS + IMAGE,
    "highlighted": WORDS + box("/Multiply gs 1 1 0 rg"),
    "below a translucent box": WORDS + box("/Half gs 1 g"),
    "in a frame that is a filled path": WORDS + b"50 580 220 30 re 52 582 216 26 re f* ",
    "below a box that is clipped away": WORDS + within("0 0 9 9 re W n", box("1 g")),
    "after a clip has ended": within("0 0 9 9 re W n", b"") + WORDS,
    "a word that a clip cuts": within("0 0 108 792 re W n", WORDS),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden(name):
    assert page_with(HIDDEN[name], RESOURCES).replace("Shown", "").strip() == ""


@pytest.mark.parametrize("name", VISIBLE)
def test_visible(name):
    assert "Some words" in page_with(VISIBLE[name], RESOURCES)


def test_white_text_on_each_copy_of_a_form():
    page = b"/Band Do " + within("1 0 0 1 0 -100 cm", b"/Band Do " + WHITE_WORDS)
    assert markdown(page, forms={"Band": box("0 g")}) == "Some words"


def test_a_box_in_a_translucent_form_covers_nothing():
    form = stream(box("/Full gs 1 g"), b"/Subtype /Form /Resources << /ExtGState << /Full << /ca 1 >> >> >>")
    entries = b"/Resources << %s /XObject << /Veil 1 0 R >> >>" % RESOURCES
    assert "Some words" in page_with(WORDS + b"/Half gs /Veil Do", entries=entries, objects=[form])


def test_a_form_shows_only_what_is_within_its_box():
    form = stream(WORDS + text("Cut off", y=400), b"/Subtype /Form /BBox [0 550 612 650]")
    entries = b"/Resources << /XObject << /Figure 1 0 R >> >>"
    assert page_with(b"/Figure Do", entries=entries, objects=[form]) == "Shown\n\nSome words"


@pytest.mark.parametrize(
    "patch", [box("1 g", left=130.3, width=21), b"q 21 0 0 16 130.3 588 cm /Image Do Q "], ids=["box", "picture"]
)
def test_a_price_that_is_corrected_within_a_line(patch):
    page = text("A sack costs 6.80 at the mill.") + patch + text("7.40", x=130.9)
    assert markdown(page) == "A sack costs 7.40 at the mill."


def test_a_black_bar_leaves_a_mark():
    assert markdown(text("A sack costs 6.80 at the mill.") + box("0 g", left=130.3, width=21)) == (
        "A sack costs █ at the mill."
    )


def test_a_white_box_that_is_an_annotation():
    entries = b"/Annots [<< /Subtype /Square /IC [1 1 1] /Rect [60 588 260 604] >>]"
    assert page_with(WORDS, entries=entries) == "Shown"


def test_a_page_of_unpainted_text_alone_is_read():
    assert markdown(within("3 Tr", WORDS)) == "Some words"


@pytest.mark.parametrize(
    ("condition", "is_shown"),
    [
        (b"1 0 R", True),
        (b"2 0 R", False),
        (b"<< /Type /OCMD /OCGs [1 0 R 2 0 R] >>", True),
        (b"<< /Type /OCMD /OCGs [1 0 R 2 0 R] /P /AllOn >>", False),
        (b"<< /Type /OCMD /VE [/And 1 0 R [/Not 2 0 R]] >>", True),
        (b"<< /Type /OCMD /VE [/Not 1 0 R] >>", False),
    ],
)
@pytest.mark.parametrize("settings", [b"/OFF [2 0 R]", b"/BaseState /OFF /ON [1 0 R]"])
def test_layers(condition, is_shown, settings):
    content = page_with(
        b"/OC /Layer BDC /P BMC " + WORDS + b"EMC EMC " + text("After", y=300),
        resources=b"/Properties << /Layer %s >>" % condition,
        catalog=b"/OCProperties << /D << %s >> >>" % settings,
        objects=[b"<< /Type /OCG >>"] * 2,
    )
    assert content == ("Shown\n\nSome words\n\nAfter" if is_shown else "Shown\n\nAfter")
