"""Seeds for the fuzzer: a pytest plugin that saves what the tests hand to the parsers.

pytest -p benchmarks.fuzz_seeds tests/formats tests/reading/sites
"""

import hashlib
import io
import re
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest

from daedra import DaedraError
from daedra.formats.sniffing import sniff
from daedra.models.source import Source
from daedra.reading.routes.sites import SiteCaller
from tests.support.pdf import Builder

#: Joins the parts of one input: the members of a zip file, or an address and its replies.
SEPARATOR = b"\0~\0"
STREAM = b"\nstream~\n"
MAX_SEED_BYTES = 20_000
TARGET_OF_FORMAT = {
    "html": "html",
    "pdf": "pdf",
    "jats": "jats",
    "ipynb": "notebook",
    "eml": "mail",
    "subtitles": "subtitles",
    "json": "json",
    "image": "pictures",
    **dict.fromkeys(("doc", "xls", "ppt", "rtf"), "legacy"),
}
_PACKED_STREAM = re.compile(rb"<< /Filter /FlateDecode /Length \d+ (.*?) >>\nstream\n(.*)\nendstream", re.S)


def corpus_of(target):
    folder = Path(tempfile.gettempdir(), f"daedra-fuzz-{target}")
    folder.mkdir(exist_ok=True)
    return folder


def save(target, data):
    if len(data) <= MAX_SEED_BYTES:
        (corpus_of(target) / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)


def save_document(body):
    with suppress(DaedraError):
        name = sniff(body, media_type="", charset=None, name="").name
        if name in ("docx", "xlsx", "pptx"):
            # Unpacked, because a change to a zip file's bytes would only break its checksum.
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                save(name, SEPARATOR.join(f"{part}\n".encode() + archive.read(part) for part in archive.namelist()))
        elif name in TARGET_OF_FORMAT:
            save(TARGET_OF_FORMAT[name], body)


def unpacked(pdf_object):
    """A stream as its entries, STREAM and its content. Any other object as it is."""
    if packed := _PACKED_STREAM.fullmatch(pdf_object):
        with suppress(zlib.error):
            return packed[1] + STREAM + zlib.decompress(packed[2])
    return pdf_object


@pytest.fixture(autouse=True)
def saving_inputs():
    bodies, replies_of_job = [], {}
    make_source, page_tree, answer = Source.__init__, Builder.page_tree, SiteCaller._answer
    save_pdf = Builder.save

    def noting_source(source, *args, **options):
        make_source(source, *args, **options)
        bodies.append(source.body)

    def noting_pages(builder, pages, *args):
        for page in pages[:2]:
            save("pdf_content", page)
        return page_tree(builder, pages, *args)

    def noting_objects(builder, trailer):
        save("pdf_objects", SEPARATOR.join([trailer, *map(unpacked, builder.objects)]))
        return save_pdf(builder, trailer)

    def noting_reply(caller, call, job):
        reply = answer(caller, call, job)
        # The job is kept too, so that no later one gets its id.
        replies_of_job.setdefault(id(job), (job, []))[1].append(reply.body)
        return reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Source, "__init__", noting_source)
        patch.setattr(Builder, "page_tree", noting_pages)
        patch.setattr(Builder, "save", noting_objects)
        patch.setattr(SiteCaller, "_answer", noting_reply)
        yield
    for body in bodies[:10]:
        if len(body) <= MAX_SEED_BYTES:
            # Tests damage zip files on purpose, and zipfile then raises errors of many kinds.
            with suppress(Exception):
                save_document(body)
    for job, replies in replies_of_job.values():
        page = job.first_reply.body if job.first_reply else b""
        save("sites", SEPARATOR.join([job.request.url.encode(), page, *replies]))
