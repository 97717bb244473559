"""HTML to Markdown.

`convert` runs the steps: `parser` and `treebuilder` make the tree, `metadata` and `addresses` describe the page,
`maintext` or `selector` picks the content, and `render` writes it.
"""
