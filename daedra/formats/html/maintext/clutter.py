"""Rules that drop single lines from the middle of a text."""

from __future__ import annotations

import re
from itertools import pairwise

from .groups import LinkKind
from .regions import REGION
from .selection import SENTENCE_SIZE, BlockSelection, is_prose

_ADVERT_LABEL = re.compile(
    r"[\W_]*(?:ad|advert|advertisements?|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|reklama|реклама"
    r"|(?:advertisement\W+)?(?:article|story|content) continues (?:below|after)(?: this)?(?: ad| advertisement)?"
    r"|advertisement\W+(?:scroll to continue|continue reading below)[\w ]*|广告|広告)[\W_]*",
    re.IGNORECASE,
)
_PICTURE_CREDIT = re.compile(
    r"""\W*(?:titel|beitrags|aufmacher|artikel|symbol|(?:header|featured?|cover|top|lead|main)\ )?
    (?:bild(?:er|quelle|nachweis|rechte)? | fotos? | fotografía | photos? | photograph | images? | imagen
      | zdjęcie | фото)
    (?:\ (?:credits?|source|courtesy))?\ ?:""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_CREDIT_SIZE = 150
_APPEAL = re.compile(
    r"newsletter|subscri|abonn|suscr[ií]b|subskryp|sign(?:ing)? up|follow us"
    r"|folg\w+ (?:sie )?uns|s[ií]guenos|suivez-nous",
    re.IGNORECASE,
)
_MAX_APPEAL_SIZE = 250
# A line with a higher probability is the story's own, and has subscriptions as its subject.
_MAX_APPEAL_PROBABILITY = 0.9
_CLOSING_BLOCKS = 3
# In these, a line that looks like a credit or an appeal is an entry or somebody's reply.
_ENTRIES = REGION["list"] | REGION["table"] | REGION["quote"] | REGION["named_post"] | REGION["named_comments"]


def drop_duplicates(selection: BlockSelection) -> None:
    """Some pages write a title or a paragraph twice, in different markup for each size of screen."""
    blocks, contexts = selection.blocks, selection.page.contexts
    for first, second in pairwise(selection.kept()):
        if blocks[first].text == blocks[second].text and not selection.regions[second] & (
            REGION["table"] | REGION["code"]
        ):
            tag = blocks[first].tag
            is_variant = contexts[first].path != contexts[second].path
            is_substantial = selection.page.is_heading[first] or is_prose(blocks[first])
            if is_variant and is_substantial and tag == blocks[second].tag and tag != "li":
                selection.keep[second] = False


def drop_advert_labels(selection: BlockSelection) -> None:
    for index in selection.kept():
        is_label = selection.sizes[index] < SENTENCE_SIZE and selection.blocks[index].tag in ("div", "p", "aside")
        if is_label and _ADVERT_LABEL.fullmatch(selection.blocks[index].text):
            selection.keep[index] = bool(selection.regions[index] & (REGION["list"] | REGION["table"]))


def drop_picture_credits(selection: BlockSelection) -> None:
    """A line such as "Photo: ..." that stands among a story's paragraphs, and not in a caption."""
    for index in selection.kept():
        block = selection.blocks[index]
        if block.size < _MAX_CREDIT_SIZE and block.tag in ("div", "p") and _PICTURE_CREDIT.match(block.text):
            selection.keep[index] = bool(selection.regions[index] & _ENTRIES)


def drop_closing_appeals(selection: BlockSelection) -> None:
    """A line at the end of a story that asks the reader to subscribe or to follow the site."""
    kept = selection.kept()
    # The first two are the title and the opening of the text, however short the story is.
    for index in kept[2:][-_CLOSING_BLOCKS:]:
        block = selection.blocks[index]
        is_doubtful = block.size < _MAX_APPEAL_SIZE and selection.probabilities[index] < _MAX_APPEAL_PROBABILITY
        if is_doubtful and _APPEAL.search(block.text):
            selection.keep[index] = bool(selection.regions[index] & _ENTRIES)


def drop_teaser_labels(selection: BlockSelection) -> None:
    """A line such as "You may also like:" is left with nothing to announce when the links under it are dropped."""
    for index, (label, link) in enumerate(pairwise(selection.blocks)):
        if selection.keep[index] and not selection.keep[index + 1]:
            is_label = label.tag in ("div", "p") and label.size < SENTENCE_SIZE and label.text.endswith(":")
            is_teaser = selection.page.link_kinds[index + 1] == LinkKind.SAME_SITE and 2 * link.link_size > link.size
            if is_label and is_teaser and not label.link_size:
                selection.keep[index] = False
