"""What TeX and browsers set in ways of their own: signatures, commented code, and characters drawn as shapes."""

from tests.formats.pdf.test_pdf_tables import PROSE, rule
from tests.support.pdf import HEIGHT, lines, markdown, text


def test_a_signature_is_whole_and_its_category_follows_it():
    def definition(name, y):
        first = text(f"int {name}", 72, y, font="Mono") + text("(int pond,", 130, y) + text("[Function]", 480, y)
        return first + text("int days)", 130, y + 12) + text("Returns the tonnes.", 100, y + 24)

    assert markdown(definition("rake", 200) + definition("fill", 245)).split("\n\n") == [
        "`int rake` (int pond, int days) [Function]",
        "Returns the tonnes.",
        "`int fill` (int pond, int days) [Function]",
        "Returns the tonnes.",
    ]


def test_comments_in_another_font_are_part_of_the_code():
    page = b"".join(
        text(code, 72, y, font="Mono") + text("#", 132, y, font="Mono") + text(comment, 144, y)
        for code, comment, y in [("fill(a)", "Let in", 200), ("dry(a)", "Wait", 212), ("rake(a)", "Gather", 224)]
    )
    assert markdown(page) == "```\nfill(a)   # Let in\ndry(a)    # Wait\nrake(a)   # Gather\n```"


def test_underscores_that_are_drawn_as_rules():
    words = text("read", 72, font="Any") + text("all", 96, font="Any") + text("rows now", 115, font="Any")
    assert markdown(words + rule(92.6, 200, 95.6, 200) + rule(111.6, 200, 114.6, 200)) == "read_all_rows now"


def test_a_short_underline_is_no_underscore():
    assert markdown(text("a fine day", 72, font="Any") + rule(72, 200.5, 76, 200.5)) == "a fine day"


def test_bullets_that_are_drawn_as_shapes():
    def item(value, x, y):
        return f"{x - 11} {HEIGHT - y + 1.5} 3.5 3.5 re f\n".encode() + text(value, x, y)

    assert markdown(item("Ponds", 100, 200) + item("North", 130, 212) + item("Walls", 100, 224)) == (
        "- Ponds\n  - North\n- Walls"
    )


def test_a_watermark_is_no_heading():
    content = markdown(lines(PROSE) + text("DRAFT", 200, 500, size=60, direction="0.7 0.7 -0.7 0.7"))
    assert content.endswith("\n\nDRAFT")


def test_a_heading_of_four_short_lines():
    heading = lines(
        ["A rather long heading", "that wraps onto three", "and even onto a fourth", "line"],
        y=100,
        size=16,
        font="Bold",
    )
    assert markdown(heading + lines(PROSE)).startswith("# A rather long heading that wraps onto three and even")


def test_vertical_prose_beside_more_horizontal_text():
    column = b"".join(
        text(letter, 500, 400 + 10 * index, font="Any") for index, letter in enumerate("吾輩は猫である。")
    )
    assert "吾輩は猫である。" in markdown(lines(PROSE) + column)


def test_a_drop_cap_that_is_drawn_apart_from_its_line():
    beside = lines([PROSE[0][1:], PROSE[1]], 91, 200)
    content = markdown(text("T", 72, 212, size=30) + text("Salt", 72, 150) + beside + lines(PROSE[2:], 72, 224))
    assert "The salt works stand on a flat shelf of clay behind" in content
