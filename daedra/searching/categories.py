"""The kinds of results that a search can ask for. The library, the command and the MCP tool all read this table.

The MCP server imports this module before it can list its tools, so it must import nothing else of daedra.
"""

from __future__ import annotations

from typing import NamedTuple


class Category(NamedTuple):
    name: str
    #: Other names that are accepted for it.
    aliases: tuple[str, ...] = ()
    #: Its results are not web pages. Its backends join no other category, and no other backend joins them.
    exclusive: bool = False


_TABLE = (
    Category("web", aliases=("general",)),
    Category("news"),
    Category("code"),
    Category("reference"),
    Category("companies"),
    Category("legal"),
    Category("papers", exclusive=True),
    Category("images", exclusive=True),
    Category("books", exclusive=True),
)

CATEGORIES = {category.name: category for category in _TABLE}
CATEGORY_ALIASES = {alias: category.name for category in _TABLE for alias in category.aliases}
