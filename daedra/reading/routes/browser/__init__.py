"""Reading a page in a real browser. Only `route` is imported until a page needs one."""

from .route import BrowserRoute

__all__ = ["BrowserRoute"]
