"""Bytes to a Page, at once or in several steps. Whatever the bytes are, the outcome is a Page or a DaedraError."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timezone
from urllib.parse import unquote

from ..errors import DaedraError, ExtractionError, InvalidInputError, NoTextError, TooLargeError
from ..markdown.inline_reader import count_words
from ..markdown.outline import Layout
from ..models.page import LoadedPage, Page
from ..models.positions import Edits
from ..models.source import MAX_BODY_BYTES, NO_OCR, Conversion, RawPage, ReadOptions, Remainder, Source
from ..net.messages import parse_content_type
from ..runtime.deadline import Deadline
from ..settings import OcrSettings
from ..text.printable import tag_character_spans, without_tag_characters
from .admission import admit
from .compression import GZIP_SIGNATURE, gunzip
from .registry import FORMATS, Format
from .sniffing import sniff

MAX_TITLE_CHARS = 300
# The options that apply to some formats only, each with those formats' names.
_OPTION_FORMATS = {"selector": ("html", "json"), "pages": ("pdf",)}
UNFILLED_NOTE = "Parts of this page are filled in by JavaScript, and may be missing here."
_TAGS_NOTE = "Invisible Unicode tag characters were left out."
_SURROGATE = re.compile("[\ud800-\udfff]")
_HOST_AND_PATH = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?:[^/?#]*@)?)?([^?#]*)", re.I)
# A heading can serve as the title only if it is within this many characters of the start.
_TITLE_SEARCH_CHARS = 2000


def extract_page(
    body: bytes,
    *,
    content_type: str | None,
    url: str | None,
    options: ReadOptions,
    deadline: Deadline,
    ocr: OcrSettings = NO_OCR,
) -> Page:
    """For a caller that will not go on with a partial page."""
    return load_page(body, content_type=content_type, url=url, options=options, deadline=deadline, ocr=ocr).page


def load_page(
    body: bytes,
    *,
    content_type: str | None,
    url: str | None,
    options: ReadOptions,
    deadline: Deadline,
    ocr: OcrSettings = NO_OCR,
) -> LoadedPage:
    """`url` may also be a file's name or URI: its extension is the last hint at the format."""
    with admit(deadline) as admission, admission.turn(body) as conversion_deadline:
        format_name, conversion = convert(
            body, content_type=content_type, url=url, options=options, deadline=conversion_deadline, ocr=ocr
        )
        # No browser can help here, as one can when a page is fetched.
        if conversion.scripts.has_placeholders:
            conversion = replace(conversion, notes=(*conversion.notes, UNFILLED_NOTE))
        page = make_page(conversion, format=format_name, url=url, deadline=conversion_deadline)
        html = RawPage(body, content_type, url, options) if format_name == "html" and options.wants_main_text else None
        return LoadedPage(page, conversion.remainder, html=html)


def convert(
    body: bytes,
    *,
    content_type: str | None,
    url: str | None,
    options: ReadOptions,
    deadline: Deadline,
    ocr: OcrSettings = NO_OCR,
) -> tuple[str, Conversion]:
    """The name of the content's format, and what its converter made of it."""
    if len(body) > MAX_BODY_BYTES:
        raise TooLargeError(f"the content has {len(body):,} bytes; the limit is {MAX_BODY_BYTES:,}")
    if not body:
        raise NoTextError("the content is empty")
    deadline.check()
    with translating_errors("any known format"):
        media_type, charset = parse_content_type(content_type)
        name = _last_segment(url)
        if body.startswith(GZIP_SIGNATURE):
            body, name = gunzip(body), re.sub(r"\.gz$", "", name, flags=re.IGNORECASE)
        found = sniff(body, media_type=media_type, charset=charset, name=name)
    with translating_errors(found.label):
        # HTML is checked after conversion: it may just redirect to the document that the options are meant for.
        if found.name != "html":
            _check_options(options, found)
        detected_type = media_type if media_type in found.media_types else found.media_types[0]
        conversion = found.convert(
            Source(body, deadline, media_type=detected_type, charset=charset, url=url, options=options, ocr=ocr)
        )
    if not conversion.refresh_url and not conversion.failure:
        _check_options(options, found)
    return found.name, conversion


@contextmanager
def translating_errors(format_label: str) -> Iterator[None]:
    """On damaged input, parsers raise exceptions of every kind."""
    try:
        yield
    except DaedraError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ExtractionError(f"the content could not be read as {format_label} ({cause})") from error


def without_hidden_text(conversion: Conversion) -> Conversion:
    """Without tag characters, and with a note if there were any."""
    spans = tag_character_spans(conversion.content)
    if not spans:
        return conversion
    edits = Edits((start, end, "") for start, end in spans)
    content, positions = edits.apply(conversion.content), edits.move(conversion.positions)
    return replace(conversion, content=content, positions=positions, notes=(*conversion.notes, _TAGS_NOTE))


