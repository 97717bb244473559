"""An HTML page to Markdown."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

from ...errors import BlockedError, NoTextError, TooLargeError
from ...models.source import MAX_HTML_BYTES, Conversion, Source
from ...text.decoding import Decoded, decode
from ...text.printable import short_line
from ..text import encoding_notes
from . import metadata
from .diagnosis import missing_parts, script_shell
from .diagnosis.challenge import vendor_of
from .maintext.choice import keep_main_text
from .maintext.layout import SKIPPED
from .metadata import addresses
from .render.note_boxes import mark_note_boxes
from .render.renderer import Rendering, render
from .tree.document import Document, squeeze
from .tree.node import Node
from .tree.selector import select
from .visible.css import apply_meaningful_styles
from .visible.reveal import embedded_content, reveal

# With less Markdown than this, a page may need JavaScript to show its text.
_SHORT_PAGE_LENGTH = 1000
# Embedded text shorter than this is only a summary for search engines.
_MAX_SUMMARY_LENGTH = 200
# Choosing the main text among more would take gigabytes, and most of a call's time.
_MAX_ELEMENTS_FOR_MAIN_TEXT = 200_000
_MAX_LABELS_LENGTH = 300
_TOO_MANY_ELEMENTS_NOTE = "The page has too many elements to pick out its main text, so all of its text is given."
_EMBEDDED_NOTE = "The page shows little text without JavaScript, so text from its embedded data was added."


def convert(source: Source) -> Conversion:
    if len(source.body) > MAX_HTML_BYTES:
        raise TooLargeError(f"the page has {len(source.body):,} bytes of HTML; the limit is {MAX_HTML_BYTES:,}")
    decoded = decode(source.body, source.charset, is_html=True)
    with closing(Document(decoded.text, source.deadline)) as document:
        return _convert(document, source, decoded)


def _convert(document: Document, source: Source, decoded: Decoded) -> Conversion:
    vendor = vendor_of(document)
    if vendor:
        raise BlockedError(f"the site sent an anti-bot page from {vendor} in place of its content")
    base = addresses.base_url(document, source.url)
    # All of this is read first, since choosing the main text removes the rest from the tree.
    titles = metadata.title_and_site(document, source.url)
    language = metadata.language(document)
    without_content = Conversion(
        content="",
        title=titles.title,
        site_name=titles.site_name,
        author=metadata.author(document, titles.site_name),
        published=metadata.published(document, source.url, language),
        language=language,
        encoding=decoded.encoding,
        anchors=addresses.anchors(document, base) if source.options.anchors else (),
        canonical_url=addresses.canonical_url(document, base),
        has_placeholders=script_shell.has_placeholders(document),
        refresh_url=addresses.refresh_url(document, source.url, base),
    )
    extractor = _ContentExtractor(document, source, base)
    # On a page that only redirects, the selector is not applied: it is meant for the target.
    rendering = extractor.render([document.body]) if without_content.refresh_url else extractor.read()
    return replace(
        without_content,
        content=rendering.markdown,
        links=rendering.links,
        positions=rendering.positions,
        notes=(*encoding_notes(decoded), *extractor.notes),
    )


class _ContentExtractor:
    def __init__(self, document: Document, source: Source, base: str | None) -> None:
        self._document = document
        self._options = source.options
        self._url = source.url
        self._base = base
        self.notes: list[str] = []

    def render(self, nodes: list[Node]) -> Rendering:
        images, deadline = self._options.include_images, self._document.deadline
        mark_note_boxes(self._document)
        apply_meaningful_styles(self._document, nodes)
        rendering = render(nodes, base_url=self._base, include_images=images, deadline=deadline)
        if rendering.unloaded_tabs:
            labels = short_line("; ".join(dict.fromkeys(rendering.unloaded_tabs)), _MAX_LABELS_LENGTH)
            self.notes.append(f"The text of these tabs or sections is not in the HTML, and was not read: {labels}.")
        return rendering

    def read(self) -> Rendering:
        if self._options.selector is not None:
            return self._selected(self._options.selector)
        document = self._document
        if next_page := missing_parts.next_page_note(document, self._url, self._base):
            self.notes.append(next_page)
        if unloaded_rows := missing_parts.unloaded_rows_note(document):
            self.notes.append(unloaded_rows)
        reveal(document)
        if not self._options.full:
            if document.count_elements() <= _MAX_ELEMENTS_FOR_MAIN_TEXT:
                keep_main_text(document, with_figures=self._options.include_images)
            else:
                self.notes.append(_TOO_MANY_ELEMENTS_NOTE)
        rendering = self.render([document.body])
        return rendering if len(rendering.markdown) > _SHORT_PAGE_LENGTH else self._short_page(rendering)

    def _selected(self, selector: str) -> Rendering:
        selected = select(self._document.root, selector, self._document.deadline)
        reveal(self._document, wanted=selected)
        rendering = self.render(selected)
        if not rendering.markdown:
            hint = "" if self._document.shows_more_than(0) else "; nor has the page, which may need JavaScript"
            raise NoTextError(f"what the selector {selector!r} matches has no text{hint}")
        return rendering

    def _short_page(self, rendering: Rendering) -> Rendering:
        """Add text from embedded data if that has much more, or say why there is nothing to read."""
        document = self._document
        text = squeeze(document.body.text(SKIPPED))
        has_picture = self._options.include_images and "![" in rendering.markdown
        is_shell = not has_picture and script_shell.is_shell(document, text)
        embedded = embedded_content(document)
        if len(embedded.text(SKIPPED)) > _MAX_SUMMARY_LENGTH + 2 * len(text):
            self.notes.append(_EMBEDDED_NOTE)
            return self.render([embedded] if is_shell else [document.body, embedded])
        if is_shell:
            raise NoTextError("the page is a shell that gets its text from JavaScript")
        frames = missing_parts.frames_note(document, self._base)
        # Links to frames are no text. A `noframes` element is, even if it was left out as a mere notice.
        has_only_frames = frames and not (text or has_picture or document.all("noframes"))
        if not rendering.markdown or has_only_frames:
            raise NoTextError(script_shell.reason(document, self._base))
        if frames:
            self.notes.append(frames)
        return rendering
