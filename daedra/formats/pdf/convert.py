"""The driver: open the file, read and lay out each page, read the scans, find the headings, and write Markdown."""

from __future__ import annotations

from dataclasses import replace

from ...models.positions import Positions
from ...models.source import Conversion, Source
from ...runtime.deadline import Deadline
from .blocks import PageBlocks
from .file.attachments import attachments_of, read_portfolio, unread_note
from .file.metadata import read_metadata
from .file.page_labels import read_label_ranges, with_printed_numbers
from .file.reader import PdfFile, guarded_pypdf
from .file.xfa import UNREAD_XFA_NOTE, XFA_NOTE, form_text, is_dynamic_form
from .layout.figures import find_figure
from .layout.headings import mark_headings
from .layout.page import lay_out
from .ocr.scans import ScanReader
from .page_reader import PageReader
from .progress import PdfProgress, remainder_of, start_or_resume
from .writing import PdfMarkdownWriter

# Pages are read within the first share of the time. The rest is for writing what was read and, within the second
# share, for finding the pages of the bookmarks.
_READING_SHARE = 0.85
_FILE_SHARE = 0.95
_MAX_TITLE_PAGE = 3


def convert(source: Source, *, is_embedded: bool = False) -> Conversion:
    with guarded_pypdf():
        reading_deadline = source.deadline.share(_READING_SHARE)
        file = PdfFile(source.body, source.deadline.share(_FILE_SHARE))
        outside_pages = _read_outside_pages(source, file, reading_deadline, is_embedded=is_embedded)
        metadata = read_metadata(file)
        if outside_pages.content:
            published = metadata.published(outside_pages.content)
            return replace(outside_pages, title=metadata.title, author=metadata.author, published=published)

        label_ranges = read_label_ranges(file, source.deadline)
        progress = start_or_resume(source, file, reading_deadline)
        pages = _read_pages(source, file, progress, reading_deadline, metadata.language)
        if not pages and not progress.is_resumed:
            raise progress.no_text_error(file, timeout=source.deadline.seconds)
        mark_headings(pages, progress.bookmarks, progress.chars_by_size)

        writer = PdfMarkdownWriter(pages)
        # A cover may be a picture, and be followed by an empty page.
        has_opening = bool(pages) and pages[0].number <= (1 if source.options.pages else _MAX_TITLE_PAGE)
        title = metadata.title or (writer.title() if has_opening else "")
        content, positions = writer.write(page_markers=file.page_count > 1)
        in_margins = {page.number: page.printed_number for page in pages}
        positions = with_printed_numbers(positions, file, label_ranges, in_margins)
        separator = "\n\n" if progress.is_resumed and content else ""
        notes = (*progress.notes(), *outside_pages.notes)
        return Conversion(
            separator + content,
            title,
            metadata.author,
            published=metadata.published(content) if has_opening else None,
            language=metadata.language,
            links=tuple(writer.links),
            positions=Positions().followed_by(positions, len(separator)),
            notes=notes,
            partial=progress.partial,
            remainder=remainder_of(source, file, progress, notes) if progress.can_continue else None,
        )


def _read_pages(
    source: Source, file: PdfFile, progress: PdfProgress, deadline: Deadline, language: str | None
) -> list[PageBlocks]:
    """The wanted pages that have text, as far as there was time for them.

    OCR starts as soon as a scan is met. If it waited for the last page, a long file would leave it no time.
    """
    pages: dict[int, PageBlocks] = {}
    with ScanReader(file, source, language, progress, deadline) as scans:
        for page in PageReader(file, progress, deadline).pages(source.options.enough_chars):
            page = find_figure(page)
            blocks = lay_out(page, pages.get(page.number - 1), source.deadline)
            progress.record_layout(page, has_text=bool(blocks), timed_out=source.deadline.expired)
            if blocks or page.comments:
                pages[page.number] = PageBlocks(
                    page.number,
                    blocks,
                    printed_number=page.printed_number,
                    has_figure=page.has_figure,
                    comments=page.comments,
                    headers=page.headers,
                    footers=page.footers,
                )
            scans.start(page, has_text=bool(blocks))
        for number, paragraphs in scans.finish().items():
            pages[number] = pages.get(number, PageBlocks(number, []))._replace(recognized=paragraphs)
    progress.stop_before_unread_scan(pages_with_text=pages)
    return [pages[number] for number in sorted(pages) if number <= progress.last_page_read]


def _read_outside_pages(source: Source, file: PdfFile, deadline: Deadline, *, is_embedded: bool) -> Conversion:
    """The content of a dynamic form or a portfolio. For any other file, only notes on what its pages leave out."""

    def read_embedded(body: bytes) -> Conversion:
        return convert(replace(source, body=body, options=replace(source.options, enough_chars=None)), is_embedded=True)

    attachments = file.unless_damaged(lambda: list(attachments_of(file, deadline))) or []
    notes = (unread_note(attachments),) if attachments else ()
    if file.unless_damaged(lambda: is_dynamic_form(file)):
        content = file.unless_damaged(lambda: form_text(file, deadline)) or ""
        return Conversion(content, notes=(XFA_NOTE, *notes) if content else (*notes, UNREAD_XFA_NOTE))
    # A portfolio that is itself embedded is not unpacked, which bounds the depth.
    if attachments and "/Collection" in file.catalog and not (is_embedded or source.options.pages):
        return read_portfolio(file, attachments, read_embedded)
    return Conversion("", notes=notes)
