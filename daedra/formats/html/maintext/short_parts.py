"""Parts of a text that are too short, too full of links or too well folded away for the model to trust.

Each function takes the page and the blocks kept so far, and yields the indexes of more blocks to keep.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress
from operator import mul

from ..visible.tabs import TAB_LABEL
from .groups import BlockGroup, GroupedBlocks, LinkKind, prefix_sums
from .layout import LayoutBox
from .regions import REGION, is_landmark

_QUESTION_MARKS = ("?", "？", "؟")
_MAX_QUESTION_SIZE = 200
_MAX_ANSWER_BLOCKS = 30
# An icon such as "+" may follow a question.
_TOGGLE_SIGNS = " +-−–▼▾▸›>"
_FOLDED = REGION["folded"] | REGION["control"]
_NEVER_TEXT = REGION["dialog"] | REGION["named_consent"] | REGION["named_overlay"] | REGION["named_footer"]
_BESIDE_TEXT = REGION["aside"] | REGION["named_related"] | REGION["named_promotion"] | REGION["named_comments"]
_POSTS = REGION["named_post"] | REGION["named_comments"]
_FAQ_HEADING = re.compile(r"\bFAQs?\b|frequently asked|common questions|häufig|fréquentes|frecuentes", re.IGNORECASE)
_SOURCES_HEADING = re.compile(
    r"""(?:\d+\.?\ )?(?:
        (?:article\ |data\ )?sources? | references? | bibliography | citations | works\ cited | (?:foot|end)notes
      | further\ reading | external\ links | see\ also | resources
      | quellen(?:angaben|verzeichnis)? | literatur(?:verzeichnis)? | einzelnachweise | weblinks
      | références | bibliographie | fuentes | referencias | bibliograf[ií]a | fonti | fontes | referências | bronnen
      | źródła | przypisy | источники | литература | 参考文献 | 参考资料 | 出典 | 참고\ ?문헌
    )(?:\ (?:and|&)\ [\w ]{1,20})?\ ?[:：¶\#]?(?:\ ?\[.{1,30}\])?""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_HEADING_SIZE = 60
# The model can judge a longer panel by itself.
_MAX_PANEL_BLOCKS = 8
# The model can judge a longer post by itself.
_MAX_SHORT_POST_SIZE = 200
_DIGITS = re.compile(r"\d+")
# The element of the text is the innermost one with this share of what was kept.
_TEXT_SHARE = 0.75


def short_parts(page: GroupedBlocks, keep: list[bool]) -> list[int]:
    kept_sizes = prefix_sums(map(mul, page.sizes, keep))
    if not kept_sizes[-1]:
        return []
    holders = (
        group for group in page.groups if kept_sizes[group.end] - kept_sizes[group.start] > _TEXT_SHARE * kept_sizes[-1]
    )
    *_, text = holders
    parts = [
        *_questions(page, keep, text),
        *_details(page, text),
        *_summaries(page, kept_sizes),
        *_panels(page, kept_sizes, text),
        *_sources(page, keep, text),
        *_outside_links(page, keep, text),
    ]
    if not page.is_story:
        parts += _contents(page, keep, text)
    # Some forums call a thread an article.
    has_posts = any(context.regions & _POSTS for context in compress(page.contexts, keep))
    if has_posts or "forum" in page.claims.kinds or not page.is_story:
        parts += _short_posts(page, keep, kept_sizes)
    return parts


def _is_apart(page: GroupedBlocks, index: int, regions: int = 0) -> bool:
    """Whether a block belongs to the site and not to the page, or lies in one of the regions."""
    own = page.contexts[index].regions
    return is_landmark(own) or bool(own & (_NEVER_TEXT | regions))


def _questions(page: GroupedBlocks, keep: list[bool], text: BlockGroup) -> Iterator[int]:
    """The questions of an FAQ, with their answers."""
    by_path = defaultdict(list)
    for index in range(keep.index(True), len(page.blocks) - 1):
        block = page.blocks[index]
        if block.size < _MAX_QUESTION_SIZE and block.text.rstrip(_TOGGLE_SIGNS).endswith(_QUESTION_MARKS):
            leads_away = page.link_kinds[index] in (LinkKind.SAME_SITE, LinkKind.OTHER_SITE)
            if not leads_away and not _is_apart(page, index, _BESIDE_TEXT):
                by_path[page.contexts[index].path].append(index)
    for questions in by_path.values():
        first = questions[0]
        heading = page.last_headings[max(0, first - 1)]
        is_announced = first - heading <= 2 and bool(_FAQ_HEADING.search(page.blocks[heading].text))
        is_folded = bool(page.contexts[first].regions & _FOLDED)
        is_in_text = text.start <= first < text.end
        if not (is_announced or (is_folded and (is_in_text or len(questions) > 1))):
            continue
        for question, following in zip(questions, [*questions[1:], len(page.blocks)], strict=True):
            answer = _answer(page, question + 1, min(following, _answer_end(page, question)))
            if answer:
                yield question
                yield from answer
                if is_announced:
                    yield heading


def _group_with_next(page: GroupedBlocks, index: int) -> BlockGroup:
    """The innermost group that holds this block and the next."""
    group = page.contexts[index].group
    while group.end <= index + 1:
        group = group.parent
    return group


def _answer_end(page: GroupedBlocks, question: int) -> int:
    """The end of the element that the question opens, or else that of the element in which the answer starts."""
    item = _group_with_next(page, question)
    end = item.end if item.start == question else page.contexts[question + 1].group.end
    return min(end, question + 1 + _MAX_ANSWER_BLOCKS)


def _answer(page: GroupedBlocks, start: int, end: int) -> list[int]:
    """The blocks up to the next heading, unless they are only buttons and links, as under "Was this helpful?"."""
    answer = []
    for index in range(start, end):
        if page.is_heading[index]:
            break
        if not _is_apart(page, index, REGION["control"]):
            answer.append(index)
    has_text = any(2 * page.blocks[index].link_size < page.sizes[index] for index in answer)
    return answer if has_text else []


def _details(page: GroupedBlocks, text: BlockGroup) -> Iterator[int]:
    """A `details` element among the text's paragraphs, unless it holds links, as a table of contents does."""
    handled_until = 0
    for box in page.boxes_of("details"):
        if not box.parent or box.start < handled_until:
            continue
        if page.box_contexts[box.parent].group is text and not _is_apart(page, box.start, _BESIDE_TEXT):
            handled_until = box.end
            if 2 * sum(block.link_size for block in page.blocks[box.start : box.end]) < _size_of(page, box):
                yield from range(box.start, box.end)


def _summaries(page: GroupedBlocks, kept_sizes: list[float]) -> Iterator[int]:
    """The title of a `details` element whose text is kept."""
    for box in page.boxes_of("summary"):
        if box.parent and kept_sizes[box.parent.end] > kept_sizes[box.end]:
            yield from range(box.start, box.end)


def _panels(page: GroupedBlocks, kept_sizes: list[float], text: BlockGroup) -> Iterator[int]:
    """Tabs between the text's paragraphs are alternatives, each of which counts however short it is."""
    handled_until = 0
    for box in page.boxes_from(text.start, text.end):
        if TAB_LABEL not in box.node.attrs or box.start < max(handled_until, text.start) or box.end > text.end:
            continue
        is_inside_text = kept_sizes[box.start] > 0 and kept_sizes[box.end] < kept_sizes[-1]
        if is_inside_text and box.end - box.start <= _MAX_PANEL_BLOCKS:
            handled_until = box.end
            for index in range(box.start, box.end):
                is_text = 2 * page.blocks[index].link_size < page.sizes[index]
                if is_text and not _is_apart(page, index, _BESIDE_TEXT | REGION["control"]):
                    yield index


def _sources(page: GroupedBlocks, keep: list[bool], text: BlockGroup) -> Iterator[int]:
    """A heading such as "References" in the text or just after it, and the entries under it."""
    handled_until = 0
    for index in range(max(1, text.start), len(page.blocks) - 1):
        block = page.blocks[index]
        is_near = index < text.end or keep[index - 1] or index == handled_until
        if not is_near or index < handled_until or block.size > _MAX_HEADING_SIZE:
            continue
        is_link = block.link_size == block.size and page.link_kinds[index] != LinkKind.SAME_PAGE
        if is_link or not _SOURCES_HEADING.fullmatch(block.text) or _is_apart(page, index, REGION["named_menu"]):
            continue
        end, limit, path = index + 1, _group_with_next(page, index).end, page.contexts[index + 1].path
        while end < limit and page.contexts[end].path == path and not page.is_heading[end]:
            end += 1
        entries = range(index + 1, end)
        # Under an article, links that all stay on the site are teasers.
        are_teasers = "article" in page.claims.kinds and all(
            page.link_kinds[entry] == LinkKind.SAME_SITE and page.blocks[entry].link_size == page.sizes[entry]
            for entry in entries
        )
        if entries and not (are_teasers and block.text.lower().startswith(("see also", "further", "resources"))):
            handled_until = end
            yield from range(index, end)


def _outside_links(page: GroupedBlocks, keep: list[bool], text: BlockGroup) -> Iterator[int]:
    """A plain list of links to other sites among the text's paragraphs. Teasers link to the same site."""
    for box in page.boxes_of("ol", "ul"):
        if box.hints.identifiers or not box.parent:
            continue
        if page.box_contexts[box.parent].group is text and any(keep[max(0, box.start - 2) : box.start]):
            kinds = set(page.link_kinds[box.start : box.end]) - {LinkKind.NONE}
            if kinds == {LinkKind.OTHER_SITE} and not _is_apart(page, box.start, _BESIDE_TEXT):
                yield from range(box.start, box.end)


def _contents(page: GroupedBlocks, keep: list[bool], text: BlockGroup) -> Iterator[int]:
    """The table of contents that follows a chapter's introduction in a manual, and leads to its other pages."""
    handled_until = 0
    for box in page.boxes_from(text.start, text.end + 1):
        if box.start < handled_until or not box.hints.identifiers.startswith("toc"):
            continue
        handled_until = box.end
        follows_text = any(keep[max(0, box.start - 2) : box.start])
        leads_away = 2 * page.link_kinds[box.start : box.end].count(LinkKind.SAME_SITE) > box.end - box.start
        if follows_text and leads_away and not _is_apart(page, box.start, _BESIDE_TEXT | REGION["named_sidebar"]):
            yield from range(box.start, box.end)


def _short_posts(page: GroupedBlocks, keep: list[bool], kept_sizes: list[float]) -> Iterator[int]:
    """Where most of the text lies in elements of one class, as a thread's posts do, so does a short post."""
    # For each box, the innermost one around it that has a name.
    named: dict[LayoutBox | None, LayoutBox] = {None: page.layout.boxes[0]}
    for box in page.layout.boxes:
        named[box] = box if box.hints.identifiers and box.node.tag != "p" else named[box.parent]
    sizes: Counter[LayoutBox] = Counter()
    for block in compress(page.blocks, keep):
        sizes[named[block.box]] += block.size
    name = _name_of(max(sizes, key=sizes.__getitem__))
    posts = {box for box in page.layout.boxes if box.hints.identifiers[:3] == name[:3] and _name_of(box) == name}
    if not name or len(posts) < 2 or 2 * sum(sizes[box] for box in posts) < kept_sizes[-1]:
        return
    short = {box for box in posts if not sizes[box] and _size_of(page, box) < _MAX_SHORT_POST_SIZE}
    dropped = [index for index, block in enumerate(page.blocks) if named[block.box] in short]
    kept_regions = 0
    for context in compress(page.contexts, keep):
        kept_regions |= context.regions
    other_regions = (_BESIDE_TEXT | REGION["named_sidebar"] | REGION["hidden"]) & ~kept_regions | REGION["control"]
    for index in dropped:
        is_text = 2 * page.blocks[index].link_size < page.sizes[index] and not page.is_heading[index]
        if is_text and not _is_apart(page, index, other_regions):
            yield index


def _size_of(page: GroupedBlocks, box: LayoutBox) -> float:
    return page.size_sums[box.end] - page.size_sums[box.start]


def _name_of(box: LayoutBox) -> str:
    """Without the number that tells one post from the next."""
    return _DIGITS.sub("", box.hints.identifiers)
