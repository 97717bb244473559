"""Asking a whole site: reading it into a store, and answering from the index there."""
