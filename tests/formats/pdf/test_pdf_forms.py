"""Form fields and link annotations."""

import pytest

from tests.support.pdf import HEIGHT, markdown, string, text


def annotation(entries, left, right, y=200):
    return b"<< /Rect [%d %d %d %d] %s >>" % (left, HEIGHT - y - 4, right, HEIGHT - y + 11, entries)


def field(value, left=160, right=320, y=200):
    entries = value if isinstance(value, bytes) else b"/FT /Tx /V " + string(value)
    return annotation(b"/Subtype /Widget " + entries, left, right, y)


def link(url, left, right, y=200, more=b""):
    return annotation(b"/Subtype /Link /A << /URI %s >> %s" % (string(url), more), left, right, y)


def read(content, *annotations):
    return markdown(content, page_entries=b"/Annots [%s]" % b" ".join(annotations))


def test_each_value_follows_its_label_and_an_empty_field_takes_none():
    labels = text("Boats in:") + text("Boats lost:", y=230) + text("Boats out:", y=260)
    fields = field("9", y=260), field("", y=230), field("12")
    assert read(labels, *fields) == "Boats in: 12\n\nBoats lost:\n\nBoats out: 9"


def test_labels_above_their_boxes():
    labels = text("First name", y=186, size=8) + text("Last name", 300, y=186, size=8)
    content = read(labels, field("Ada", 72, 280), field("Marsh", 300, 500))
    assert "First name: Ada" in content
    assert "Last name: Marsh" in content


def test_a_grid_of_fields_is_a_table():
    labels = text("Port") + text("In", 200) + text("Out", 300)
    fields = []
    for row, port in enumerate(["Hull", "Leith", "Cork"], 1):
        labels += text(port, y=200 + 16 * row)
        fields += [field(f"{row}0", 198, 260, 200 + 16 * row), field(f"{row}5", 298, 360, 200 + 16 * row)]
    assert read(labels, *fields).endswith("| Hull | 10 | 15 |\n| Leith | 20 | 25 |\n| Cork | 30 | 35 |")


def test_a_value_takes_the_place_of_the_line_to_write_on():
    assert read(text("I, ____________, agree.", font="Mono"), field("Ada", 90, 162)) == "I, Ada, agree."


def test_check_boxes_precede_their_labels():
    boxes = field(b"/FT /Btn /AS /Off", 72, 84), field(b"/FT /Btn /AS /Yes", 72, 84, y=230)
    assert read(text("By sea", 90) + text("By road", 90, y=230), *boxes) == "☐ By sea\n\n☒ By road"


@pytest.mark.parametrize(
    ("entries", "shown"),
    [
        (b"/FT /Ch /Opt [[(a) (Ash)] [(b) (Birch)]] /V (b)", " Birch"),
        (b"/FT /Ch /Opt [[(a) (Ash)] (Elm)] /V [(a) (Elm)]", " Ash, Elm"),
        (b"/FT /Ch /Opt [[(a) (Ash)]] /V (Typed)", " Typed"),
        (b"/Parent << /V (a) /Parent << /FT /Ch /Opt [[(a) (Ash)]] >> >>", " Ash"),
        (b"/Parent << /FT /Btn /V /Oak >> /AP << /N << /Oak 1 >> >>", " ☒"),
        (b"/Parent << /FT /Btn /V /Oak >> /AP << /N << /Elm 1 >> >>", " ☐"),
        (b"/FT /Tx /Ff 8192 /V (secret)", ""),
        (b"/FT /Btn /Ff 65536", ""),
        (b"/FT /Tx /F 2 /V (hidden)", ""),
    ],
)
def test_a_field_gives_what_it_shows(entries, shown):
    assert read(text("Wood:"), field(entries)) == "Wood:" + shown


def test_a_field_without_a_label_is_named_by_its_tooltip():
    assert read(text("Order", y=100), field(b"/FT /Tx /TU (Berth) /V (7)")) == "Order\n\nBerth: 7"


def test_links_over_some_words_of_a_line():
    links = link("https://a.example/", 109, 155), link("https://b.example/", 171, 207)
    assert read(text("See the tide tables or the map, please."), *links) == (
        "See the [tide tables](https://a.example/) or [the map](https://b.example/), please."
    )


def test_a_wrapped_link_has_only_the_words_in_its_areas():
    areas = b"/QuadPoints [108 602 132 602 108 590 132 590]"
    content = read(text("Go to port now", 78, font="Any"), link("https://a.example/", 72, 300, more=areas))
    assert content == "Go to [port](https://a.example/) now"


def test_a_link_over_a_picture_gives_its_address():
    assert "https://a.example/film" in read(text("Watch:"), link("https://a.example/film", 72, 300, y=300))
