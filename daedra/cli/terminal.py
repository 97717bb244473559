"""Telling whether a stream is a terminal that understands colours and cursor movements."""

from __future__ import annotations

import sys
from typing import TextIO

_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4


def takes_escapes(stream: TextIO) -> bool:
    if not stream.isatty():
        return False
    if sys.platform == "win32":
        # Its older console prints escape sequences as text, unless it is asked not to.
        import ctypes
        import msvcrt

        console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), ctypes.c_ulong()
        system = ctypes.windll.kernel32
        return bool(
            system.GetConsoleMode(console, ctypes.byref(mode))
            and system.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
        )
    return True
