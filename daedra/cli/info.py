"""daedra info"""

from __future__ import annotations

import argparse
from typing import Any

from ..client import Client
from ..settings import Settings
from .console import Console

_STYLE_OF_STATE = {"ready": None, "off": "dim"}

_CURRENT_PERIOD = {"hour": "this hour", "day": "today", "month": "this month"}


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reset", action="store_true", help="forget the backends' token buckets, quota counts, breakers and cooldowns"
    )


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    with Client(settings) as client:
        if args.reset:
            client.reset_state()
            console.note("The backends' state was reset.")
        info = client.info()
    if console.pretty:
        _show(info, console)
    else:
        console.json(info)
    return 0


def _show(info: dict[str, Any], console: Console) -> None:
    console.write(f"daedra {info['version']}\n", "bold")
    rows = [
        [backend["name"], backend["state"], ",".join(backend["categories"]), backend["pace"], _remark(backend)]
        for backend in info["backends"]
    ]
    styles = [_STYLE_OF_STATE.get(backend["state"], "yellow") for backend in info["backends"]]
    console.table([["backend", "state", "category", "pace", ""], *rows], ["bold", *styles])
    state = info["state"]
    trouble = f" (not in use: {state['trouble']}; daedra info --reset clears it)" if state["trouble"] else ""
    console.write(f"\nState: {state['file'] or 'in memory'}{trouble}\n")
    settings = [[name, _value(value)] for name, value in info["settings"].items() if name != "urls"]
    console.table([["setting", "value"], *settings], ["bold", *[None] * len(settings)])


def _remark(backend: dict[str, Any]) -> str:
    quota = backend["quota"] if backend["enabled"] else None
    remarks = (
        backend["detail"],
        f"{quota['left']} of {quota['requests']} left {_CURRENT_PERIOD[quota['period']]}" if quota else "",
        "metered" if backend["metered"] and backend["enabled"] else "",
        "answered lately" if backend["answered_lately"] else "",
        f"failed {backend['failures']} in a row" if backend["failures"] else "",
        f"{backend['key_variable']} is set" if backend["has_key"] else "",
        f"at {backend['url']}" if backend["url"] else "",
    )
    return "; ".join(filter(None, remarks))


def _value(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name}={item}" for name, item in value.items()]
    if isinstance(value, list):
        value = ", ".join(value)
    return "-" if value in (None, "") else str(value)
