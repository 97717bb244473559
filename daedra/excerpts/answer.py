"""`query`: the passages that answer a question, from the main text and, for words that it lacks, from the rest."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from ..markdown.inline_reader import without_addresses
from ..markdown.outline import Layout, shortened
from ..models.positions import Span
from .csv_rows import head_of
from .json_lines import RECORD_CHARS, json_root, record_lines
from .paging import end_of_part
from .passages import passages_of
from .passages.question import Question
from .passages.quote import GAP

#: As `WholePage`, but it gives the text.
WholeText = Callable[[Collection[str]], Layout | None]

OUTSIDE_MARKER = "<!-- outside the main text -->"
#: Enough for an answer.
MIN_DEFAULT_BUDGET = 1500
# While the main text has any of the question, the rest of the page gets at most this share of the answer.
_MAX_OUTSIDE_SHARE = 0.4
_MIN_OUTSIDE_CHARS = 100


class Passages(NamedTuple):
    layout: Layout
    #: They say what the text is.
    notes: list[str]


def answer(layout: Layout, question: Question, budget: int, format_name: str, whole_text: WholeText | None) -> Passages:
    """`whole_text` is None if only a section of the page is to be searched."""
    asked, total = shortened(question.text), f"{len(layout.text):,} characters"
    notes = [f'Only the passages that best match "{asked}" are shown, of {total}; {GAP} is a gap.']
    if format_name == "json" and (root := json_root(layout)):
        records = Layout("\n".join(record_lines(layout, root)), markdown=False, deadline=layout.deadline)
        # A passage is never cut inside a line, which would part a value from its pointer.
        text, positions = passages_of(records, question, budget, size=2 * RECORD_CHARS)
        notes.append("Each line starts with the JSON Pointer of its value.")
    else:
        outside = _from_outside(layout, question, budget, whole_text) if whole_text else ""
        head = head_of(layout.lines) if format_name == "csv" else None
        text, positions = passages_of(layout, question, budget - len(outside), head=head)
        if outside:
            text = text + outside if text else outside.lstrip()
            notes.append(
                f"The main text lacks some of these words. What follows {OUTSIDE_MARKER} is from the rest of the "
                "page, such as a sidebar or the footer; full gives all of it."
            )
    if not text:
        end = end_of_part(layout, 0, min(budget, MIN_DEFAULT_BUDGET))
        text, positions = layout.text[:end], layout.positions.within(Span(0, end))
        nothing = "Nothing" if whole_text else "Nothing in this section"
        notes = [f'{nothing} matches "{asked}", so the text is shown from its start, of {total}.']
    return Passages(Layout(text, positions, markdown=layout.markdown), notes)


def _from_outside(main: Layout, question: Question, budget: int, whole_text: WholeText) -> str:
    """The passages for the words that only the rest of the page has, with the line that introduces them."""
    shown = without_addresses(main.text)
    in_main = question.count(shown)
    # A phrasing's words are guesses. They lead outside only if the question's own find nothing in the main text.
    wordings = [question] if in_main else [question, *question.phrasings]
    found = set(in_main).union(*(phrasing.count(shown) for phrasing in wordings[1:]))
    missing = {term for each in wordings for term in (*each.words, *each.operators) if term not in found}
    # "Nothing matches" must be certain, so then the page is read in any case.
    whole = whole_text(missing if found else ()) if missing else None
    if whole is None:
        return ""
    opening = f"\n\n{OUTSIDE_MARKER}\n\n"
    # An answer that is too long comes in parts, which is better than saying that nothing matches.
    room = int(budget * _MAX_OUTSIDE_SHARE) if found else max(budget, _MIN_OUTSIDE_CHARS)
    passages, _ = passages_of(_without_main_text(whole, main), question, room - len(opening), needed=missing)
    return opening + passages.removeprefix(GAP).lstrip("\n") if passages else ""


def _without_main_text(whole: Layout, main: Layout) -> Layout:
    """Code stays, since a blank line does not end it."""
    main_blocks = set(main.text.split("\n\n"))
    kept, start = [], 0
    for block in whole.text.split("\n\n"):
        is_code = whole.fence_around(start) or whole.fence_around(start + len(block))
        if block not in main_blocks or is_code:
            kept.append(block)
        start += len(block) + len("\n\n")
    return Layout("\n\n".join(kept), deadline=whole.deadline)