def make_page(conversion: Conversion, *, format: str, url: str | None, deadline: Deadline | None = None) -> Page:
    """Raises the conversion's failure, or else NoTextError if it has no content."""
    if conversion.failure:
        raise conversion.failure
    conversion = without_hidden_text(conversion)
    content = conversion.content
    if not content or content.isspace():
        forwards = f": it only forwards to {conversion.refresh_url}" if conversion.refresh_url else ""
        raise NoTextError(without_surrogates(f"the content has no text{forwards}"))
    title = conversion.title.strip() or _opening_heading(content, format) or _last_segment(url)
    page = Page(
        url=url or "",
        title=" ".join(without_tag_characters(title).split())[:MAX_TITLE_CHARS],
        content=content,
        word_count=count_words(content, None if conversion.partial else deadline),
        links=tuple(map(without_surrogates, conversion.links)),
        timestamp=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        format=format,
        site_name=conversion.site_name,
        author=conversion.author,
        published=conversion.published,
        language=conversion.language,
        encoding=conversion.encoding,
        notes=tuple(map(without_surrogates, conversion.notes)),
        partial=conversion.partial,
        canonical_url=conversion.canonical_url,
        has_password_field=conversion.has_password_field,
        noindex=conversion.noindex,
        anchors=conversion.anchors,
        positions=conversion.positions,
        data=conversion.data,
    )
    texts = {name: without_surrogates(value) for name, value in vars(page).items() if isinstance(value, str)}
    return replace(page, **texts)  # type: ignore[arg-type]


def _check_options(options: ReadOptions, found: Format) -> None:
    for option, format_names in _OPTION_FORMATS.items():
        if getattr(options, option) and found.name not in format_names:
            labels = " and ".join(FORMATS[name].label for name in format_names)
            raise InvalidInputError(
                f"{option} applies only to {labels}, and this content is {found.label}; "
                "leave it out, or narrow the text with section, query or find"
            )


def _last_segment(url: str | None) -> str:
    """The file's name or, for a site's root, its host."""
    match = _HOST_AND_PATH.match(url or "")
    return unquote(match[1].rstrip("/").rpartition("/")[2]) if match else ""


def _opening_heading(content: str, format: str) -> str:
    # A PDF's converter has looked on the opening pages already. A heading on a later one is no title.
    if format == "pdf":
        return ""
    whole_lines = content if len(content) <= _TITLE_SEARCH_CHARS else content[:_TITLE_SEARCH_CHARS].rpartition("\n")[0]
    return Layout(whole_lines, markdown=FORMATS[format].gives_markdown).title()


def without_surrogates(text: str) -> str:
    """Replace lone surrogates. Damaged files yield them, and they cannot be encoded as UTF-8."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def continued(loaded: LoadedPage, deadline: Deadline, enough_chars: int | None) -> LoadedPage:
    """The page with more text at its end. The text that it had does not change."""
    page, remainder, no_store, _ = loaded
    assert remainder
    options = replace(remainder.source.options, enough_chars=enough_chars)
    more = without_hidden_text(_convert(page.format, replace(remainder.source, deadline=deadline, options=options)))
    longer = replace(
        page,
        content=page.content + without_surrogates(more.content),
        positions=page.positions.followed_by(more.positions, len(page.content)),
        word_count=page.word_count + count_words(more.content),
        links=tuple(dict.fromkeys((*page.links, *map(without_surrogates, more.links)))),
        notes=_with_notes_of(more, page, remainder),
        partial=more.partial,
    )
    return LoadedPage(longer, more.remainder, no_store)


def other_pages(loaded: LoadedPage, pages: str, deadline: Deadline, enough_chars: int | None) -> LoadedPage:
    """A range of the same PDF."""
    page, remainder, no_store, _ = loaded
    assert remainder
    options = replace(remainder.source.options, pages=pages, enough_chars=enough_chars)
    conversion = _convert(page.format, replace(remainder.source, deadline=deadline, options=options, checkpoint=None))
    made = make_page(conversion, format=page.format, url=page.url)
    notes = _with_notes_of(conversion, page, remainder)
    return LoadedPage(replace(made, title=page.title, notes=notes, via=page.via), conversion.remainder, no_store)


def _convert(format_name: str, source: Source) -> Conversion:
    found = FORMATS[format_name]
    with admit(source.deadline) as admission, admission.turn(source.body) as deadline, translating_errors(found.label):
        return found.convert(replace(source, deadline=deadline))


def _with_notes_of(conversion: Conversion, page: Page, remainder: Remainder) -> tuple[str, ...]:
    """The notes on how the page was obtained stay. Those of its conversion are replaced."""
    outdated = set(map(without_surrogates, remainder.notes))
    kept = (note for note in page.notes if note not in outdated)
    return tuple(dict.fromkeys((*kept, *map(without_surrogates, conversion.notes))))
