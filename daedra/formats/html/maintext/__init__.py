"""Choosing the main text of a page.

`choice` runs the steps: `layout` cuts the page into blocks, `groups` nests them, and `model` gives each a probability
in two passes, the first from `features` and the second also from `context`. Then `rules` selects, with the help of
`short_parts`, and `pruning` removes the rest from the tree.
"""
