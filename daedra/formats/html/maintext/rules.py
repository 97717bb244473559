"""Choose blocks by their probability of being main text, then apply rules that keep lists and sections whole."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress, pairwise
from operator import mul, or_

from ..dom import HEADINGS, word_set
from .features import has_price
from .groups import BlockGroup, GroupedBlocks, prefix_sums
from .layout import Hints, TextBlock
from .regions import DECLARED_CONTENT, NAMED_BOILERPLATE, REGION, is_landmark
from .short_parts import short_parts
from .teasers import teasers

_CONTROL_OR_HIDDEN = REGION["control"] | REGION["hidden"]
_INSERTS = sum(REGION[name] for name in ("form", "named_author", "named_comments", "named_promotion", "named_related"))
_TEXT_TAGS = HEADINGS | word_set("blockquote caption dd dt li p pre summary td tr")
_LISTS = word_set("dl ol table ul")
_ITEMS = word_set("dd dt li tr")
_CODE_IDENTIFIER = re.compile(r"(?<!\S)(?:highlight|code|code-?block|codemirror|cm-content)(?!\S)", re.IGNORECASE)
_NOTE_IDENTIFIER = re.compile(r"footnote|admonition")
_NOTE_CLASSES = word_set("caution important note tip warning")
_NOTE_ROLES = word_set("doc-endnotes doc-footnote note")
_SKIP_LINK = re.compile(r"(?:skip|jump) to ", re.IGNORECASE)
_NUMBERED_CAPTION = re.compile(
    r"(?:fig|tab|abb|listing|example|algorithm|scheme|рис|图|図|表)\w*\.? ?\d", re.IGNORECASE
)
_ADVERT_LABEL = re.compile(
    r"[\W_]*(?:ad|advert|advertisements?|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|reklama|реклама"
    r"|(?:advertisement\W+)?(?:article|story|content) continues (?:below|after)(?: this)?(?: ad| advertisement)?"
    r"|advertisement\W+(?:scroll to continue|continue reading below)[\w ]*|广告|広告)[\W_]*",
    re.IGNORECASE,
)
# Losing text is worse than keeping too much, so the threshold is set a little below the best one.
_THRESHOLD_FACTOR = 0.95
# What is doubtful in a story is nearly always a teaser, a caption or a credit.
_STORY_THRESHOLD_FACTOR = 1.25
# Shorter text is a label or a fragment.
_SENTENCE_SIZE = 60
# A page with less text than this is kept whole: dropping some would gain little and might lose the point.
_SMALL_PAGE_SIZE = 1200
# If a smaller share of the elements has a class or an id, the model has too little evidence.
_MIN_NAMED_SHARE = 0.1
# Prose with a higher probability speaks for the prose beside it, and prose with a lower one against.
_VOTE_PROBABILITY = 0.5
# A heading with a higher probability stays even without any text under it.
_SURE_PROBABILITY = 0.85
_MIN_REPEATS = 6
_NEARLY_ALL = 0.85
# Below this probability a fragment is dropped even from the middle of a document.
_MIN_GAP_PROBABILITY = 0.15
# The same in a story, for a link or a fragment that is not marked up as text.
_MIN_LABEL_PROBABILITY = 0.35
# Below this probability a block is dropped even from a small or plain page.
_MIN_PLAIN_PROBABILITY = 0.15
# A page with fewer blocks has hardly any template around its text.
_FEW_BLOCKS = 20
# A longer caption explains something. A shorter one names a photograph and its owner.
_LONG_CAPTION_SIZE = 250
# An item of more blocks than this is a card or a post, which has boilerplate of its own.
_BLOCKS_PER_ITEM = 2
# Drop a list if under this share of its text was selected.
_MIN_LIST_SHARE = 0.2
# A byline or a row of buttons may stand between a heading and its text.
_MAX_HEADING_DISTANCE = 3
# Shorter text under a title is a date or a label.
_MIN_SUBTITLE_SIZE = 25
_MIN_SUBTITLE_PROBABILITY = 0.1
# A rating and a few labels may stand between a product's name and its price.
_MAX_PRICE_DISTANCE = 8


def choose(page: GroupedBlocks, probabilities: list[float], *, with_figures: bool = False) -> list[bool]:
    """For each block, whether it is main text."""
    selection = _Selection(page, probabilities)
    selection.keep_plain_page()
    selection.fill_document()
    selection.fill_prose()
    if not page.is_story:
        selection.fill_template()
    selection.add_notes()
    selection.add_code_and_formulas()
    selection.add_definitions()
    selection.add_short_parts()
    selection.fill_lists()
    selection.add_headings()
    selection.add_title()
    if not page.is_story:
        selection.add_subtitle()
    selection.add_price()
    selection.drop_duplicates()
    selection.drop_advert_labels()
    if page.is_story:
        for index in list(teasers(page, selection.keep)):
            selection.keep[index] = False
    selection.drop_empty_headings()
    if with_figures:
        selection.add_figures()
    return selection.keep


def _best_expected_f1(sizes: list[int], probabilities: list[float]) -> float:
    """The highest expected F1 of any selection. It comes from the blocks whose probability is above half of it."""
    expected_size = sum(map(mul, sizes, probabilities))
    best = true_positives = selected = 0.0
    for probability, size in sorted(zip(probabilities, sizes, strict=True), reverse=True):
        if 2 * probability < best:
            break
        true_positives += probability * size
        selected += size
        best = 2 * true_positives / (selected + expected_size)
    return best


class _Selection:
    def __init__(self, page: GroupedBlocks, probabilities: list[float]) -> None:
        self._page = page
        self._blocks = page.blocks
        self._sizes = page.sizes
        self._regions = [context.regions for context in page.contexts]
        #: For each block, False if its markup declares it boilerplate.
        self._eligible = list(map(_is_eligible, self._blocks, self._regions))
        self._eligible_sizes = prefix_sums(map(mul, self._sizes, self._eligible))
        # Navigation, dialogs and the site's footer are ruled out, unless they are all that the page has.
        if self._eligible_sizes[-1]:
            probabilities = [
                0 if is_landmark(regions) else each for each, regions in zip(probabilities, self._regions, strict=True)
            ]
        self._probabilities = probabilities
        factor = _STORY_THRESHOLD_FACTOR if page.is_story else _THRESHOLD_FACTOR
        threshold = factor * _best_expected_f1(self._sizes, probabilities) / 2
        self.keep = [probability > threshold for probability in probabilities]

    def _kept_sizes(self) -> list[float]:
        return prefix_sums(map(mul, self._sizes, self.keep))

    def keep_plain_page(self) -> None:
        """A small page, or one without class names, is kept whole, except for declared boilerplate."""
        boxes = self._page.box_contexts
        is_plain = len([box for box in boxes if box.hints.identifiers]) < _MIN_NAMED_SHARE * len(boxes)
        kept, content = self._kept_sizes()[-1], self._eligible_sizes[-1]
        is_small = max(content, kept) < _SMALL_PAGE_SIZE
        if kept < _SENTENCE_SIZE or ((is_plain or is_small) and len(self._blocks) < _FEW_BLOCKS):
            self.keep = list(map(or_, self.keep, self._eligible))
        elif (is_plain or is_small) and not self._page.is_story:
            for index in compress(range(len(self._blocks)), self._eligible):
                self.keep[index] |= self._probabilities[index] > _MIN_PLAIN_PROBABILITY

    def fill_document(self) -> None:
        """Where nearly all of a region is main text, so are the gaps in it."""
        kept, eligible = self._kept_sizes(), self._eligible_sizes
        for group in self._page.groups:
            start, end = group.start, group.end
            inside = kept[end] - kept[start]
            if 2 * inside > kept[-1] and inside > _NEARLY_ALL * (eligible[end] - eligible[start]):
                chosen = list(compress(range(start, end), self.keep[start:end]))
                # A region that the whole text lies in sets nothing apart.
                shared = self._regions[chosen[0]] & self._regions[chosen[-1]]
                for index in range(chosen[0], chosen[-1]):
                    if not self.keep[index] and self._eligible[index]:
                        self.keep[index] = self._fills_gap(index, self._regions[index] & ~shared)
                return

    def _fills_gap(self, index: int, regions: int) -> bool:
        block, probability = self._blocks[index], self._probabilities[index]
        if regions & REGION["figure"] and not regions & (REGION["table"] | REGION["code"] | REGION["quote"]):
            return block.size > _LONG_CAPTION_SIZE or bool(_NUMBERED_CAPTION.match(block.text))
        if _is_prose(block):
            return True
        if regions & _INSERTS:
            return False
        is_text = not self._page.is_story or (block.tag in _TEXT_TAGS and 2 * block.link_size < block.size)
        return probability > (_MIN_GAP_PROBABILITY if is_text else _MIN_LABEL_PROBABILITY)

    def fill_prose(self) -> None:
        """Prose beside main text, or from the same part of a template, is main text."""
        contexts, blocks = self._page.contexts, self._blocks
        votes: Counter[BlockGroup | int] = Counter()
        prose = [index for index, block in enumerate(blocks) if self._eligible[index] and _is_prose(block)]
        for index in prose:
            is_for = self.keep[index] and self._probabilities[index] > _VOTE_PROBABILITY
            vote = blocks[index].size if is_for else -blocks[index].size
            votes[contexts[index].group] += vote
            votes[contexts[index].path] += vote
        kept_texts = {blocks[index].text for index in prose if self.keep[index]}
        for index in prose:
            context = contexts[index]
            if blocks[index].text not in kept_texts and not context.regions & REGION["figure"]:
                self.keep[index] |= max(votes[context.group], votes[context.path]) > 0

    def fill_template(self) -> None:
        """Where nearly every block from one part of a template is main text, so are the few that look odd."""
        for indexes in self._page.indexes_by_path.values():
            if len(indexes) > _MIN_REPEATS and sum(map(self.keep.__getitem__, indexes)) > _NEARLY_ALL * len(indexes):
                for index in indexes:
                    self.keep[index] |= self._eligible[index] and self._probabilities[index] > _MIN_GAP_PROBABILITY

    def add_notes(self) -> None:
        """Footnotes and admonitions often come last, in an `aside` or full of links, yet they belong to the text."""
        kept = list(compress(range(len(self._blocks)), self.keep))
        if not kept:
            return
        handled_until = 0
        for box in self._page.boxes_from(kept[0] + 1, len(self._blocks)):
            if box.start > max(kept[-1], handled_until) + _MAX_HEADING_DISTANCE:
                return
            if box.start < handled_until or not _is_note(box.hints):
                continue
            handled_until = box.end
            follows_text = any(self.keep[max(0, box.start - _MAX_HEADING_DISTANCE) : box.start])
            if follows_text and not is_landmark(self._page.box_contexts[box].regions):
                for index in range(box.start, box.end):
                    self.keep[index] |= not self._regions[index] & _CONTROL_OR_HIDDEN

    def add_code_and_formulas(self) -> None:
        """A listing or a formula has no prose to judge it by. It belongs to the text that leads up to it."""
        for index in range(1, len(self._blocks)):
            if self.keep[index - 1] and not self.keep[index]:
                regions = self._regions[index]
                is_formula = regions & REGION["formula"] and not self._blocks[index].link_size
                self.keep[index] = bool(is_formula or (regions & REGION["code"] and self._eligible[index]))

    def add_definitions(self) -> None:
        """An API reference may end with a short entry, whose term has the same markup as those that were kept."""
        terms = [box for box in self._page.boxes_of("dt") if box.hints.identifiers]
        kept_classes = {term.node.attrs.get("class") for term in terms if self.keep[term.start]} - {None}
        handled_until = 0
        for term in terms:
            if term.parent and term.start >= handled_until and term.node.attrs.get("class") in kept_classes:
                handled_until = term.parent.end
                if self._regions[term.start] & DECLARED_CONTENT and not any(self.keep[term.start : handled_until]):
                    self.keep[term.start : handled_until] = self._eligible[term.start : handled_until]

    def add_figures(self) -> None:
        """Keep the captions that follow kept text, since a picture is dropped with its caption."""
        for index in range(1, len(self._blocks)):
            if self._regions[index] & REGION["figure"] and self._eligible[index]:
                is_insert = self._regions[index] & _INSERTS & ~self._regions[index - 1]
                self.keep[index] |= self.keep[index - 1] and not is_insert

    def add_short_parts(self) -> None:
        for index in short_parts(self._page, self.keep):
            self.keep[index] = True

    def fill_lists(self) -> None:
        """Keep all or none of a list, a table or a code listing."""
        kept, sizes = self._kept_sizes(), self._page.size_sums
        boxes = [
            box for box in self._page.layout.boxes[1:] if box.end - box.start > 1 and kept[box.end] > kept[box.start]
        ]
        item_starts = Counter([box.start for box in self._page.boxes_of(*_ITEMS)])
        items = prefix_sums([item_starts.get(index, 0) for index in range(len(self._blocks))])
        handled_until = 0
        for box in boxes:
            start, end = box.start, box.end
            if start < handled_until:
                continue
            if box.node.tag in _LISTS:
                is_unit = end - start <= _BLOCKS_PER_ITEM * (items[end] - items[start])
            else:
                is_unit = bool(_CODE_IDENTIFIER.search(box.hints.identifiers))
            if is_unit:
                self._keep_all_or_none(start, end, (kept[end] - kept[start]) / (sizes[end] - sizes[start]))
                handled_until = end

    def _keep_all_or_none(self, start: int, end: int, share: float) -> None:
        """Keep all of a range or none of it."""
        chosen = compress(self._blocks[start:end], self.keep[start:end])
        is_wanted = share > _MIN_LIST_SHARE or any(map(_is_prose, chosen))
        for index in range(start, end):
            is_control_or_hidden = self._regions[index] & _CONTROL_OR_HIDDEN & ~self._regions[start]
            self.keep[index] = is_wanted and (self.keep[index] or not is_control_or_hidden)

    def add_headings(self) -> None:
        """Keep the headings of kept text. This runs backwards, so that a kept heading keeps the one above it too."""
        # For each level, the first kept block before the next heading of that level or a higher one.
        nearest: list[int | None] = [None] * 6
        for index in reversed(range(len(self._blocks))):
            level = 6
            if self._page.is_heading[index]:
                level = int(self._blocks[index].tag[1]) - 1
                text = nearest[level]
                if text is not None and not self.keep[index]:
                    self.keep[index] = self._is_heading_of(index, text)
                nearest[level:] = [None] * (6 - level)
            if self.keep[index]:
                nearest[:level] = [index] * level

    def add_title(self) -> None:
        """Keep the page's own heading, which may stand in a banner far from the text, unless a copy of it is kept."""
        title = self._page.title_index
        if title is None or self.keep[title] or not any(self.keep[title:]):
            return
        block, regions = self._blocks[title], self._regions[title]
        if is_landmark(regions) or regions & REGION["hidden"] or (block.link_size and not regions & DECLARED_CONTENT):
            return
        if regions & DECLARED_CONTENT or block.text.lower() in self._page.claims.titles:
            self.keep[title] = all(kept.text != block.text for kept in compress(self._blocks, self.keep))

    def add_subtitle(self) -> None:
        """Keep the line under the title that says what the page is. The model tends to drop it for being short."""
        title = self._page.title_index
        if title is None or not self.keep[title]:
            return
        # A manual page has it under a heading of its own, such as "Name".
        line = title + 2 if any(self._page.is_heading[title + 1 : title + 2]) else title + 1
        if line >= len(self._blocks) or not self._eligible[line] or self._regions[line] & _INSERTS:
            return
        block = self._blocks[line]
        is_phrase = block.tag == "p" and block.size >= _MIN_SUBTITLE_SIZE and not block.link_size
        if is_phrase and self._probabilities[line] > _MIN_SUBTITLE_PROBABILITY:
            self.keep[title : line + 1] = [True] * (line + 1 - title)

    def add_price(self) -> None:
        """Keep the first price under the title. The model tends to drop it, because it is so short."""
        title = self._page.title_index
        if title is None or not self.keep[title]:
            return
        for index in range(title + 1, min(title + 1 + _MAX_PRICE_DISTANCE, len(self._blocks))):
            if has_price(self._blocks[index]) and self._eligible[index]:
                self.keep[index] |= self._sizes[index] < _SENTENCE_SIZE and not self._blocks[index].link_size
                return

    def drop_duplicates(self) -> None:
        """Some pages write a title or a paragraph twice, in different markup for each size of screen."""
        blocks, contexts = self._blocks, self._page.contexts
        for first, second in pairwise(list(compress(range(len(blocks)), self.keep))):
            if blocks[first].text == blocks[second].text and not self._regions[second] & (
                REGION["table"] | REGION["code"]
            ):
                tag = blocks[first].tag
                is_variant = contexts[first].path != contexts[second].path
                is_substantial = self._page.is_heading[first] or _is_prose(blocks[first])
                if is_variant and is_substantial and tag == blocks[second].tag and tag != "li":
                    self.keep[second] = False

    def drop_advert_labels(self) -> None:
        for index in compress(range(len(self._blocks)), self.keep):
            is_label = self._sizes[index] < _SENTENCE_SIZE and self._blocks[index].tag in ("div", "p", "aside")
            if is_label and _ADVERT_LABEL.fullmatch(self._blocks[index].text):
                self.keep[index] = bool(self._regions[index] & (REGION["list"] | REGION["table"]))

    def drop_empty_headings(self) -> None:
        """The heading of a box of teasers or comments may be all that was kept of it."""
        page = self._page
        # The level of the next kept block: 7 for text, and 0 at the end of the page.
        next_level = 0
        for index in reversed(list(compress(range(len(self._blocks)), self.keep))):
            block = self._blocks[index]
            level = int(block.tag[1]) if page.is_heading[index] else 7
            if level < 7 and next_level <= level and index != page.title_index and not block.link_size:
                lost_its_text = index + 1 < len(self._blocks) and not self.keep[index + 1]
                if lost_its_text and self._probabilities[index] < _SURE_PROBABILITY:
                    self.keep[index] = False
                    continue
            next_level = level

    def _is_heading_of(self, heading: int, text: int) -> bool:
        """Whether the block at the first index is the heading of the block at the second."""
        regions, group = self._regions[heading], self._page.contexts[heading].group
        if is_landmark(regions) or regions & REGION["hidden"] & ~self._regions[text]:
            return False
        if heading != self._page.title_index and regions & _INSERTS & ~self._regions[text]:
            return False
        if group.depth and text < group.end:
            return True
        if heading == self._page.title_index:
            return self._eligible[heading]
        return text - heading <= _MAX_HEADING_DISTANCE and (
            self._eligible[heading] or bool(regions & REGION["control"])
        )


def _is_note(hints: Hints) -> bool:
    if hints.role in _NOTE_ROLES or hints.identifiers in _NOTE_CLASSES:
        return True
    return bool(_NOTE_IDENTIFIER.search(hints.identifiers))


def _is_prose(block: TextBlock) -> bool:
    return block.tag == "pre" or block.size - 2 * block.link_size > _SENTENCE_SIZE


def _is_eligible(block: TextBlock, regions: int) -> bool:
    if (
        regions & (_CONTROL_OR_HIDDEN | REGION["dialog"])
        or is_landmark(regions)
        or (block.link_size and _SKIP_LINK.match(block.text))
    ):
        return False
    if not regions & DECLARED_CONTENT:
        if regions & (REGION["aside"] | REGION["named_consent"] | REGION["named_footer"]):
            return False
        if regions & REGION["header"]:
            return _is_prose(block) or (block.tag == "h1" and not block.link_size)
    return not regions & NAMED_BOILERPLATE or _is_prose(block)
