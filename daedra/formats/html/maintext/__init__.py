"""Choosing the main text of a page.

`choice` runs the steps: `layout` cuts the page into blocks, `groups` nests them, and `model` gives each a probability
in two passes, the first from `features` and the second also from `context`. Then `selection` chooses the likely
blocks, the rules in `choice.RULES` complete the records and drop what was inserted, and the rest leaves the tree.
"""
