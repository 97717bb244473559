"""daedra store"""

from __future__ import annotations

import argparse
import os
from dataclasses import asdict
from datetime import datetime, timezone

from ..errors import InvalidInputError
from ..reading.local_files import address_of
from ..runtime.arguments import shown
from ..settings import Settings
from ..site_search.folders import folder_named
from ..site_search.store_folder import StoredSite, StoreFolder
from ..text.urls import clean_url, without_credentials
from .console import Console


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--remove", metavar="ROOT", help="delete what is stored of this site or folder")
    add("--clear", action="store_true", help="delete every stored site; mirrors are not touched")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    folder = StoreFolder.from_settings(settings)
    removed = folder.sites() if args.clear else []
    if args.remove is not None:
        path = folder_named(args.remove)
        root_url = address_of(os.path.realpath(path)) if path else without_credentials(clean_url(args.remove))
        removed = folder.sites_at(root_url)
        if not removed:
            raise InvalidInputError(f"no site is stored for {shown(root_url)}; `daedra store` lists those that are")
    for site in removed:
        folder.remove(site.folder)
        console.note(f"Removed {site.root or site.folder}")
    sites = folder.sites()
    if console.pretty:
        _show(sites, folder, console)
    else:
        data = [asdict(site) | {"used_at": _time(site)} for site in sites]
        metadata = {"folder": str(folder.path), "max_bytes": folder.max_bytes, "removed": len(removed)}
        console.json({"type": "store", "data": data, "metadata": metadata})
    return 0


def _show(sites: list[StoredSite], folder: StoreFolder, console: Console) -> None:
    if sites:
        rows = [[site.root or site.folder, f"{site.pages:,}", _megabytes(site.bytes), _time(site)] for site in sites]
        console.table([["site", "pages", "size", "last used"], *rows], ["bold", *[None] * len(rows)])
    for site in sites:
        if site.trouble:
            console.note(site.trouble)
    used = _megabytes(sum(site.bytes for site in sites))
    console.note(f"Sites: {len(sites)}, in {folder.path}; {used} of {_megabytes(folder.max_bytes)} used.")


def _time(site: StoredSite) -> str:
    return datetime.fromtimestamp(site.used_at, timezone.utc).isoformat(timespec="seconds")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
