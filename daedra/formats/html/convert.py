"""An HTML page to Markdown. A stage is a folder: tree, declared, visible, maintext, render, metadata, diagnosis."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

from ... import markdown
from ...errors import BlockedError, ExtractionError, NoTextError, TooLargeError
from ...models.source import MAX_HTML_BYTES, Conversion, Source
from ...text.decoding import decode
from ..text import encoding_notes
from .declared.former_prices import strike_former_prices
from .declared.lines import declared_lines
from .declared.shown import ShownText
from .declared.subject import Declared, read_declared
from .diagnosis import challenge, missing_parts, script_shell
from .maintext.choice import keep_main_text
from .metadata import describe
from .render.note_boxes import mark_note_boxes
from .render.renderer import render
from .tree.document import NOT_SHOWN, Document, squeeze
from .tree.node import Node
from .tree.selector import select
from .visible.css import apply_meaningful_styles
from .visible.embedded_data import embedded_content
from .visible.reveal import reveal

# With less Markdown than this, a page may need JavaScript to show its text.
_SHORT_PAGE_LENGTH = 1000
# Embedded text shorter than this is only a summary for search engines.
_MAX_SUMMARY_LENGTH = 200
# Choosing the main text among more would take gigabytes, and most of a call's time.
_MAX_ELEMENTS_FOR_MAIN_TEXT = 200_000
_TOO_MANY_ELEMENTS_NOTE = "The page has too many elements to pick out its main text, so all of its text is given."
_EMBEDDED_NOTE = "The page shows little text without JavaScript, so text from its embedded data was added."


def convert(source: Source) -> Conversion:
    if len(source.body) > MAX_HTML_BYTES:
        raise TooLargeError(f"the page has {len(source.body):,} bytes of HTML; the limit is {MAX_HTML_BYTES:,}")
    decoded = decode(source.body, source.charset, is_html=True)
    with closing(Document(decoded.text, source.deadline, source.url)) as document:
        if vendor := challenge.vendor_of(document):
            raise BlockedError(f"the site sent an anti-bot page from {vendor} in place of its content")
        # The metadata and the scripts are read first, because the later stages change the tree.
        declared = read_declared(document)
        page = replace(
            describe(document, with_anchors=source.options.anchors),
            data=declared.items,
            encoding=decoded.encoding,
            notes=tuple(encoding_notes(decoded)),
            scripts=script_shell.report(document),
        )
        try:
            if page.refresh_url:
                # The page only redirects, so a selector is meant for its target.
                return _with_content(page, [document.body], document, source)
            if source.options.selector is not None:
                return _with_selection(page, source.options.selector, document, source)
            return _with_text(page, declared, document, source)
        except ExtractionError as error:
            return replace(page, failure=error)


def _with_text(page: Conversion, declared: Declared, document: Document, source: Source) -> Conversion:
    page = _with_notes(page, missing_parts.next_page_note(document), missing_parts.rows_note(document))
    reveal(document)
    strike_former_prices(document)
    if declared.subject is None:
        return _with_visible_text(page, declared, document, source)
    whole_text = ShownText.of_tree(document.body)
    try:
        page = _with_visible_text(page, declared, document, source)
    except NoTextError:
        if not declared_lines(declared.subject, ShownText(""), whole_text):
            raise
        # The facts are better than nothing, but a browser may still get the page itself.
        page = replace(page, scripts=page.scripts._replace(has_placeholders=page.scripts.runs_scripts))
    lines = declared_lines(declared.subject, ShownText.of_markdown(page.content), whole_text)
    return replace(page, content=markdown.document([page.content, lines]))


def _with_visible_text(page: Conversion, declared: Declared, document: Document, source: Source) -> Conversion:
    if not source.options.full:
        if document.count_elements() <= _MAX_ELEMENTS_FOR_MAIN_TEXT:
            keep_main_text(document, declared.subject, with_figures=source.options.include_images)
        else:
            page = _with_notes(page, _TOO_MANY_ELEMENTS_NOTE)
    page = _with_content(page, [document.body], document, source)
    return page if len(page.content) > _SHORT_PAGE_LENGTH else _complete_short_page(page, document, source)


def _with_selection(page: Conversion, selector: str, document: Document, source: Source) -> Conversion:
    selected = select(document.root, selector, document.deadline)
    reveal(document, wanted=selected)
    strike_former_prices(document)
    page = _with_content(page, selected, document, source)
    if not page.content:
        hint = "" if document.shows_more_than(0) else "; nor has the page, which may need JavaScript"
        raise NoTextError(f"what the selector {selector!r} matches has no text{hint}")
    return page


def _complete_short_page(page: Conversion, document: Document, source: Source) -> Conversion:
    """Add text from embedded data if that has much more, or say why there is nothing to read."""
    text = squeeze(document.body.text(NOT_SHOWN))
    has_picture = source.options.include_images and "![" in page.content
    is_shell = not has_picture and script_shell.is_shell(document, text)
    embedded = embedded_content(document)
    if len(embedded.text(NOT_SHOWN)) > _MAX_SUMMARY_LENGTH + 2 * len(text):
        nodes = [embedded] if is_shell else [document.body, embedded]
        return _with_content(_with_notes(page, _EMBEDDED_NOTE), nodes, document, source)
    if is_shell:
        raise NoTextError("the page is a shell that gets its text from JavaScript")
    frames_note = missing_parts.frames_note(document)
    # Links to frames are no text. A `noframes` element is, even if it was left out as a mere notice.
    has_only_frames = frames_note and not (text or has_picture or document.all("noframes"))
    if not page.content or has_only_frames:
        raise NoTextError(missing_parts.reason_for_no_text(document))
    return _with_notes(page, frames_note)


def _with_content(page: Conversion, nodes: list[Node], document: Document, source: Source) -> Conversion:
    mark_note_boxes(document)
    apply_meaningful_styles(document, nodes)
    images = source.options.include_images
    rendering = render(nodes, base_url=document.base, include_images=images, deadline=source.deadline)
    page = replace(page, content=rendering.markdown, links=rendering.links, positions=rendering.positions)
    return _with_notes(page, missing_parts.tabs_note(rendering.unloaded_tabs))


def _with_notes(page: Conversion, *notes: str | None) -> Conversion:
    return replace(page, notes=(*page.notes, *filter(None, notes)))
