"""The one place where a tool's argument can become a local path. `Client.fetch` itself never reads a file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..client import Client
from ..errors import DaedraError, InvalidInputError
from ..models.page import Page
from ..reading.local_files import address_of, is_file_address, is_local, permitted_path
from ..runtime.arguments import shown
from ..text.urls import clean_url

_ONLY_FOR_THE_WEB = ("fallback", "archive", "render")


def source_of(client: Client, name: str) -> str | Path:
    """A web address with its scheme, which the library cannot take for a path, or a path that may be read."""
    folders = client.settings.folders
    return permitted_path(name, folders) if is_local(name) else _web_address(name, folders)


def _web_address(name: str, folders: Sequence[str]) -> str:
    """The bare name of a permitted file is refused. Otherwise `report.pdf` would be looked up as a host."""
    for folder in folders if name.strip() and "://" not in name else ():
        try:
            path = permitted_path(os.path.join(os.path.abspath(folder), name.strip()), folders)
        except DaedraError:
            continue
        if os.path.exists(path):
            raise InvalidInputError(
                f"{shown(name)} is a local name; give it as {address_of(path)}, or write https:// for a site"
            )
    return clean_url(name)


def read_page(client: Client, name: str, arguments: dict[str, Any]) -> Page:
    source = source_of(client, name)
    if isinstance(source, str):
        return client.fetch(source, **arguments)
    if os.path.isdir(source):
        raise InvalidInputError(f"{shown(name)} is a folder; ask it with search_site")
    # Opening a named pipe would wait for ever.
    if not os.path.isfile(source):
        raise InvalidInputError(f"there is no ordinary file at {shown(name)}")
    fragment = "".join(name.partition("#")[1:]) if is_file_address(name) else ""
    options = {option: value for option, value in arguments.items() if option not in _ONLY_FOR_THE_WEB}
    return client.extract(address_of(source) + fragment, **options)


def read_pages(client: Client, names: Sequence[str], arguments: dict[str, Any]) -> Iterator[Page | DaedraError]:
    """In their order. The web's pages are read together, and then the files in turn."""
    addresses = {}
    for name in names:
        with suppress(InvalidInputError):
            if not is_local(name):
                addresses[name] = _web_address(name, client.settings.folders)
    fetched = client.fetch_many(addresses.values(), concurrency=len(names), **arguments)
    outcomes = dict(zip(addresses, fetched, strict=True))
    for name in names:
        try:
            yield outcomes[name] if name in outcomes else read_page(client, name, arguments)
        except DaedraError as error:
            yield error
