"""A labelled web page, and the folds that keep each site's pages together."""

import gzip
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

#: The sites of fold 0 are held out from all fitting and tuning.
HELD_OUT = 0
FOLDS = 5
_ARCHIVED = re.compile(r"^https?://web\.archive\.org/web/[^/]+/")
_SUFFIX_WORDS = {"ac", "co", "com", "edu", "gov", "gv", "net", "or", "org"}


class Sample(NamedTuple):
    name: str
    benchmark: str
    kind: str
    url: str | None
    site: str
    path: Path
    charset: str | None
    #: None if the page is labelled by the snippets below.
    main_text: str | None
    wanted: Sequence[str] = ()
    unwanted: Sequence[str] = ()

    def body(self):
        data = self.path.read_bytes()
        return gzip.decompress(data) if self.path.suffix == ".gz" else data


def site_of(url):
    """The name without subdomains and suffix, so that `news.bbc.co.uk` and `bbc.com` are one site."""
    labels = (urlsplit(_ARCHIVED.sub("", url or "")).hostname or "").split(".")[:-1]
    if len(labels) > 1 and labels[-1] in _SUFFIX_WORDS:
        labels.pop()
    return labels[-1] if labels else ""


def folds_by_site(samples, held_out_pages):
    """The fold of each site. `held_out_pages` are WCXB's, and they take their whole sites with them."""
    folds = {}
    for sample in samples:
        draw = zlib.crc32(sample.site.encode())
        if sample.benchmark == "wcxb":
            folds[sample.site] = 1 + draw % (FOLDS - 1)
        else:
            folds.setdefault(sample.site, draw % FOLDS)
    return folds | {sample.site: HELD_OUT for sample in held_out_pages}
