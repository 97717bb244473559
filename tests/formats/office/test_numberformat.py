import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.formats.office.ooxml.numberformat import format_number, format_text

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
NUMBERS = [
    ("General", "0.30000000000000004", "0.3"),
    ("General", "4E-7", "0.0000004"),
    ("General", "1.5E+300", "1.5E+300"),
    ("General", "12345678901234567890", "12345678901234567890"),
    ("General", "-0", "0"),
    ('General" kg"', "-2.5", "-2.5 kg"),
    ("@", "42.5", "42.5"),
    ("0", "2.5", "3"),
    ("0.00", "2.675", "2.68"),
    ("0.00", "-0.001", "0.00"),
    ("0.0#", "1.5", "1.5"),
    ("#.##", "0.5", ".5"),
    (".00", "12.5", "12.50"),
    ("0.0%", "0.125", "12.5%"),
    ('0"%"', "12", "12%"),
    ("#,##0", "-1234567.5", "-1,234,568"),
    ("#,##0", "0", "0"),
    ('#,##0.0,,"M"', "1234567890", "1,234.6M"),
    ('0,"k"', "12500", "13k"),
    ("00000", "42", "00042"),
    ("000-00-0000", "12345678", "012-34-5678"),
    ("[<=9999999]###-####;(###) ###-####", "2025550142", "(202) 555-0142"),
    ("[<=9999999]###-####;(###) ###-####", "5550142", "555-0142"),
    (r"[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0", "1234567", "12,34,567"),
    ('[>=1000]0.0,"k";0', "-5", "-5"),
    ('[=1]"yes";[=0]"no";General', "-2", "-2"),
    ("[$£-809]#,##0.00", "-8.5", "-£8.50"),
    (r"#,##0.00\ [$€-407]", "1234.5", "1,234.50 €"),
    ("[$CHF] 0", "3", "CHF 3"),
    ("0.00;[Red](0.00)", "-3", "(3.00)"),
    ('+0;-0;"nil"', "0", "nil"),
    ('0";"', "1", "1;"),
    (";;;", "5", ""),
    (ACCOUNTING, "-1234.5", "$(1,234.50)"),
    (ACCOUNTING, "0", "$-"),
    ("0.00E+00", "12345", "1.23E+04"),
    ("0.00E+00", "0.00099999", "1.00E-03"),
    ("0.00E+00", "0", "0.00E+00"),
    ("##0.0E+0", "12345", "12.3E+3"),
    ("# ?/?", "1.5", "1 1/2"),
    ("# ?/?", "-0.25", "-1/4"),
    ("# ?/?", "1.99", "2"),
    ("# ?/?", "0", "0"),
    ("# ??/??", "3.14159", "3 14/99"),
    ("?/8", "1.5", "12/8"),
    ("# ??/100", "0.3", "30/100"),
    ("0.00", "n/a", "n/a"),
]
DATES = [
    ("yyyy-mm-dd", "46096", "2026-03-15"),
    ("DD/MM/YY", "46096", "15/03/26"),
    ("d.m.yyyy;@", "46096", "15.3.2026"),
    ("dddd, mmmm d", "46096", "Sunday, March 15"),
    ("ddd mmm mmmmm", "46096", "Sun Mar M"),
    (r"[$-407]dddd, d\. mmmm yyyy", "46096", "Sonntag, 15. März 2026"),
    ("[$-fr-FR]d mmmm", "46096", "15 mars"),
    ("[$-x-sysdate]mmmm", "46096", "March"),
    ('[$-411]ggge"年"m"月"d"日"(aaa)', "46096", "令和8年3月15日(日)"),
    ("d/m/bbbb", "46096", "15/3/2569"),
    ("yyyy-mm-dd hh:mm:ss", "46096.99999999", "2026-03-16 00:00:00"),
    ("h:mm AM/PM", "0.5", "12:00 PM"),
    ("h:mm AM/PM", "0.01", "12:14 AM"),
    ("mm:ss.00", "0.000715625", "01:01.83"),
    ("[h]:mm:ss", "1.10434027777778", "26:30:15"),
    ("[mm]:ss", "0.0625", "90:00"),
    ("[h]:mm", "-0.0625", "-1:30"),
    ("yyyy-mm-dd", "1", "1900-01-01"),
    ("yyyy-mm-dd", "60", "1900-02-29"),
    ("yyyy-mm-dd", "61", "1900-03-01"),
    ("yyyy-mm-dd", "-3", "-3"),
    ("yyyy-mm-dd", "20260315", "20260315"),
]


@pytest.mark.parametrize(("code", "stored", "shown"), NUMBERS + DATES)
def test_a_number_is_shown_as_its_format_says(code, stored, shown):
    assert format_number(stored, code) == shown


def test_the_1904_system_starts_four_years_later():
    assert format_number("0", "yyyy-mm-dd", date1904=True) == "1904-01-01"


@pytest.mark.parametrize(("code", "shown"), [("0.00", "x"), ('"No. "@', "No. x"), (ACCOUNTING, "x"), (";;;", "")])
def test_text_follows_the_text_section(code, shown):
    assert format_text("x", code) == shown


PIECES = [*'0#?.,%/;@"\\_*[]ymdhsgeb8 ', "E+", "[h]", "[<5]", "AM/PM", "General", "[$-411]", "ss.00"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=10), st.floats())
def test_any_format_shows_any_number_briefly(codes, value):
    for code in codes:
        assert len(format_number(repr(value), code)) < 2000
