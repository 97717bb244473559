"""The search backends. Their order is the fallback chain."""

from .base import Backend

REGISTRY: tuple[Backend, ...] = ()
