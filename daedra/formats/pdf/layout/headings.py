"""Which paragraphs are headings, and of what level: by the outline where it names them, and else by their font."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import groupby, pairwise
from statistics import mode
from typing import NamedTuple

from ....models.source import Bookmark
from ....text.words import fold
from ..blocks import CAPTION, DOT_LEADER, PageBlocks, PdfBlock, PdfParagraph, ends_sentence
from ..text.lines import HEADING_SIZE_RATIO
from .metrics import LARGE_FONT_SIZE

_MAX_LINES = 3
_MAX_NARROW_LINES = 5
_MAX_CHARS = 200
# For a heading that is bold but not large.
_MAX_BOLD_CHARS = 90
_MAX_LEVEL = 6
_MAX_STYLES = 100
_MIN_LIST_LINES = 5
_MIN_LONG_PAGES = 8
# In a long document, a style must be on this many pages to have a level of its own.
_MIN_PAGES_PER_LEVEL = 2
# Font sizes, relative to the body text. A bold heading may be a little smaller, above all a numbered one.
_MUCH_LARGER = 1.4
_MIN_BOLD_SIZE = 0.95
_MIN_NUMBERED_BOLD_SIZE = 0.85
# The body's font size is the one with most weight. A paragraph weighs its length times its lines, up to this many.
# Tables and code are often smaller, so they weigh only a tenth of their length, and decide only if there is no prose.
_MAX_PARAGRAPH_WEIGHT = 3
_OTHER_TEXT_DIVISOR = 10

_NUMBERING = re.compile(r"(?:(?:chapter|appendix|part|section) )?(?:\d+|[a-z]|[ivx]+)(?:\.\d+)*[.:)]? ")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Two letters, or one that cannot be a variable in a formula.
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_a-zA-Zα-ωΑ-Ω]")
_ENDS_WITH_PUNCTUATION_OR_NUMBER = re.compile(r"[.,;:。]$|\s\d+$")
_CHAPTER_LABEL = re.compile(r"[^\W\d_]+(?: (?:\d+|[A-Z]|[IVXL]+))?|(?i:chapter|part) \w+")
_SUBSECTION_TITLE = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.? [A-Z][^\W\d_]")
_DATE = re.compile(r"(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} (?:\d\d?, )?\d{4}")
_CONTENTS_TITLE = re.compile(r"(?:table of )?contents", re.IGNORECASE)
# A sentence may end with the mark of a footnote.
_SENTENCE_END = re.compile(r"(?:[,;。]|\.|(?<=\w\w)\.\d{1,3}(?<!\d\.\d))$")


class _HeadingStyle(NamedTuple):
    """Of two styles, the more prominent one compares as greater."""

    size: float
    bold: bool


def mark_headings(pages: list[PageBlocks], bookmarks: Iterable[Bookmark], chars_by_size: Counter[float]) -> None:
    """Set `heading_level` on the headings. `chars_by_size` counts all the text, with that of tables and code."""
    paragraphs = [block for page in pages for block in page.blocks if isinstance(block, PdfParagraph)]
    # Bookmarks that are known to lead to other pages are left out, as they may have the same titles.
    numbers = {page.number for page in pages}
    bookmarks = [bookmark for bookmark in bookmarks if bookmark.page is None or bookmark.page in numbers]
    body_size = _body_size(paragraphs, chars_by_size)
    bold_is_rare = _bold_is_rare([paragraph for paragraph in paragraphs if paragraph.size == body_size])
    in_contents = _ids_in_contents(paragraphs)
    short = [paragraph for paragraph in paragraphs if _is_short(paragraph) and id(paragraph) not in in_contents]
    prominent = [paragraph for paragraph in short if _stands_out(paragraph, body_size, bold_is_rare)]
    _apply_bookmarks(bookmarks, prominent, short)
    known_levels = _usual_levels(prominent)
    others = [paragraph for paragraph in prominent if not paragraph.heading_level]
    # Dates may head the entries of a log. A single one is the date of the document.
    dates = [paragraph for paragraph in others if _DATE.fullmatch(paragraph.text)]
    if len(dates) == 1:
        others = [paragraph for paragraph in others if paragraph is not dates[0]]
    if known_levels:
        # The outline leaves these out, so they need more evidence: authors and addresses are often a little larger.
        others = [
            paragraph
            for paragraph in others
            if paragraph.bold or _style(paragraph) in known_levels or paragraph.size > _MUCH_LARGER * body_size
        ]
    levels = _levels_by_style({*known_levels, *map(_style, others)}, known_levels)
    if len(pages) >= _MIN_LONG_PAGES:
        levels = _levels_by_nesting(pages, others, levels, known_levels)
    for paragraph in others:
        paragraph.heading_level = levels[_style(paragraph)]
    if len(pages) >= _MIN_LONG_PAGES:
        _even_out_numbered(others)
    judged_by_style = set(map(id, others))
    for page in pages:
        _unmark_labels(page.blocks, judged_by_style)
        _unmark_lists(page.blocks, judged_by_style)


def _even_out_numbered(headings: list[PdfParagraph]) -> None:
    """Sections 2.1 and 2.2 have one level, even if a formula or a logo gives one of them another style."""
    by_depth: defaultdict[int, list[PdfParagraph]] = defaultdict(list)
    for heading in headings:
        if _SUBSECTION_TITLE.match(heading.text):
            by_depth[heading.text.partition(" ")[0].rstrip(".").count(".")].append(heading)
    for peers in by_depth.values():
        level = mode(heading.heading_level for heading in peers)
        for heading in peers:
            heading.heading_level = level


def _is_short(paragraph: PdfParagraph) -> bool:
    """In a narrow column, a heading of few words takes many lines."""
    is_narrow_heading = paragraph.bold and len(paragraph.text) <= _MAX_BOLD_CHARS and not ends_sentence(paragraph.text)
    max_lines = _MAX_NARROW_LINES if is_narrow_heading else _MAX_LINES
    return len(paragraph.lines) <= max_lines and len(paragraph.text) <= _MAX_CHARS


def _unmark_labels(page: list[PdfBlock], judged_by_style: set[int]) -> None:
    """Turn a label right above a higher heading back into text, as its section would be empty.

    It is either such as "Chapter 2", or it opens the page, as the name of a series does above a slide's title.
    """
    below = None
    for block in reversed(page):
        if not isinstance(block, PdfParagraph):
            below = None
            continue
        if below and 0 < below.heading_level < block.heading_level:
            opens_page = block is page[0] and id(block) in judged_by_style and block.size < below.size
            if (opens_page and not block.text[0].isdigit()) or _CHAPTER_LABEL.fullmatch(block.text):
                block.heading_level = 0
                continue
        below = block


def _unmark_lists(page: list[PdfBlock], judged_by_style: set[int]) -> None:
    """Many lines in one prominent style, with nothing between them, are a list. Their sections would be empty."""

    def style(block: PdfBlock) -> _HeadingStyle | None:
        return _style(block) if isinstance(block, PdfParagraph) and id(block) in judged_by_style else None

    for shared_style, group in groupby(page, key=style):
        paragraphs = [block for block in group if isinstance(block, PdfParagraph)]
        if shared_style and len(paragraphs) >= _MIN_LIST_LINES:
            for paragraph in paragraphs:
                paragraph.heading_level = 0


def _ids_in_contents(paragraphs: list[PdfParagraph]) -> set[int]:
    """The entries of a table of contents, and the titles of its parts, which stand between two entries."""
    is_entry = [paragraph.in_contents or bool(DOT_LEADER.search(paragraph.text)) for paragraph in paragraphs]
    ids = {id(paragraph) for paragraph in paragraphs if paragraph.in_contents}
    # After a long title, the dots and the page number may have a line of their own.
    ids.update(id(title) for title, rest in pairwise(paragraphs) if DOT_LEADER.match(rest.text))
    for index in range(1, len(paragraphs) - 1):
        paragraph, entry = paragraphs[index], paragraphs[index + 1]
        if (
            is_entry[index - 1]
            and is_entry[index + 1]
            and entry.in_contents
            and paragraph.size < _MUCH_LARGER * entry.size
        ):
            ids.add(id(paragraph))
    return ids


def _body_size(paragraphs: list[PdfParagraph], chars_by_size: Counter[float]) -> float:
    weights = Counter({size: count // _OTHER_TEXT_DIVISOR for size, count in chars_by_size.items()})
    counts = Counter(paragraph.size for paragraph in paragraphs)
    for paragraph in paragraphs:
        # On a cover or a slide, the title may be the longest paragraph.
        is_lone_title = (
            counts[paragraph.size] == 1 and paragraph.size > LARGE_FONT_SIZE and not ends_sentence(paragraph.text)
        )
        if is_lone_title and len(paragraph.text) <= _MAX_CHARS and len(weights) > 1:
            weights[paragraph.size] = 0
            continue
        weights[paragraph.size] += len(paragraph.text) * min(len(paragraph.lines), _MAX_PARAGRAPH_WEIGHT)
    # Of two sizes with equal weight, the smaller is the body's.
    return max(sorted(weights), key=lambda size: weights[size], default=0)


def _bold_is_rare(body: list[PdfParagraph]) -> bool:
    bold_chars = sum(len(paragraph.text) for paragraph in body if paragraph.bold)
    regular_chars = sum(len(paragraph.text) for paragraph in body if not paragraph.bold)
    return bold_chars < regular_chars


def _style(paragraph: PdfParagraph) -> _HeadingStyle:
    nearest_half_point = round(paragraph.size * 2) / 2
    return _HeadingStyle(nearest_half_point, paragraph.bold)


def _stands_out(paragraph: PdfParagraph, body_size: float, bold_is_rare: bool) -> bool:
    text = paragraph.text
    if paragraph.marker and paragraph.marker.is_bullet:
        return False
    if DOT_LEADER.search(text) or CAPTION.match(text) or not _WORD.search(text):
        return False
    if paragraph.is_scattered or paragraph.is_rotated or (text[0].islower() and _SENTENCE_END.search(text)):
        return False
    if _CONTENTS_TITLE.fullmatch(text):
        return True
    if paragraph.size > HEADING_SIZE_RATIO * body_size:
        is_sentence = _SENTENCE_END.search(text) or (text.endswith(":") and len(text) > _MAX_BOLD_CHARS / 2)
        return paragraph.bold or paragraph.size > _MUCH_LARGER * body_size or not is_sentence
    is_plain_title = len(paragraph.lines) == 1 and len(text) <= _MAX_BOLD_CHARS and not paragraph.may_continue
    if is_plain_title and paragraph.size >= body_size and _SUBSECTION_TITLE.match(text):
        return not _ENDS_WITH_PUNCTUATION_OR_NUMBER.search(text)
    min_size = (_MIN_NUMBERED_BOLD_SIZE if paragraph.marker else _MIN_BOLD_SIZE) * body_size
    if not (paragraph.bold and bold_is_rare and paragraph.size > min_size):
        return False
    starts_like_title = text[0].isalnum() and not text[0].islower()
    return len(text) <= _MAX_BOLD_CHARS and starts_like_title and not _ENDS_WITH_PUNCTUATION_OR_NUMBER.search(text)


def _title_key(title: str) -> str:
    """A title without its numbering, case and punctuation, in which the outline and the page may differ."""
    folded = fold(title[: 2 * _MAX_CHARS])
    numbering = _NUMBERING.match(folded)
    return _NOT_ALPHANUMERIC.sub("", folded[numbering.end() :] if numbering else folded)


def _apply_bookmarks(bookmarks: list[Bookmark], prominent: list[PdfParagraph], short: list[PdfParagraph]) -> None:
    """Bookmarks are matched by their words, as resolving their destinations would cost more than reading the pages."""
    unused_levels: defaultdict[str, deque[int]] = defaultdict(deque)
    for bookmark in bookmarks:
        key = _title_key(bookmark.title)
        if key:
            unused_levels[key].append(bookmark.level)
    if not unused_levels:
        return
    for paragraph in prominent:
        levels = unused_levels.get(_title_key(paragraph.text))
        if levels:
            paragraph.heading_level = levels.popleft()
    # The remaining titles are in ordinary type. The last matches are taken, as a table of contents comes earlier.
    for paragraph in reversed(short):
        if not paragraph.heading_level:
            levels = unused_levels.get(_title_key(paragraph.text))
            if levels:
                paragraph.heading_level = levels.pop()


def _usual_levels(paragraphs: list[PdfParagraph]) -> dict[_HeadingStyle, int]:
    """For each style, the level that most of the headings marked so far have."""
    counts: defaultdict[_HeadingStyle, Counter[int]] = defaultdict(Counter)
    for paragraph in paragraphs:
        if paragraph.heading_level:
            counts[_style(paragraph)][paragraph.heading_level] += 1
    return {style: level for style, levels in counts.items() for level, _ in levels.most_common(1)}


def _levels_by_style(styles: set[_HeadingStyle], known_levels: dict[_HeadingStyle, int]) -> dict[_HeadingStyle, int]:
    """A style of unknown level is one deeper than the next larger style, but no deeper than the next known one."""
    levels = {}
    level = 0
    ranked = sorted(styles, reverse=True)
    for index, style in enumerate(ranked[:_MAX_STYLES]):
        if style in known_levels:
            level = known_levels[style]
        else:
            smaller_levels = (known_levels[smaller] for smaller in ranked[index:] if smaller in known_levels)
            level = min(level + 1, next(smaller_levels, _MAX_LEVEL))
        levels[style] = level
    for style in ranked[_MAX_STYLES:]:
        levels[style] = level
    return levels


def _levels_by_nesting(
    pages: list[PageBlocks],
    unknown: list[PdfParagraph],
    ranked_levels: dict[_HeadingStyle, int],
    known_levels: dict[_HeadingStyle, int],
) -> dict[_HeadingStyle, int]:
    """A long document has more styles than levels, with those of its cover, figures and samples.

    So a style is one level below the style under which most of its headings stand, and rare styles are passed over.
    """
    unknown_ids = set(map(id, unknown))
    headings = [
        (page.number, _style(block))
        for page in pages
        for block in page.blocks
        if isinstance(block, PdfParagraph) and (block.heading_level or id(block) in unknown_ids)
    ]
    page_counts = Counter(style for _, style in set(headings))
    ranked = sorted(ranked_levels, reverse=True)
    parents: defaultdict[_HeadingStyle, Counter[_HeadingStyle | None]] = defaultdict(Counter)
    open_styles: list[_HeadingStyle] = []
    for _, style in headings:
        if style not in ranked_levels:
            continue
        parents[style][next((other for other in reversed(open_styles) if other > style), None)] += 1
        if page_counts[style] >= _MIN_PAGES_PER_LEVEL or style == ranked[0] or style in known_levels:
            open_styles = [*(other for other in open_styles if other > style), style]
    levels = dict(known_levels)
    for style in ranked:
        if style not in levels:
            parent = max(parents[style], key=parents[style].__getitem__, default=None)
            levels[style] = min(levels[parent] + 1 if parent else 1, ranked_levels[style])
    return levels
