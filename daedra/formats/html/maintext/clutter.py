"""Rules that drop single lines from the middle of a text."""

from __future__ import annotations

import re
from itertools import compress, pairwise

from .regions import REGION
from .selection import SENTENCE_SIZE, Selection, is_prose

_ADVERT_LABEL = re.compile(
    r"[\W_]*(?:ad|advert|advertisements?|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|reklama|реклама"
    r"|(?:advertisement\W+)?(?:article|story|content) continues (?:below|after)(?: this)?(?: ad| advertisement)?"
    r"|advertisement\W+(?:scroll to continue|continue reading below)[\w ]*|广告|広告)[\W_]*",
    re.IGNORECASE,
)


def drop_duplicates(selection: Selection) -> None:
    """Some pages write a title or a paragraph twice, in different markup for each size of screen."""
    blocks, contexts = selection.blocks, selection.page.contexts
    for first, second in pairwise(list(compress(range(len(blocks)), selection.keep))):
        if blocks[first].text == blocks[second].text and not selection.regions[second] & (
            REGION["table"] | REGION["code"]
        ):
            tag = blocks[first].tag
            is_variant = contexts[first].path != contexts[second].path
            is_substantial = selection.page.is_heading[first] or is_prose(blocks[first])
            if is_variant and is_substantial and tag == blocks[second].tag and tag != "li":
                selection.keep[second] = False


def drop_advert_labels(selection: Selection) -> None:
    for index in compress(range(len(selection.blocks)), selection.keep):
        is_label = selection.sizes[index] < SENTENCE_SIZE and selection.blocks[index].tag in ("div", "p", "aside")
        if is_label and _ADVERT_LABEL.fullmatch(selection.blocks[index].text):
            selection.keep[index] = bool(selection.regions[index] & (REGION["list"] | REGION["table"]))
