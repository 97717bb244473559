"""Finding the section that a name or a URL's fragment means."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from ..errors import InvalidInputError
from ..markdown.inline_reader import plain
from ..markdown.outline import MAX_OUTLINE_HEADINGS, Layout, shortened
from ..models.page import Heading
from ..models.positions import Span
from ..text.words import fold, key_terms, terms
from .terms import definitions_of, flags_in_prose

_LEADING_HASHES = re.compile(r"(#{1,6}) +|#")
_NUMBERING = re.compile(
    r"(?:(?:§|section|chapter|part|appendix|step) ?)?(\d+(?:\.\d+)*|[a-z](?:\.\d+)+|(?:[ivx]+|[a-z])(?=[.):] ))"
    r"[.):]?(?:[ -]+|$)"
)
_NOT_A_LETTER = re.compile(r"[\s!-/:-@\[-`{-~\xa1-\xbf\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001faff]+")
# Site generators number the slugs of equal headings. The second "Usage" is `usage-1` in some and `Usage_2` in others.
_NUMBERED_SLUG = re.compile(r"(.+)([-_])(\d{1,4})")
# Docsify links to a heading as #/guide?id=usage.
_HEADING_IN_ROUTE = re.compile(r"/[^?]*\?id=(?!\d+$)([^&]+)")
# Such as "Answer 2" or "Step 10".
_NUMBERED_LABEL = re.compile(r"([^\W\d]+) #?(\d+)")
_PACKAGE_OR_SPACE = re.compile(r"\b[a-z]\w*\.(?=\w)|\s")
_PAGE_FRAGMENT = re.compile(r"page=(\d{1,6})")
_PATH_SEPARATOR = " > "
_HEADING_LEVELS = 6
_MIN_SIMILARITY = 0.85
_MAX_HEADINGS_COMPARED = 2000


class FoundSection(NamedTuple):
    #: None for a fragment that names nothing on the page.
    span: Span | None
    #: Tells the user which section was chosen.
    note: str


def find_section(layout: Layout, name: str) -> FoundSection:
    """The section whose heading fits `name` best, or the definition of that term.

    Raises InvalidInputError, listing the headings, if there is neither.
    """
    name = name.strip().strip("\"'“”")
    hashes = _LEADING_HASHES.match(name)
    bare = name[hashes.end() :] if hashes else name
    if overloads := _by_signature(layout, bare):
        return FoundSection(_span_of(layout, overloads[0]), f'Only the section "{shortened(bare)}" is shown.')
    matches = _by_name(layout.headings, bare) or _by_path(layout, bare)
    # Headings are compared without punctuation and case, so the flag `--color` must not yield to the heading "Color".
    is_flag = bare.startswith(("-", "`-")) and not any(bare.strip("`") in heading.text for heading in matches)
    if (is_flag or not matches) and (definition := _by_term(layout, bare)):
        return definition
    # An id also fits by its last part, as `json.dumps` fits `dumps`.
    ids, wanted = layout.positions.ids, bare.removesuffix("()")
    target = wanted if wanted in ids else next((each for each in ids if each.endswith(f".{wanted}")), None)
    if target and not matches:
        return FoundSection(_span_at(layout, target), f'Only the text at "{shortened(target)}" is shown.')
    matches = matches or _by_slug(layout.headings, bare) or _by_similarity(layout.headings, bare)
    if not matches:
        raise InvalidInputError(_not_found_message(layout, name))
    level = len(hashes[1] or "") if hashes else 0
    heading = next((match for match in matches if match.level == level), matches[0])
    note = f'Only the section "{shortened(heading.text)}" is shown.'
    signatures = _signatures(layout)
    choices = [signatures[match] for match in matches if match in signatures]
    if len(choices) > 1:
        note += f" {len(matches)} headings fit; choose one of: {_quoted(choices[:MAX_OUTLINE_HEADINGS])}."
    elif len(matches) > 1:
        note += f' {len(matches)} headings fit; choose another by its full text or as "Parent{_PATH_SEPARATOR}Heading".'
    return FoundSection(_span_of(layout, heading), note)


def find_fragment(layout: Layout, fragment: str) -> FoundSection | None:
    """The section that a fragment points to; None if it means the whole page, or no part of it."""
    written = fragment.removeprefix("#").partition(":~:")[0]
    name = unquote(written)
    if in_route := _HEADING_IN_ROUTE.fullmatch(name):
        matches = _by_slug(layout.headings, in_route[1])
        # The first heading stands for the whole page. In other apps the id names a record, and fits no heading.
        if not matches or matches[0].start_index == 0:
            return None
        note = f'Only the section "{shortened(matches[0].text)}" is shown; leave ?id= out for the whole page.'
        return FoundSection(_span_of(layout, matches[0]), note)
    if (number := _PAGE_FRAGMENT.fullmatch(name)) and layout.positions.pages:
        # An address that ends in .pdf is read from that page on anyway. Others are known to be PDFs only by now.
        start = next((page.marker.start for page in layout.positions.pages if page.number >= int(number[1])), 0)
        note = f"Only the text from page {number[1]} on is shown; leave the fragment out for the whole document."
        return FoundSection(Span(start, len(layout.text)), note) if start else None
    # GitHub prefixes the ids in a README, and its links leave the prefix out.
    known = next((each for each in (name, written, f"user-content-{name}") if each in layout.positions.ids), None)
    if known is not None:
        # An element at the very start, such as #top or #content, stands for the whole page.
        span = _span_at(layout, known) if layout.positions.ids[known] else None
    elif "=" in name or name.startswith(("/", "!")):
        return None  # It holds parameters or a route for a script, as #page=3 and #/usage do.
    elif matches := _by_slug(layout.headings, name.removeprefix("user-content-")):
        span = _span_of(layout, matches[0])
    elif name.lower() in ("", "top"):
        return None
    else:
        problem = f"No section was found at #{shortened(name)}, so the fragment was ignored"
        return FoundSection(None, f"{problem}; use section or query to find one.")
    if span is None or span == (0, len(layout.text)) or not layout.text[span.start : span.end].strip():
        return None
    note = f"Only the section at #{shortened(name)} is shown; leave the fragment out for the whole page."
    return FoundSection(span, note)


def _signatures(layout: Layout) -> dict[Heading, str]:
    """Overloaded methods have equal headings. Only their ids, such as `append(char[],int)`, tell them apart."""
    ids = {index: name for name, index in layout.positions.ids.items() if name.endswith(")")}
    named = ((heading, ids[heading.start_index]) for heading in layout.headings if heading.start_index in ids)
    # Javadoc's id for a constructor is `<init>(...)`.
    return {heading: heading.text + _parameters(name) for heading, name in named if "(" not in heading.text}


def _parameters(signature: str) -> str:
    """From the first bracket on, without spaces and the types' packages."""
    return _PACKAGE_OR_SPACE.sub("", "".join(signature.partition("(")[1:]))


