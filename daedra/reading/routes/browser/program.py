"""Finding Chromium, Chrome or Edge, and the flags that cut it off from the network."""

from __future__ import annotations

import os
import shutil
from importlib.util import find_spec

from ....errors import ConfigError

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "chrome",
    "msedge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
    # MCP hosts pass on only a few variables, and not always those two.
    r"%SystemDrive%\Program Files\Google\Chrome\Application\chrome.exe",
    r"%SystemDrive%\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def find_program(configured: str | None) -> str:
    """The browser's path, given `Settings.browser`. Raises ConfigError if it or Playwright is missing."""
    if configured == "off":
        raise ConfigError("it is turned off (DAEDRA_BROWSER=off)")
    if find_spec("playwright") is None:
        raise ConfigError("rendering needs the package playwright; install it with: pip install playwright")
    for candidate in [configured] if configured else _PROGRAMS:
        path = shutil.which(os.path.expandvars(candidate))
        if path:
            return path
    if configured:
        raise ConfigError(f"DAEDRA_BROWSER names {configured}, which is not a program")
    raise ConfigError(
        "no Chromium, Chrome or Edge was found; install one (apt install chromium) or set DAEDRA_BROWSER to its path"
    )


def isolation_flags(dead_port: int) -> list[str]:
    """Playwright does not intercept WebSockets or the browser's own traffic. These send all that to a closed port."""
    return [
        f"--proxy-server=http://127.0.0.1:{dead_port}",
        # By default, loopback and link-local addresses bypass the proxy.
        "--proxy-bypass-list=<-loopback>",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-background-networking",
        "--disable-quic",
        # WebRTC sends UDP past any proxy. Chrome and the headless shell spell the flag differently.
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def can_use_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not hasattr(os, "geteuid") or os.geteuid() != 0
