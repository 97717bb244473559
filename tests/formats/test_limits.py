"""Small files that would take much memory or time are refused first, or are read in steps that the deadline can end."""

import io
from email import headerregistry

import pytest
from PIL import Image

from daedra import Client, Settings
from daedra.errors import TooLargeError
from daedra.formats import notebook, picture_size, text
from daedra.formats.html.tree.parser import MAX_TAG_LENGTH

MAIL = "From: a@example.org\nMessage-ID: <1@example.org>\n"
NOTEBOOK = '{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "%s"}], "more": [%s]}'


def extract(body, **options):
    with Client(Settings()) as client:
        return client.extract(body.encode(), timeout=300, **options)


@pytest.mark.parametrize("tag", ["<p ", "</p "])
@pytest.mark.parametrize("before", ["", "<html><body>", "<!--" + "<a " * 400_000 + "-->"], ids=len)
def test_a_long_tag_is_refused_wherever_it_stands(before, tag):
    with pytest.raises(TooLargeError, match="a tag of more than"):
        extract(before + tag + "a " * (MAX_TAG_LENGTH // 2 + 1) + ">text</p>", content_type="text/html")


def test_the_values_of_a_tag_do_not_count():
    assert extract(f'<html><p title="{"a > " * MAX_TAG_LENGTH}">text</p>').content == "text"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("JPEG", {}),
        ("JPEG", {"progressive": True, "comment": b"\xff\xc0 is no marker here"}),
        ("GIF", {}),
        ("TIFF", {}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True}),
        ("WEBP", {"xmp": b"<x/>"}),
        ("JPEG2000", {}),
    ],
)
def test_a_picture_is_measured_by_its_header(monkeypatch, kind, options):
    file = io.BytesIO()
    Image.new("RGB", (300, 200)).save(file, kind, **options)
    monkeypatch.setattr(picture_size, "MAX_PIXELS", 300 * 200)
    for length in (*range(200), None):
        picture_size.check_pixels(file.getvalue()[:length])
    monkeypatch.setattr(picture_size, "MAX_PIXELS", 300 * 200 - 1)
    with pytest.raises(TooLargeError, match="300 x 200 pixels"):
        picture_size.check_pixels(file.getvalue())


def test_every_page_of_a_tiff_is_measured(monkeypatch):
    file = io.BytesIO()
    Image.new("1", (10, 10)).save(file, "TIFF", save_all=True, append_images=[Image.new("1", (300, 200))])
    monkeypatch.setattr(picture_size, "MAX_PIXELS", 1000)
    with pytest.raises(TooLargeError):
        picture_size.check_pixels(file.getvalue())


def test_long_headers_of_a_mail_are_parsed_in_pieces_and_nobody_is_lost(monkeypatch):
    lengths, parse = [], headerregistry.HeaderRegistry.__call__

    def measured_parse(self, name, value):
        lengths.append(len(value))
        return parse(self, name, value)

    monkeypatch.setattr(headerregistry.HeaderRegistry, "__call__", measured_parse)
    recipients = ",\n ".join(f"=?utf-8?q?Ren=C3=A9?= p{number}@example.org" for number in range(1000))
    content = extract(f"{MAIL}To: {recipients}\nContent-Type: text/plain{'; a=b' * 5000}\n\nTides turn.").content
    assert ", ".join(f"René p{number}@example.org" for number in range(1000)) in content
    assert content.endswith("Tides turn.") and max(lengths) <= 4000


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("opening", ["WEBVTT\n\n00:01.000 --> 00:02.000\nTides", f"{MAIL}\nTides", "# Tides"])
def test_formats_that_are_read_by_line_limit_their_lines(monkeypatch, opening, line_break):
    monkeypatch.setattr(text, "MAX_LINES", 100)
    assert "Tides" in extract(opening + line_break * 90, content_type="text/markdown").content
    with pytest.raises(TooLargeError, match="lines; the limit"):
        extract(opening + line_break * 101, content_type="text/markdown")


@pytest.mark.parametrize(("source", "value"), [("a", "[]"), ("a", "{}"), ("a", '"ab"'), ("a\\n" * 101, "0")], ids=len)
def test_a_notebook_limits_its_values(monkeypatch, source, value):
    monkeypatch.setattr(notebook, "MAX_VALUES", 100)
    assert extract(NOTEBOOK % ("a", ",".join([value] * 80))).content == "a"
    with pytest.raises(TooLargeError, match="clear its outputs"):
        extract(NOTEBOOK % (source, ",".join([value] * 101)))
