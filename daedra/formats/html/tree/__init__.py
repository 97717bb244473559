"""From the text of a page to a tree of elements: `normalize`, `parser` and `builder` make a `Document`."""
