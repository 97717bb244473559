"""Choosing the main text of a page."""
