"""Web search, page reading and crawling for AI agents and Python scripts."""

from .errors import DaedraError

__all__ = ["DaedraError"]
