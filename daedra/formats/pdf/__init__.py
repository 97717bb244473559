"""PDF as Markdown.

pypdf opens the file (`file`, `fonts`). Each page's instructions are run here (`syntax`, `content`), which gives the
position of all text and lets the deadline in. Then come `lines`, `margins`, `columns`, `tables` and `blocks` page by
page, and `headings`, `hyphens` and `writing` over the whole.
"""

from __future__ import annotations

from ...dependencies.optional import dependencies_of
from ...models.source import Conversion, Source


def convert(source: Source) -> Conversion:
    with dependencies_of("Reading PDF"):
        # First, because it checks that the installed pypdf is a suitable one.
        from . import pypdf_private  # noqa: F401
        from .document import read_document

    return read_document(source)
