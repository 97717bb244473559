"""Numbers in cells. They never wrap and are seldom headings, so they show where a table's rows and body are."""

from __future__ import annotations

import re

NUMBER = re.compile(r"[-+−–(<>≤≥~$€£]*\.?\d[\d.,]*\s?[%)*†‡kKMB]*")
# With a unit, or as a range or a date.
_QUANTITY = re.compile(r"[^\w\s]{0,3}\s?\d[\d\W]*(?:\s?[^\W\d]{1,2}\W?)?")
_YEAR = re.compile(r"\W*(?:19|20)\d\d(?:\s?[-–/]\s?\d{2}|\s?[-–/]\s?\d{4})?(?:\s?[^\W\d]{1,2})?\W*")
_COLUMN_NUMBER = re.compile(r"\(\d{1,2}\)")


def is_quantity(text: str) -> bool:
    return bool(_QUANTITY.fullmatch(text))


def is_amount(text: str) -> bool:
    """A quantity that is unlikely to be a heading, as a year or the number of a column is."""
    return is_quantity(text) and not _YEAR.fullmatch(text) and not _COLUMN_NUMBER.fullmatch(text)