def _by_signature(layout: Layout, name: str) -> list[Heading]:
    wanted = name.partition("(")[0].strip() + _parameters(name)
    return [heading for heading, signature in _signatures(layout).items() if signature == wanted]


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{shortened(name)}"' for name in names)


def _by_term(layout: Layout, name: str) -> FoundSection | None:
    definitions = definitions_of(layout, name)
    if not definitions and name.startswith(("-", "`-")):
        definitions = flags_in_prose(layout, name)
    if not definitions:
        return None
    note = f'Only the definition of "{shortened(definitions[0].term)}" is shown.'
    count = len({definition.span.end for definition in definitions})
    if count > 1:
        note += f" {count} definitions fit; use query to see the others."
    return FoundSection(definitions[0].span, note)


def _span_of(layout: Layout, heading: Heading) -> Span:
    return layout.sections[layout.headings.index(heading)].span


def _span_at(layout: Layout, target: str) -> Span:
    """From the target's line to the end of its definition, or else of the section that it is in."""
    index = layout.positions.ids[target]
    if definition := next((span for span in layout.positions.terms if span.start == index), None):
        return definition
    line_start = layout.lines.rfind("\n", 0, index) + 1
    fence = layout.fence_around(line_start)
    section = layout.section_at(index)
    end = section.end if section else len(layout.text)
    is_heading = section is not None and section.span.start == line_start
    if "." in target and not is_heading:
        end = _end_of_api_entry(layout, target, end)
    return Span(fence.start if fence else line_start, end)


def _end_of_api_entry(layout: Layout, target: str, section_end: int) -> int:
    """An entry such as `io.File` ends at the next entry that is not one of its members."""
    ids = layout.positions.ids
    # Entries with no blank line between them share one description.
    blank_line = layout.lines.find("\n\n", ids[target])
    if blank_line <= ids[target]:
        return section_end
    starts = [start for other, start in ids.items() if "." in other and not other.startswith(f"{target}.")]
    return min((start for start in starts if blank_line < start < section_end), default=section_end)


