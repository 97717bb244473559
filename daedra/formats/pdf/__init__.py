"""PDF as Markdown. `document` runs these steps in order.

1. Open the file with pypdf: `file`, `metadata`, `bookmarks`, `objects`, `pypdf_private`; `ranges` selects the pages,
   and `page_run` decides how many are read in one run.
2. Run each page's content stream, to learn where its text is: `syntax`, `content`, `graphics_state`, `shown_text`,
   `fonts`, `glyphs`, `annotations`. Learn its rules and fills too (`drawing`), and with them what the page shows
   (`visible`, `drawn_characters`, `vertical`).
   pypdf's own text extraction gives no reliable positions and cannot be stopped at a deadline.
3. Group the fragments of text into `lines` and `rows` (`spacing`, `tight_cells`), which make a `PdfPage` (`pages`).
   Drop the running headers and footers (`margins`) and the `line_numbers`.
4. Turn each page into `blocks` (`layout`). First set aside the `tagged_tables` and the `ruled_tables`
   (`table_regions`, `table_columns`, `table_heads`, `table_grid`). Then find `columns`, and in them `definitions`,
   aligned `tables` (`table_cells`), `code`, `paragraphs` and `lists`. `false_tables` tells tables from what looks like
   one, and `table_continuation` follows a table to the next page.
   A page without text is read by OCR (`scans`, `pictures`).
5. Over the whole document, find the `headings`, mend the `hyphens` and write the Markdown (`writing`).
6. Say what could not be read (`progress`).

The content of a portfolio (`attachments`) or of a dynamic form (`xfa`) is not on its pages.

Positions are in points. Thresholds for distances are in ems, multiples of the font size, unless a comment says
otherwise.
"""

from __future__ import annotations

from ...models.source import Conversion, Source
from ...runtime.optional import dependencies_of


def convert(source: Source) -> Conversion:
    with dependencies_of("Reading PDF"):
        # First, because it checks that the installed pypdf is a suitable one.
        from . import pypdf_private  # noqa: F401
        from .document import read_document

    return read_document(source)
