"""The converter knows no superscripts, subscripts or colours, so a file's text is rewritten before it is converted.

Text that cannot be seen becomes spaces. Raised and lowered text is put between private-use characters, which `restore`
turns into a superscript or subscript. A binary file has no room for those, so there each such character is swapped for
a stand-in: a character that the converted text does not otherwise have.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from .... import markdown
from ....runtime.deadline import Deadline
from ..visibility import MIN_POINTS, UNKNOWN, UNSEEN_NOTE, WHITE, look_alike

#: The characters before and after raised, lowered and struck text.
BRACKETS = {"sup": "\uf8f0\uf8f1", "sub": "\uf8f2\uf8f3", "strike": "\uf8f4\uf8f5"}
#: By the number that all of Microsoft's binary formats use.
SCRIPTS = {1: "sup", 2: "sub"}
#: A smaller rise only adjusts the baseline.
MIN_RISE_HALF_POINTS = 4

_BRACKETED = re.compile("|".join(f"{pair[0]}(?P<{name}>[^\uf8f0-\uf8f5]*){pair[1]}" for name, pair in BRACKETS.items()))
_BLANKS = re.compile(r"(?<=\S) {3,}")
# The first of these fit in one byte. The soft hyphen is no use, since the converter drops it.
_STAND_INS = [chr(code) for code in (*range(0xA1, 0xAD), *range(0xFF, 0xAD, -1), *range(0xE000, 0xE400))]


class Look(NamedTuple):
    #: A key of `BRACKETS`, or empty.
    mark: str = ""
    colour: str = UNKNOWN
    ground: str = WHITE
    points: float = MIN_POINTS
    #: The file marks the text as hidden or deleted.
    is_hidden: bool = False
    #: An outline, shadow or relief shows the letters whatever their colour.
    has_outline: bool = False

    @property
    def is_unseen(self) -> bool:
        blends_in = bool(self.colour) and not self.has_outline and look_alike(self.colour, self.ground)
        return self.is_hidden or 0 < self.points < MIN_POINTS or blends_in


class Markings:
    """What was done to one file, and what could not be done."""

    def __init__(self, deadline: Deadline, first_text: str | None = None) -> None:
        """`first_text` is that of a conversion without stand-ins. Until it is known, none can be chosen."""
        self.deadline = deadline
        self.notes: dict[str, None] = {}
        self.is_partial = False
        self.lacks_stand_ins = False
        #: Markdown blocks with text that the converter does not read.
        self.appendix: list[str] = []
        taken = set(_STAND_INS if first_text is None else first_text)
        self._free = [character for character in _STAND_INS if character not in taken]
        self._has_blanks = False
        self._stand_ins: dict[tuple[str, str, bool], str] = {}

    def note(self, text: str, *, partial: bool = False) -> None:
        self.notes[text] = None
        self.is_partial |= partial

    def leaves_out(self, look: Look) -> bool:
        """Ask only about text that is more than spaces, since this adds the note."""
        is_unseen = look.is_unseen
        if is_unseen and not look.is_hidden:
            self.note(UNSEEN_NOTE)
        return is_unseen

    def in_place(self, stored: bytes, width: int, look: Look) -> bytes:
        """As many bytes again, for text that is stored with `width` bytes a character."""
        encoding, errors = text_codec(width)
        text = stored.decode(encoding, errors)
        core = text.strip()
        if core and self.leaves_out(look):
            self._has_blanks = True
            return " ".encode(encoding) * (len(stored) // width)
        if not (core and look.mark):
            return stored
        swapped = "".join(self._stand_in(character, look.mark, is_wide=width == 2) for character in core)
        return text.replace(core, swapped, 1).encode(encoding, errors)

    def _stand_in(self, character: str, mark: str, *, is_wide: bool) -> str:
        if not character.isprintable() or character > "\uffff":
            return character
        key = (character, mark, is_wide)
        if key not in self._stand_ins:
            if not self._free or (self._free[0] > "\xff" and not is_wide):
                self.lacks_stand_ins = True
                return character
            self._stand_ins[key] = self._free.pop(-1 if is_wide else 0)
        return self._stand_ins[key]

    def restore(self, converted: str) -> str:
        originals = {
            ord(stand_in): markdown.escape(character, part=True).join(BRACKETS[mark])
            for (character, mark, _), stand_in in self._stand_ins.items()
        }
        text = converted.translate(originals) if originals else converted
        if self._has_blanks:
            text = _BLANKS.sub(" ", text)
        for start, end in map(tuple, BRACKETS.values()):
            text = text.replace(end + start, "")
        return _BRACKETED.sub(_as_markdown, text)


def text_codec(width: int) -> tuple[str, str]:
    """The encoding of text with so many bytes a character, and the handler that lets any bytes through."""
    return ("utf-16-le", "surrogatepass") if width == 2 else ("cp1252", "surrogateescape")


def _as_markdown(match: re.Match[str]) -> str:
    inside = match[0][1:-1]
    text = inside.strip()
    letter_follows = match.string[match.end() : match.end() + 1].isalpha() and not inside.endswith(" ")
    if not text or (match.lastgroup == "sub" and text in "®™©"):
        return inside
    shift = markdown.superscript if match.lastgroup == "sup" else markdown.subscript
    marked = f"~~{text}~~" if match.lastgroup == "strike" else shift(text, enclose=letter_follows)
    return inside.replace(text, marked, 1)
