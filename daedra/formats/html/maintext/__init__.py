"""Choosing the main text of a page.

`choice` runs the steps: `layout` cuts the page into blocks, `groups` nests them, and `model` gives each a probability
in two passes, the first from `features` and the second also from `context`. Then `selection` chooses the likely
blocks, the rules listed in `choice.choose` add and drop some, and `pruning` removes the rest from the tree.
"""
