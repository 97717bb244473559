"""daedra fetch"""

from __future__ import annotations

import argparse

from ..client import Client
from ..settings import Settings
from .console import Console
from .pages import reading_options, show_page


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    with Client(settings) as client:
        show_page(client.fetch(args.url, fallback=args.fallback, **reading_options(args)), console)
    return 0
