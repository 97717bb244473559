"""The checks that need no network: settings, optional packages, and extraction on a built-in sample."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib.util import find_spec

from ..errors import DaedraError, DeadlineError
from ..formats.extraction import extract_page
from ..models.source import ReadOptions
from ..runtime.deadline import Deadline
from ..runtime.optional import PACKAGE_NAMES
from ..searching.catalog import BackendCatalog
from ..services.caller import ServiceCaller
from ..settings import Settings
from .report import LocalCheck

_FEATURE_OF_MODULE = {
    "protego": "crawling",
    "pypdf": "PDF",
    "Crypto": "AES-encrypted PDF",
    "lxml": "DOCX, XLSX and PPTX",
    "docx": "DOCX",
    "openpyxl": "XLSX",
    "anydoc": "DOC, XLS, PPT, RTF, OpenDocument and EPUB",
}
_SAMPLE = """<html><head><title>Tide tables</title></head><body>
<nav><a href="/">Home</a> <a href="/shop">Gift shop</a> <a href="/contact">Contact</a></nav>
<main><h1>Tide tables</h1>
<p>High water comes about fifty minutes later each day, because the moon has moved on while the earth has turned.
The harbour café posts the times every Monday, and they hold to within a few minutes in calm weather.</p>
<table><tr><th>Day</th><th>High water</th></tr><tr><td>Monday</td><td>06:10</td></tr></table></main></body></html>"""


def local_checks(
    settings: Settings, catalog: BackendCatalog, services: ServiceCaller, deadline: Deadline
) -> tuple[LocalCheck, ...]:
    problems = list(_setting_problems(settings, catalog, services, deadline))
    missing = [
        f"{feature} needs: pip install {PACKAGE_NAMES.get(module, module)}"
        for module, feature in _FEATURE_OF_MODULE.items()
        if not _is_installed(module)
    ]
    return (
        LocalCheck("settings", "warning" if problems else "ok", "; ".join(problems)),
        LocalCheck("packages", "warning" if missing else "ok", "; ".join(missing)),
        _extraction_check(deadline),
    )


def _is_installed(module: str) -> bool:
    # pypdf decrypts AES with either of two packages.
    return any(map(find_spec, ("Crypto", "cryptography") if module == "Crypto" else (module,)))


def _setting_problems(
    settings: Settings, catalog: BackendCatalog, services: ServiceCaller, deadline: Deadline
) -> Iterator[str]:
    yield from services.warnings
    for name in settings.backends:
        if reason := catalog.why_off(catalog.by_name[name]):
            yield f"DAEDRA_BACKENDS lists {name}, which is off: {reason}"
    bundle = settings.ca_bundle
    if bundle and not any(map(os.path.exists, (bundle, *bundle.split(os.pathsep)))):
        yield f"the CA bundle {bundle} does not exist"
    store = services.health.store
    try:
        store.read([], deadline)
    except DeadlineError as error:
        yield str(error)
    if store.trouble:
        yield f"{store.location} cannot be used ({store.trouble}), so processes do not share limits"


def _extraction_check(deadline: Deadline) -> LocalCheck:
    try:
        page = extract_page(
            _SAMPLE.encode(), content_type="text/html", url=None, options=ReadOptions(), deadline=deadline
        )
    except DaedraError as error:
        return LocalCheck("extraction", "failed", str(error))
    if "harbour café" in page.content and "06:10" in page.content and "Gift shop" not in page.content:
        return LocalCheck("extraction", "ok")
    return LocalCheck("extraction", "failed", "the built-in sample page was read wrongly; reinstall daedra")
