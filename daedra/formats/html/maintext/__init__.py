"""Choosing the main text of a page.

`choice` runs the steps: `layout` cuts the page into blocks, `groups` and `features` describe them, `forest` gives each
a probability, `rules` selects, and `pruning` removes the rest from the tree.
"""