def _letters(text: str) -> str:
    """Only the letters and digits, in lower case. A heading and any slug of it have these in common."""
    return _NOT_A_LETTER.sub("", fold(text))


def _unnumbered(text: str) -> str:
    folded = fold(text)
    number = _NUMBERING.match(folded)
    return _letters(folded[number.end() :] if number else folded)


def _number(text: str) -> str:
    number = _NUMBERING.match(fold(text))
    return number[1] if number else ""


def _equal(headings: list[Heading], name: str, *keys: Callable[[str], str]) -> list[Heading]:
    """The headings equal to `name` under the first key that makes any equal."""
    for key in keys:
        wanted = key(name)
        matches = [heading for heading in headings if key(heading.text) == wanted] if wanted else []
        if matches:
            return matches
    return []


def _by_name(headings: list[Heading], name: str) -> list[Heading]:
    shown = plain(name)
    matches = _equal(headings, name, str) or _equal(headings, shown, str, fold)
    if matches:
        return matches
    if _unnumbered(shown):
        return _equal(headings, shown, _letters, _unnumbered)
    # The name is only a number. It is compared with its dots, because 1.2 is not 12.
    return _equal(headings, shown, _number)


def _by_slug(headings: list[Heading], slug: str) -> list[Heading]:
    if matches := _equal(headings, slug, _letters, _unnumbered):
        return matches
    if numbered := _NUMBERED_SLUG.fullmatch(slug):
        name, separator, number = numbered.groups()
        position = max(int(number) - 1, 0) if separator == "_" else int(number)
        return _equal(headings, name, _letters)[position : position + 1]
    return []


def _by_path(layout: Layout, path: str) -> list[Heading]:
    """The headings that `Parent > Heading` means."""
    steps = path.split(_PATH_SEPARATOR)
    if len(steps) < 2 or len(steps) > _HEADING_LEVELS:
        return []
    matches: list[Heading] = []
    below = layout.headings
    for step in steps:
        matches = _by_name(below, step) or _by_similarity(below, step)
        parents = set(matches)
        below = [
            section.heading
            for section in layout.sections
            if any(outer.heading in parents for outer in section.path()[:-1])
        ]
    return matches


def _by_similarity(headings: list[Heading], name: str) -> list[Heading]:
    """The headings that contain the name's words, or else its letters, or else are spelled like it. Closest first."""
    wanted, letters = set(key_terms(name)), _letters(name)
    if not letters:
        return []
    if (labelled := _by_numbered_label(headings, name)) is not None:
        return labelled
    matches = [heading for heading in headings if wanted and wanted.issubset(terms(heading.text))]
    if not matches and (len(letters) > 3 or not letters.isascii()):
        matches = [heading for heading in headings if letters in _letters(heading.text)]
    if matches:
        return sorted(matches, key=lambda heading: len(heading.text))
    # A different number is another version or step, not a typing error.
    if any(map(str.isdigit, letters)):
        return []
    spellings = {_unnumbered(heading.text): heading for heading in reversed(headings[:_MAX_HEADINGS_COMPARED])}
    return [spellings[close] for close in difflib.get_close_matches(letters, spellings, n=1, cutoff=_MIN_SIMILARITY)]


def _by_numbered_label(headings: list[Heading], name: str) -> list[Heading] | None:
    """The headings that a name such as "Answer 1" means. None unless some start with its word and a number.

    The number must follow the word, since "Answer 3, 1 vote" has both words of the name as well.
    """
    label = _NUMBERED_LABEL.fullmatch(fold(name))
    if not label:
        return None
    word, number = label.groups()
    if not any(re.match(rf"{word} #?\d", fold(heading.text)) for heading in headings):
        return None
    phrase = re.compile(rf"\b{word} #?0*{number}(?!\d)")
    at_start = [heading for heading in headings if phrase.match(fold(heading.text))]
    matches = at_start or [heading for heading in headings if phrase.search(fold(heading.text))]
    return sorted(matches, key=lambda heading: len(heading.text))


def _not_found_message(layout: Layout, name: str) -> str:
    problem = f'no section is called "{shortened(name)}"'
    if not layout.headings:
        return f"{problem}: this content has no headings; use query to find a passage"
    outline = layout.outline()
    more = f" and {len(layout.headings) - len(outline):,} more" if len(layout.headings) > len(outline) else ""
    signatures = {heading.start_index: name for heading, name in _signatures(layout).items()}
    headings = _quoted([signatures.get(heading.start_index, heading.text) for heading in outline])
    return f"{problem}; use query to find a passage, or name a heading; the headings are: {headings}{more}"
