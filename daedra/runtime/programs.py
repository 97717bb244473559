"""Finding the programs that daedra can use."""

from __future__ import annotations

import os
import shutil
import sys

# An app that is started from macOS's Dock, as MCP hosts are, passes on a PATH without Homebrew and MacPorts.
# Tesseract's installer for Windows does not add to PATH at all.
_USUAL_FOLDERS = {
    "darwin": ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"),
    "win32": (r"%SystemDrive%\Program Files\Tesseract-OCR", r"%LocalAppData%\Programs\Tesseract-OCR"),
}


def find_program(name: str) -> str | None:
    """Looks in PATH, and then where this system's installers put programs. `name` may also be a path."""
    usual_folders = map(os.path.expandvars, _USUAL_FOLDERS.get(sys.platform, ()))
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(usual_folders))
