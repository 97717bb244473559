"""PDF as Markdown. `convert` drives the stages file/, text/, content/, tables/, layout/ and ocr/.

A stage imports only those before it. A run is always a stretch of text in one style (`markdown.Run`).

Positions are in points. Thresholds for distances are in ems, multiples of the font size, unless a comment says
otherwise.
"""

from ...runtime.optional import dependencies_of

with dependencies_of("Reading PDF"):
    # This checks that a suitable pypdf is installed, before any other module imports it.
    from .file import pypdf_private  # noqa: F401
