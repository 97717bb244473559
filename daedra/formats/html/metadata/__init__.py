"""What a page says about itself: its title, site, author, date and language."""

from .authors import author
from .dates import published
from .languages import language
from .titles import title_and_site

__all__ = ["author", "language", "published", "title_and_site"]
