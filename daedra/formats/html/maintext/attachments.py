"""Rules that keep the parts of a text that are too short, too full of links or too well folded away for the model."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from .groups import GroupedBlocks, LinkKind
from .regions import REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, INSERTS, MAX_HEADING_DISTANCE, BlockSelection

_SHARING_ADDRESS = re.compile(r"/(?:share|intent/|pin/create|submit\?|send\?)", re.IGNORECASE)
_QUESTION_MARKS = ("?", "？", "؟")
_MAX_QUESTION_SIZE = 200
_MAX_ANSWER_BLOCKS = 30
# An icon such as "+" may follow a question.
_TOGGLE_SIGNS = " +-−–▼▾▸›>"
_FAQ_HEADING = re.compile(r"\bFAQs?\b|frequently asked|common questions|häufig|fréquentes|frecuentes", re.IGNORECASE)
_NEVER_TEXT = REGION["dialog"] | REGION["named_consent"] | REGION["named_overlay"] | REGION["named_footer"]
_BESIDE_TEXT = REGION["aside"] | REGION["named_related"] | REGION["named_promotion"] | REGION["named_comments"]


def add_attachments(selection: BlockSelection) -> None:
    """A note, a listing, a formula or a list of sources has no prose to judge it by. It belongs to the text before."""
    page, keep = selection.page, selection.keep
    # A manual's chapter ends with the list of its pages, and a story with a list of other stories.
    attached = (
        REGION["note"] | REGION["code"] | REGION["formula"] | (0 if selection.is_story else REGION["named_contents"])
    )
    # A class such as `tag-math` or `category-note` around the whole text marks nothing in it.
    sizes = Counter[int]()
    for index in selection.kept():
        sizes[selection.regions[index] & (REGION["note"] | REGION["formula"])] += page.sizes[index]
    attached &= ~max(sizes, key=sizes.__getitem__, default=0)
    last = None
    for index, regions in enumerate(selection.regions):
        if keep[index]:
            last = index
        elif last is not None and index - last <= MAX_HEADING_DISTANCE:
            own = regions & ~selection.regions[last]
            if own & (CONTROL_OR_HIDDEN | INSERTS | _NEVER_TEXT | REGION["named_sidebar"]) or is_landmark(regions):
                continue
            kind, box = page.link_kinds[index], page.blocks[index].box
            # Teasers link to the same site, and most lists of buttons have classes.
            is_plain_item = box.node.tag == "li" and box.parent and not box.parent.hints.identifiers
            is_source = kind == LinkKind.OTHER_SITE and is_plain_item and page.contexts[last].group.parent.end > index
            is_source = is_source and not _SHARING_ADDRESS.search(page.blocks[index].href[:100])
            leads_within = regions & REGION["named_contents"] and kind == LinkKind.SAME_PAGE
            if is_source or (regions & attached and not leads_within):
                keep[index], last = True, index


def add_details(selection: BlockSelection) -> None:
    """A `details` element among the paragraphs, unless it holds links, and the title of one whose text is kept."""
    page, keep = selection.page, selection.keep
    for box in page.boxes_of("summary"):
        details = box.parent or box
        inside = range(box.end, min(details.end, box.end + _MAX_ANSWER_BLOCKS))
        before = max(0, details.start - 1)
        is_in_text = (
            keep[before] and page.contexts[before].group.parent.end >= details.end and page.blocks[before].tag == "p"
        )
        if is_in_text and not any(
            page.blocks[index].link_size or _is_apart(page, index, _BESIDE_TEXT) for index in inside
        ):
            selection.add(inside)
        if any(keep[index] for index in inside):
            selection.add(index for index in range(box.start, box.end) if not page.is_repeated_link(index))


def add_questions(selection: BlockSelection) -> None:
    """The questions of an FAQ, with their answers."""
    page, kept = selection.page, selection.kept()
    by_path = defaultdict(list)
    for index in range(kept[0], len(page.blocks) - 1) if kept else ():
        block = page.blocks[index]
        if block.size < _MAX_QUESTION_SIZE and block.text.rstrip(_TOGGLE_SIGNS).endswith(_QUESTION_MARKS):
            leads_away = page.link_kinds[index] in (LinkKind.SAME_SITE, LinkKind.OTHER_SITE)
            if not leads_away and not _is_apart(page, index, _BESIDE_TEXT):
                by_path[page.contexts[index].path].append(index)
    for questions in by_path.values():
        first = questions[0]
        heading = page.last_headings[max(0, first - 1)]
        is_announced = first - heading <= 2 and bool(_FAQ_HEADING.search(page.blocks[heading].text))
        is_folded = selection.regions[first] & (REGION["folded"] | REGION["control"])
        if is_announced or (is_folded and (first < kept[-1] or len(questions) > 1)):
            for question, following in zip(questions, [*questions[1:], len(page.blocks)], strict=True):
                if answer := _answer(page, question, following):
                    selection.add([question, *answer, heading if is_announced else question])


def _answer(page: GroupedBlocks, question: int, following: int) -> list[int]:
    """The blocks up to the next heading, unless they are only buttons and links, as under "Was this helpful?"."""
    item = page.group_around(question, question + 2)
    # The end of the element that the question opens, or else that of the element in which the answer starts.
    end = item.end if item.start == question else page.contexts[question + 1].group.end
    answer = []
    for index in range(question + 1, min(end, following, question + 1 + _MAX_ANSWER_BLOCKS)):
        if page.is_heading[index]:
            break
        if not _is_apart(page, index, REGION["control"]):
            answer.append(index)
    has_text = any(2 * page.blocks[index].link_size < page.sizes[index] for index in answer)
    return answer if has_text else []


def _is_apart(page: GroupedBlocks, index: int, regions: int) -> bool:
    """Whether a block belongs to the site and not to the page, or lies in one of the regions."""
    own = page.contexts[index].regions
    return is_landmark(own) or bool(own & (_NEVER_TEXT | regions))
