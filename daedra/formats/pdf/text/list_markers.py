"""The markers of list items: bullets, numbers, and labels such as (a) or [1]."""

from __future__ import annotations

import re
from typing import NamedTuple

from .characters import UNKNOWN
from .lines import TextLine, visible_fragments

# Symbol fonts put their bullets in the private use area.
_BULLETS = "•◦▪▫■●○‣⁃∙·◆◇❖➢➤►▶▸・\ue000-\uf7ff"
# These start an item too, but stay in its text, because the next item may have the opposite one.
_SIGNS = "✓✔✗✘✕✖→⇨★" + UNKNOWN
CHECK_BOXES = "☐☑☒□⊠❏❑◉"
_CHOICES = re.compile(f"[{CHECK_BOXES}○●■]")
_MARKER = re.compile(
    rf"""(?P<bullet>[{_BULLETS}])
      | (?P<sign>[{_SIGNS}])
      | (?P<typed_bullet>[-–*o](?!\S))
      | (?P<number>\d{{1,3}})[.)]
      | (?P<label>\(?(?:[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})[.)]|\(\d{{1,3}}\)|\[\d{{1,3}}\])""",
    re.VERBOSE,
)
# The letter o is a word in several languages, and a capital with a full stop may be a person's initial.
_MAY_BE_TEXT = re.compile(r"o|[A-Z]\.")
_MIN_TAB_WIDTH = 0.45
_MAX_FRAGMENTS_SEARCHED = 4


class ListMarker(NamedTuple):
    #: How many characters Markdown's own marker replaces. It is 0 for a label, which stays in the text.
    length: int
    number: int | None = None
    #: It is a bullet or is followed by a tab, so it cannot be part of a wrapped sentence.
    certain: bool = False
    #: The length of a label that has no space after it, and otherwise 0.
    unspaced_label_length: int = 0

    @property
    def is_bullet(self) -> bool:
        return self.length > 0 and self.number is None


def is_marker(text: str) -> bool:
    return bool(_MARKER.fullmatch(text))


def find_marker(line: TextLine) -> ListMarker | None:
    match = _MARKER.match(line.text)
    if not match or match.end() == len(line.text):
        return None
    first, *rest = visible_fragments(line.fragments[:_MAX_FRAGMENTS_SEARCHED]) or line.fragments
    drawn_apart = bool(rest) and first.text.strip() == match[0]
    has_tab = drawn_apart and rest[0].left - first.right > _MIN_TAB_WIDTH * line.size
    next_character = line.text[match.end()]
    has_space = next_character == " "
    is_bullet = bool(match["bullet"])
    # In "● Yes ○ No", the first sign is the answer.
    if _CHOICES.match(match[0]) and _CHOICES.search(line.text, match.end()):
        return None
    if match["sign"]:
        # The other signs may be part of a formula.
        if not has_tab and match[0] not in "✓✔✗✘":
            return None
        return ListMarker(length=0, certain=True, unspaced_label_length=0 if has_space else match.end())
    if not (is_bullet or has_space or (drawn_apart and next_character.isalpha())):
        return None
    if not drawn_apart and _MAY_BE_TEXT.fullmatch(match[0]):
        return None
    if match["label"]:
        return ListMarker(length=0, certain=has_tab, unspaced_label_length=0 if has_space else match.end())
    return ListMarker(
        length=match.end() + 1 if has_space else match.end(),
        number=int(match["number"]) if match["number"] else None,
        certain=is_bullet or has_tab,
    )
